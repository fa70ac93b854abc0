# The extension of the Python package. pip builds it from pyproject.toml. In any other build the
# whole package appears in this folder of the build, ready for PYTHONPATH.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cc)
nanobind_add_module(_core NOMINSIZE NB_DOMAIN cumatrix NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE cumatrix)
# Other copies of Kaldi's names, or of CUDA's runtime, may share the process.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/cumatrix)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib
                                       UNITY_BUILD ${CUMATRIX_UNITY} UNITY_BUILD_BATCH_SIZE 0)
get_target_property(helpers _core LINK_LIBRARIES)
list(FILTER helpers INCLUDE REGEX "^nanobind")
target_compile_options(${helpers} PRIVATE -w)

if(NOT SKBUILD)
  file(GLOB modules CONFIGURE_DEPENDS cumatrix/*.py cumatrix/*.pyi cumatrix/py.typed)
  file(MAKE_DIRECTORY ${package})
  foreach(module IN LISTS modules)
    cmake_path(GET module FILENAME name)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
  endforeach()
  return()
endif()

# The extension and the tools share one library, which looks for NVIDIA's wheels beside the package.
set(nvidia cu${CUDAToolkit_VERSION_MAJOR} cublas cuda_nvrtc cusolver)
list(TRANSFORM nvidia REPLACE ".+" "$ORIGIN/../../nvidia/\\0/lib")
set_target_properties(cumatrix PROPERTIES INSTALL_RPATH "${nvidia}" OUTPUT_NAME cumatrix-python)
set_property(TARGET cumatrix PROPERTY SOVERSION)
target_link_options(cumatrix PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _core DESTINATION cumatrix)
install(TARGETS cumatrix DESTINATION cumatrix/lib)
get_target_property(tools cumatrix-tools MANUALLY_ADDED_DEPENDENCIES)
set_target_properties(${tools} PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS ${tools} DESTINATION cumatrix/bin)
if(CUMATRIX_HAVE_MPI)
  install(TARGETS cumatrix-mpi-module DESTINATION cumatrix/lib/cumatrix)
endif()
foreach(tool IN LISTS tools)
  install(PROGRAMS launcher DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${tool})
endforeach()
