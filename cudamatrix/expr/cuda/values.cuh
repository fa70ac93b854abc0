// What a thread of a generated kernel holds, and how a warp folds it.
#pragma once

#include "cudamatrix/expr/ops/geometry.h"
#include "cudamatrix/expr/ops/totals.h"
#include "cudamatrix/expr/ops/type.h"
#include "kernels/cuda/block.cuh"
#include "kernels/cuda/sectors.cuh"

namespace kaldi::internal::fusion {

using gpu::CompleteSector, gpu::ElementsToSector, gpu::kWarpSize, gpu::PrefetchIf;

template <class Real>
constexpr int kPackLength = 16 / sizeof(Real);

/// K packs of N adjacent places.
template <class T, int K, int N>
struct Values {
  Pack<T, N> packs[K];

  __device__ __forceinline__ T& operator()(int k, int i) { return packs[k].at[i]; }
  __device__ __forceinline__ T operator()(int k, int i) const { return packs[k].at[i]; }
};

/// How an operand's elements lie along a row of the pass.
enum class Lie { kUpright, kOneRow, kTurned, kPerRow };

template <class T>
__device__ __forceinline__ T* At(void* address) {
  return static_cast<T*>(address);
}

template <class Length>
struct Spot {
  Length row, col;
};

template <class Length>
__device__ __forceinline__ Spot<Length> SplitBy(const Divisor& divisor, Length x) {
  if constexpr (sizeof x == sizeof(int64)) {
    const Position position = divisor.Split(x);
    return {position.row, position.col};
  } else {
    const uint32 value = LowWord(divisor.value);
    const uint32 quotient = __umulhi(x, HighWord(divisor.reciprocal)), rest = x - quotient * value;
    return {Length(rest < value ? quotient : quotient + 1), Length(min(rest, rest - value))};
  }
}

/// address + count * step
template <class Length>
__device__ __forceinline__ char* Stepped(char* address, Length count, int64 step) {
  if constexpr (sizeof count == sizeof step) {
    return address + count * step;
  } else {
    // The compiler would make four instructions of this one.
    int64 offset;
    asm("mul.wide.s32 %0, %1, %2;" : "=l"(offset) : "r"(count), "r"(LowWord(step)));
    return address + offset;
  }
}

template <class T, Lie kLie = Lie::kUpright, class Length>
__device__ __forceinline__ T* At(const Array& array, Spot<Length> spot) {
  if constexpr (kLie == Lie::kOneRow) return At<T>(array.data) + spot.col;
  return At<T>(Stepped(Stepped(array.data, spot.row, array.row_step), spot.col, array.step));
}

/// The same address, which the compiler will not work out again for each access that follows.
template <class T>
__device__ __forceinline__ T* Pinned(T* address) {
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
  return address;
}

template <int N, class T>
__device__ __forceinline__ Pack<T, N> Repeated(T value) {
  Pack<T, N> pack;
#pragma unroll
  for (int i = 0; i < N; ++i) pack.at[i] = value;
  return pack;
}

template <class T>
__device__ __forceinline__ T LoadIf(bool exists, const T* address, T otherwise = {}) {
  return exists ? *address : otherwise;
}

template <int N, class T>
__device__ __forceinline__ Pack<T, N> LoadPackIf(bool exists, const T* address, T otherwise = {}) {
  Pack<T, N> pack = Repeated<N>(otherwise);
  if (exists) pack = LoadPack<N>(address);
  return pack;
}

template <class T, Lie kLie, class Walk>
__device__ __forceinline__ auto LoadPacks(const Walk& walk, const Array& array) {
  typename Walk::template Of<Held<T>> values;
#pragma unroll
  for (int k = 0; k < Walk::kPacks; ++k) values.packs[k] = walk.template Load<T, kLie>(array, k);
  return values;
}

/// Markstein (1990): with a correctly rounded reciprocal, one step gives the correctly rounded x /
/// y, unless something overflows or underflows.
template <class Real>
__device__ __forceinline__ Real CorrectedQuotient(Real x, Real y, Real reciprocal) {
  const Real rough = x * reciprocal;
  return copysign(portable::Fma(portable::Fma(-y, rough, x), reciprocal, rough), rough);
}

template <class T, class Real>
__device__ __forceinline__ Real LoadSingle(const Array& array) {
  return ValueOf<Real, T>(*At<Held<T>>(array.data));
}

template <class Real, class T, int N>
__device__ __forceinline__ Pack<Real, N> WidenedPack(const Pack<Held<T>, N>& pack) {
  Pack<Real, N> widened;
#pragma unroll
  for (int i = 0; i < N; ++i) widened.at[i] = ValueOf<Real, T>(pack.at[i]);
  return widened;
}

/// The numbers of the rows, or of the columns, of a walk's pack.
template <class Real, bool kOfRows, class Walk>
__device__ __forceinline__ Pack<Real, Walk::N> IndexesOf(const Walk& walk, int k) {
  Pack<Real, Walk::N> indexes;
#pragma unroll
  for (int i = 0; i < Walk::N; ++i) indexes.at[i] = kOfRows ? walk.Row(k, i) : walk.Column(k, i);
  return indexes;
}

/// The pack, with the identity in the places that are not the walk's.
template <class How, class Walk, class Real, int N>
__device__ __forceinline__ Pack<Real, N> Masked(const Walk& walk, int k, Pack<Real, N> pack) {
#pragma unroll
  for (int i = 0; i < N; ++i) {
    pack.at[i] = walk.Has(k, i) ? pack.at[i] : Real(How::kIdentity);
    // Else the compiler chooses after widening, with two instructions.
    if constexpr (portable::kIsFloat<Real>) asm("" : "+f"(pack.at[i]));
  }
  return pack;
}

template <class T, class Real, int N>
__device__ __forceinline__ Pack<T, N> NarrowedPack(const Pack<Real, N>& pack) {
  Pack<T, N> narrowed;
#pragma unroll
  for (int i = 0; i < N; ++i) narrowed.at[i] = portable::Narrowed<T>(pack.at[i]);
  return narrowed;
}

/// The warp's share of the launch's shared memory. Stores that cannot be whole packs go through it,
/// so that adjacent threads write adjacent elements.
template <class T, int kBytes>
__device__ __forceinline__ T* RoomOfWarp() {
  extern __shared__ __align__(32) char rooms[];
  return At<T>(rooms + threadIdx.x / kWarpSize * kBytes);
}

/// Minima and maxima lose nothing in the arithmetic's own type.
template <class How, class Real>
using TotalOf = std::conditional_t<How::kPicks, Real, double>;

/// The fold of a list of which each of 2 * distance adjacent threads has N adjacent values. All of
/// them get it. While a thread has several values, it hands half of them to its partner.
template <class How, class T, int N>
__device__ __forceinline__ T FoldAcrossThreads(const Pack<T, N>& values, int distance) {
  if constexpr (N == 1) {
    T total = values.at[0];
#pragma unroll
    for (int apart = kWarpSize / 2; apart > 0; apart >>= 1) {
      if (apart <= distance) total = How::Merge(total, __shfl_xor_sync(~0U, total, apart));
    }
    return total;
  } else {
    const auto own_fold = [&] { return FoldOf<How, N>(0, [&](int i) { return values.at[i]; }); };
    if constexpr (How::kPicks) return FoldAcrossThreads<How>(Pack<T, 1>{{own_fold()}}, distance);
    if (distance == 0) return own_fold();
    const bool keeps_odd = (threadIdx.x & distance) != 0;
    Pack<T, N / 2> kept;
#pragma unroll
    for (int i = 0; i < N / 2; ++i) {
      const T even = values.at[2 * i], odd = values.at[2 * i + 1];
      kept.at[i] = How::Merge(keeps_odd ? odd : even,
                              __shfl_xor_sync(~0U, keeps_odd ? even : odd, distance));
    }
    const T total = FoldAcrossThreads<How>(kept, distance >> 1);
    return How::Merge(total, __shfl_xor_sync(~0U, total, distance));
  }
}

/// Merges a thread's K packs into one. at(k, i) is element i of pack k.
template <class How, int K, int N, class At>
__device__ __forceinline__ auto FoldPacks(const At& at) {
  Pack<decltype(at(0, 0)), N> folded;
#pragma unroll
  for (int i = 0; i < N; ++i) folded.at[i] = FoldOf<How, K>(0, [&](int k) { return at(k, i); });
  return folded;
}

/// The fold of a list that `group` threads hold. at(k, i) is its value (k * group + thread) * N +
/// i.
template <class How, int K, int N, class At>
__device__ __forceinline__ auto FoldInGroup(int group, const At& at) {
  return FoldAcrossThreads<How>(FoldPacks<How, K, N>(at), group >> 1);
}

}  // namespace kaldi::internal::fusion
