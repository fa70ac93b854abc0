// Four doubles in a register, for loops whose totals a compiler would not keep in registers by
// itself. The arithmetic is the same with and without AVX2.
#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <cstring>
#include <type_traits>

#include "base/portable-math.h"
#include "matrix/cpu/tasks.h"

namespace kaldi::internal::cpu {

constexpr int64 kQuad = 4;
using QuadLanes = double __attribute__((vector_size(kQuad * sizeof(double))));

// The instruction sets. They take references, since each passes a vector by value in its own way.
struct AnyCpu {
  static void Widen(QuadLanes& y, const float* x) { y = QuadLanes{x[0], x[1], x[2], x[3]}; }
  static void Gather(QuadLanes& y, const double* x, int64 step) {
    y = QuadLanes{x[0], x[step], x[2 * step], x[3 * step]};
  }
  static void AddProduct(QuadLanes& y, const QuadLanes& a, const QuadLanes& b) {
    for (int i = 0; i < kQuad; ++i) y[i] = portable::Fma(a[i], b[i], y[i]);
  }
};

#ifdef __x86_64__
struct Avx2 {
  [[CUMATRIX_TARGET_AVX2]] static void Widen(QuadLanes& y, const float* x) {
    y = _mm256_cvtps_pd(_mm_loadu_ps(x));
  }
  [[CUMATRIX_TARGET_AVX2]] static void Gather(QuadLanes& y, const double* x, int64 step) {
    y = _mm256_setr_pd(x[0], x[step], x[2 * step], x[3 * step]);
  }
  [[CUMATRIX_TARGET_AVX2]] static void AddProduct(QuadLanes& y, const QuadLanes& a,
                                                  const QuadLanes& b) {
    y = _mm256_fmadd_pd(a, b, y);
  }
};
#else
using Avx2 = AnyCpu;
#endif

template <class Isa>
struct alignas(sizeof(QuadLanes)) Quad {
  QuadLanes at{};

  Quad() = default;
  explicit Quad(double x) { Isa::Gather(at, &x, 0); }
  explicit Quad(const float* x) { Isa::Widen(at, x); }
  explicit Quad(const double* x) : at(*reinterpret_cast<const Unaligned*>(x)) {}
  Quad(const double* x, int64 step) { Isa::Gather(at, x, step); }
  void Store(double* y) const { *reinterpret_cast<Unaligned*>(y) = at; }

  void Add(const Quad& x) { at += x.at; }
  void AddProduct(const Quad& a, const Quad& b) { Isa::AddProduct(at, a.at, b.at); }
  double Total() const {
    const auto pair = __builtin_shufflevector(at, at, 0, 1) + __builtin_shufflevector(at, at, 2, 3);
    return pair[0] + pair[1];
  }

  /// What whole quads leave of a run of at least four, with 0 in the other lanes.
  template <class Real>
  static Quad Remainder(const Real* run, int64 length) {
    using Bits = int64 __attribute__((vector_size(sizeof(QuadLanes))));
    static constexpr int64 kMasks[] = {0, 0, 0, 0, -1, -1, -1};
    Bits mask;
    std::memcpy(&mask, kMasks + (length & (kQuad - 1)), sizeof mask);
    Quad last(run + length - kQuad);
    last.at = reinterpret_cast<QuadLanes>(reinterpret_cast<Bits>(last.at) & mask);
    return last;
  }

  /// One to three values, in the first lanes.
  template <class Real>
  static Quad Padded(const Real* run, int64 length, double padding) {
    Quad part;
    part.at =
        QuadLanes{run[0], length > 1 ? run[1] : padding, length > 2 ? run[2] : padding, padding};
    return part;
  }

 private:
  using Unaligned [[gnu::aligned(alignof(double))]] = QuadLanes;
};

template <class Work, class... Arguments>
[[gnu::flatten, gnu::noinline]] auto RunOnAnyCpu(Work work, Arguments... arguments) {
  return work(arguments...);
}

/// Returns work(the instruction set, arguments...), compiled for this CPU.
template <class Work, class... Arguments>
auto WithQuads(Work work, Arguments... arguments) {
  return UseAvx2() ? RunWithAvx2(work, Avx2{}, arguments...)
                   : RunOnAnyCpu(work, AnyCpu{}, arguments...);
}

/// Calls body(first, size) on blocks that cover [begin, end), with the size as a constant. It is
/// kSize while that fits, and is then halved.
template <int kSize, class Body>
void ForEachBlock(int64 begin, int64 end, const Body& body) {
  for (; begin + kSize <= end; begin += kSize) body(begin, std::integral_constant<int, kSize>{});
  if constexpr (kSize > 1) ForEachBlock<kSize / 2>(begin, end, body);
}

/// Calls body(count) with the count, which is from 1 to kMost, as a constant.
template <int kMost, class Body>
void WithConstant(int64 count, const Body& body) {
  if constexpr (kMost > 1) {
    if (count != kMost) return WithConstant<kMost - 1>(count, body);
  }
  body(std::integral_constant<int, kMost>{});
}

}  // namespace kaldi::internal::cpu
