# Sets `public_headers`: those that programs include, and what these need. The rest stay private.
set(pending
  base/kaldi-common.h
  cudamatrix/comm/mpi/mpi-communicator.h
  cudamatrix/cu-functor.h
  cudamatrix/cu-matrix-lib.h
  cudamatrix/cu-rand-kernel.h
  cudamatrix/cu-randkernels-ansi.h
  cudamatrix/expr/expr-lib.h
  matrix/eigen.h
  matrix/kaldi-matrix-inl.h
  util/common-utils.h
  util/const-integer-set.h
  util/edit-distance.h
  util/hash-list.h
  util/kaldi-thread.h
  util/simple-options.h
  ${module_headers})

set(public_headers "")
while(pending)
  list(POP_FRONT pending header)
  if(NOT header IN_LIST public_headers)
    list(APPEND public_headers ${header})
    file(STRINGS ${PROJECT_SOURCE_DIR}/${header} included REGEX "^#include \"")
    list(TRANSFORM included REPLACE "^#include \"([^\"]*)\".*" "\\1")
    list(APPEND pending ${included})
  endif()
endwhile()
