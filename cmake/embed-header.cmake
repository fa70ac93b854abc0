# cmake -DROOT=... -DHEADER=... -DSPACE=... -DOUTPUT=... -P embed-header.cmake
# Defines kaldi::internal::SPACE::kPrelude: the text of a header, as NVRTC sees it, with each of the
# project's headers in the place where it is first included.
cmake_policy(VERSION 3.25)

function(expand header result)
  get_property(seen GLOBAL PROPERTY seen)
  set(text "")
  if(NOT header IN_LIST seen)
    set_property(GLOBAL APPEND PROPERTY seen ${header})
    file(READ ${ROOT}/${header} text)
    string(REPLACE "#pragma once\n" "" text "${text}")
    string(REGEX MATCHALL "#include \"[^\"]*\"" includes "${text}")
    foreach(include IN LISTS includes)
      string(REGEX REPLACE "#include \"(.*)\"" "\\1" included ${include})
      expand(${included} inner)
      string(REPLACE "${include}" "${inner}" text "${text}")
    endforeach()
  endif()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

expand(${HEADER} text)
string(SHA256 digest "${text}")
string(HEX "${text}" bytes)
string(REGEX REPLACE ".." "'\\\\x\\0'," bytes "${bytes}")
file(WRITE ${OUTPUT} "#include \"cudamatrix/expr/gpu/prelude.h\"
namespace kaldi::internal::${SPACE} {
static const char kText[] = {${bytes}0};
extern const Prelude kPrelude{kText, \"${digest}\"};
}
")

get_property(seen GLOBAL PROPERTY seen)
list(TRANSFORM seen PREPEND ${ROOT}/)
list(TRANSFORM seen REPLACE " " "\\\\ ")
list(JOIN seen " " seen)
string(REPLACE " " "\\ " target ${OUTPUT})
file(WRITE ${OUTPUT}.d "${target}: ${seen}\n")
