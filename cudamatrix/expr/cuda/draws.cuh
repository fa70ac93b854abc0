// The random values of a thread's packs, from the engines that the fills use.
#pragma once

#include "cudamatrix/expr/cuda/values.cuh"
#include "kernels/cuda/draw.cuh"
#include "kernels/ops/transforms.h"

namespace kaldi::internal::fusion {

/// The walk's period is the number of states.
template <class Functor, int N>
class TauswortheDraws {
 public:
  template <class Walk>
  __device__ __forceinline__ TauswortheDraws(const RandomSource& source, const Walk& walk)
      : engine_(source), has_states_(walk.HasLane()) {
    if (has_states_) engine_.Start(states_, walk.Lane());
  }

  template <class Walk>
  __device__ __forceinline__ auto Next(const Walk& walk, int k) {
    Pack<typename Functor::Variate::Value, N> values{};
    if (walk.Draws(k)) values = gpu::NextValues<N, typename Functor::Variate>(engine_, states_, 0);
    return values;
  }

  template <class Walk>
  __device__ __forceinline__ void Finish(const Walk& walk) const {
    if (has_states_) engine_.Finish(states_, walk.Lane());
  }

 private:
  const gpu::TauswortheEngine<N> engine_;
  const bool has_states_;
  typename gpu::TauswortheEngine<N>::Registers states_;
};

template <class Functor, int N>
class PhiloxDraws {
 public:
  using Drawn = Pack<typename Functor::Variate::Value, N>;

  __device__ __forceinline__ explicit PhiloxDraws(const RandomSource& source) : engine_(source) {
    engine_.Start(registers_, 0);
  }

  /// Those of the N elements from `index` on, which may straddle two of the engine's packs.
  __device__ __forceinline__ Drawn From(int64 index) const {
    const int shift = (engine_.Lead() + index) & (N - 1);
    const Drawn first = Aligned(engine_.Lead() + index - shift);
    if (shift == 0) return first;
    const Drawn second = Aligned(engine_.Lead() + index - shift + N);
    Drawn values;
#pragma unroll
    for (int i = 0; i < N; ++i) {
#pragma unroll
      for (int s = 1; s < N; ++s) {
        if (s == 1 || s == shift) values.at[i] = (i + s < N ? first : second).at[(i + s) % N];
      }
    }
    return values;
  }

  template <class Walk>
  __device__ __forceinline__ Drawn Next(const Walk& walk, int k) const {
    return From(walk.Index(k));
  }

 private:
  __device__ __forceinline__ Drawn Aligned(int64 index) const {
    auto registers = registers_;
    return gpu::NextValues<N, typename Functor::Variate>(engine_, registers, index);
  }

  const gpu::PhiloxEngine<N> engine_;
  typename gpu::PhiloxEngine<N>::Registers registers_;
};

/// What a fill by `Functor` would store.
template <class Functor, class Real, class Variate, int N, class... Parameters>
__device__ __forceinline__ Pack<Real, N> Drawn(const Pack<Variate, N>& variates,
                                               const Parameters&... parameters) {
  Pack<Real, N> values;
#pragma unroll
  for (int i = 0; i < N; ++i) Functor{}(variates.at[i], values.at[i], parameters.at[i]...);
  return values;
}

}  // namespace kaldi::internal::fusion
