add_library(cumatrix-tool OBJECT tool.cc)
target_link_libraries(cumatrix-tool PUBLIC cumatrix)

set(CUMATRIX_TOOL_NAMES add-gauss-noise binarize-probs cuda-compiled cuda-gpu-available rand-matrix)
foreach(tool IN LISTS CUMATRIX_TOOL_NAMES)
  add_executable(${tool} ${tool}.cc)
  target_link_libraries(${tool} PRIVATE cumatrix-tool)
endforeach()
add_custom_target(cumatrix-tools DEPENDS ${CUMATRIX_TOOL_NAMES})
