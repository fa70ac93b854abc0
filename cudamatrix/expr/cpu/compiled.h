#pragma once

#include "matrix/cpu/tasks.h"

// g++ would unroll a short loop first, and then fail to vectorise it.
#ifdef __clang__
#define CUMATRIX_KEEP_LOOP
#else
#define CUMATRIX_KEEP_LOOP _Pragma("GCC unroll 3")
#endif

namespace kaldi::internal::fusion::cpu {

template <auto kPlain, class... Parameters>
[[gnu::flatten, CUMATRIX_TARGET_AVX2]] void WithAvx2(Parameters... arguments) {
  kPlain(arguments...);
}

/// A function that returns nothing, as it is compiled for this CPU.
template <auto kPlain>
decltype(kPlain) ForThisCpu() {
  const decltype(kPlain) with_avx2 = WithAvx2<kPlain>;
  return internal::cpu::UseAvx2() ? with_avx2 : kPlain;
}

}  // namespace kaldi::internal::fusion::cpu
