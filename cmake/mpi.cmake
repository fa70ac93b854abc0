# Sets CUMATRIX_HAVE_MPI, and adds the library cumatrix::mpi if so.
set(MPI_CXX_SKIP_MPICXX ON)
if(CUMATRIX_MPI STREQUAL "AUTO")
  find_package(MPI QUIET COMPONENTS CXX)
elseif(CUMATRIX_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
if(NOT CUMATRIX_MPI OR NOT MPI_CXX_FOUND OR NOT "dot" IN_LIST modules)
  set(CUMATRIX_HAVE_MPI OFF)
  message(STATUS "cumatrix: building without MPI")
  return()
endif()

set(CUMATRIX_HAVE_MPI ON)
add_library(cumatrix-mpi STATIC cudamatrix/dot/mpi/collectives.cc
                                cudamatrix/dot/mpi/striped-vector.cc)
set_target_properties(cumatrix-mpi PROPERTIES EXPORT_NAME mpi POSITION_INDEPENDENT_CODE ON)
target_link_libraries(cumatrix-mpi PUBLIC cumatrix MPI::MPI_CXX)
add_library(cumatrix::mpi ALIAS cumatrix-mpi)
