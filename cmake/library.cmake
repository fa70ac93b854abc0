# The library: what every build has, and then either the GPU's code or what takes its place.
if(CUMATRIX_HAVE_CUDA)
  set(folder gpu)
  set(backend backend.cuh)
  set(extension cu)
else()
  set(folder no-gpu)
  set(backend backend.h)
  set(extension cc)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.cc matrix/*.cc util/*.cc)
add_library(cumatrix ${sources})
add_library(cumatrix::cumatrix ALIAS cumatrix)

# Adds a folder's files, and those of its gpu/ or no-gpu/.
function(cumatrix_add_folder path)
  file(GLOB found CONFIGURE_DEPENDS ${path}/*.cc ${path}/${folder}/*.cc ${path}/${folder}/*.cu)
  target_sources(cumatrix PRIVATE ${found})
  set(sources ${sources} ${found} PARENT_SCOPE)
endfunction()

# A catalog is compiled as it stands for the CPU, and once more for the GPU.
function(cumatrix_add_catalog name catalog)
  set(for_gpu ${PROJECT_BINARY_DIR}/catalog/${name}-${folder}.${extension})
  file(CONFIGURE OUTPUT ${for_gpu} CONTENT "#include \"cudamatrix/${folder}/${backend}\"
#define CUMATRIX_BACKEND Gpu
#include \"${catalog}\"
")
  target_sources(cumatrix PRIVATE ${for_gpu})
endfunction()

# The library holds a folder's cuda/prelude.cuh as text, in a namespace, for NVRTC.
function(cumatrix_add_prelude path space)
  if(NOT CUMATRIX_HAVE_CUDA OR NOT EXISTS ${PROJECT_SOURCE_DIR}/${path}/cuda/prelude.cuh)
    return()
  endif()
  set(prelude ${PROJECT_BINARY_DIR}/catalog/${space}-prelude.cc)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed-header.cmake)
  add_custom_command(OUTPUT ${prelude} DEPFILE ${prelude}.d VERBATIM DEPENDS ${script}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DHEADER=${path}/cuda/prelude.cuh
            -DSPACE=${space} -DOUTPUT=${prelude} -P ${script})
  target_sources(cumatrix PRIVATE ${prelude})
endfunction()

# Takes the module's name, and then those of its headers that programs include.
macro(cumatrix_add_module name)
  cumatrix_add_folder(cudamatrix/${name})
  foreach(part links methods)
    cumatrix_add_folder(cudamatrix/${name}/${part})
  endforeach()
  cumatrix_add_prelude(cudamatrix/${name} ${name})
  if(EXISTS ${PROJECT_SOURCE_DIR}/cudamatrix/${name}/catalog.cc)
    cumatrix_add_catalog(${name} ${PROJECT_SOURCE_DIR}/cudamatrix/${name}/catalog.cc)
  endif()
  list(APPEND modules ${name})
  foreach(header ${ARGN})
    list(APPEND module_headers cudamatrix/${name}/${header})
  endforeach()
endmacro()

cumatrix_add_folder(cudamatrix)
file(GLOB catalogs CONFIGURE_DEPENDS matrix/catalog/*.cc)
foreach(catalog IN LISTS catalogs)
  cmake_path(GET catalog STEM name)
  cumatrix_add_catalog(${name} ${catalog})
endforeach()

set(modules "")
set(module_headers "")
if(CUMATRIX_MODULES)
  cumatrix_add_folder(cudamatrix/comm)
  cumatrix_add_folder(cudamatrix/expr)
  cumatrix_add_folder(cudamatrix/expr/cpu)
  cumatrix_add_folder(cudamatrix/expr/text)
  cumatrix_add_prelude(cudamatrix/expr fusion)
  cumatrix_add_module(assignment assignment-lib.h functor-costs.h)
  cumatrix_add_module(dot exact-dot.h mpi/striped-vector.h)
  cumatrix_add_module(rbm rbm-lib.h)
  cumatrix_add_module(swarm swarm-functor.h swarm-lib.h)
endif()

if(CUMATRIX_UNITY)
  set_target_properties(cumatrix PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_AFTER_INCLUDE
    "#undef CUMATRIX_COMPILE\n#undef CUMATRIX_INSTANTIATE\n#undef CUMATRIX_WITH_OTHER")
  foreach(source IN LISTS sources)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE group)
    cmake_path(GET group PARENT_PATH group)
    # Catalogs share macros. clang-tidy finds the backend's files only if they are compiled alone.
    if(NOT group MATCHES "catalog|gpu" AND NOT source MATCHES "(base/version|catalog).cc$")
      string(MAKE_C_IDENTIFIER ${group} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endif()

# Releases keep the source interface, and not the binary one, so each has a name of its own.
set_target_properties(cumatrix PROPERTIES POSITION_INDEPENDENT_CODE ON DEFINE_SYMBOL ""
                                          SOVERSION ${PROJECT_VERSION})
target_compile_features(cumatrix INTERFACE cxx_std_17)
target_include_directories(cumatrix PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(cumatrix PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> PNG::PNG ZLIB::ZLIB
                                       Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(base/version.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_DEFINITIONS CUMATRIX_VERSION="${PROJECT_VERSION}")
# A loop of a few instructions takes twice as long if it straddles two cache lines.
target_compile_options(cumatrix PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-falign-loops=64>)
# Most files spend longer on these than on their own code.
foreach(header algorithm array chrono cmath functional iostream map memory mutex optional sstream
               string variant vector)
  target_precompile_headers(cumatrix PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
endforeach()

if(CUMATRIX_HAVE_CUDA)
  target_compile_definitions(cumatrix PUBLIC HAVE_CUDA=1)
  target_link_libraries(cumatrix PUBLIC $<BUILD_INTERFACE:${cudart_target}>
                                        $<INSTALL_INTERFACE:cumatrix::cudart>)
  set_source_files_properties(cudamatrix/gpu/cuda-library.cc PROPERTIES COMPILE_DEFINITIONS
                              CUMATRIX_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
  set_source_files_properties(cudamatrix/gpu/card.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON
                              COMPILE_DEFINITIONS
                              CUMATRIX_MOST_SHARED_KIB=${most_shared_kib})
  if(NOT CUMATRIX_OLDER_CARD)
    # Hopper's fastest products are in a target of their own, which such a card prefers.
    set_source_files_properties(cudamatrix/rbm/gpu/packed.cu PROPERTIES
                                COMPILE_OPTIONS -gencode=arch=compute_90a,code=sm_90a
                                COMPILE_DEFINITIONS CUMATRIX_HAS_SM90A)
  endif()
endif()
if(CUMATRIX_SANITIZE)
  target_link_options(cumatrix PUBLIC -fsanitize=${CUMATRIX_SANITIZE})
endif()
