#include "matrix/cpu/tasks.h"

#include <cstdlib>

namespace kaldi::internal::cpu {

const bool kHasAvx2 = [] {
#ifdef __x86_64__
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         std::getenv("CUMATRIX_NO_AVX2") == nullptr;
#else
  return false;
#endif
}();

}  // namespace kaldi::internal::cpu
