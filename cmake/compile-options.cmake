# The CPU and the GPU agree bit for bit only if neither compiler fuses a product into a sum by itself.
# The other two flags change no result, and let loops with square roots and selects be vectorised.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false>")

add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(CUMATRIX_WERROR)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Werror>")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # g++ 12 sees overlaps that are not there in std::string's operator+.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
endif()
if(CUMATRIX_FUZZ)
  set(CUMATRIX_SANITIZE address,undefined)
  add_compile_options(-fsanitize=fuzzer-no-link -Wno-pass-failed)
endif()
if(CUMATRIX_SANITIZE)
  if(CUMATRIX_HAVE_CUDA)
    message(FATAL_ERROR "Sanitizers need -DCUMATRIX_CUDA=OFF. For kernels, use compute-sanitizer.")
  endif()
  add_compile_options(-O1 -g1 -fsanitize=${CUMATRIX_SANITIZE} -fno-sanitize-recover=all
                      -D_GLIBCXX_ASSERTIONS)
endif()
