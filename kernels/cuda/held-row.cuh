// A row that a group keeps in its registers, so that memory is read once. It offers what
// kernels/ops/row.h describes.
#pragma once

#include "kernels/cuda/team.cuh"

namespace kaldi::internal::gpu {

/// The packs that a thread holds of a short row. It holds twice as many of a long one.
template <int N>
constexpr int kShortShare = N == 1 ? 8 : 4;

/// A thread's share of a row: K packs of N elements, a group's width apart.
template <int N, int K, bool kHasTeam = false>
struct RowShare {
  /// A long row fills more than half of each share. Without these conditions nvcc has enough flags
  /// to ask for every pack before it uses the first.
  static constexpr int kSure = K > kShortShare<N> ? K / 2 : 0;

  int64 row;
  int group, first;
  int cols;  ///< 0 for a group past the last row, which must still reach the barriers.
  Team* team = nullptr;

  __device__ RowShare(Extent extent, int group_size)
      : group(group_size), first((threadIdx.x & (group - 1)) * N) {
    row = (int64{blockIdx.x} * blockDim.x + threadIdx.x) >> (__ffs(group) - 1);
    cols = row < extent.rows ? static_cast<int>(extent.cols) : 0;
    row = min(row, extent.rows - 1);
  }

  __device__ RowShare(int64 row_index, int64 length, Team* its_team)
      : row(row_index),
        group(its_team->Threads()),
        first(its_team->Member() * N),
        cols(static_cast<int>(length)),
        team(its_team) {}

  template <class Reducer>
  __device__ __forceinline__ auto Merge(const Reducer& reducer,
                                        typename Reducer::Total total) const {
    if constexpr (kHasTeam) {
      return team->Merge(reducer, total);
    } else {
      return MergeGroup(reducer, total, group);
    }
  }

  /// Calls visit(k, position) for each pack that lies in the row.
  template <class Visit>
  __device__ __forceinline__ void ForEachPack(const Visit& visit) const {
#pragma unroll
    for (int k = 0; k < K; ++k) {
      const int col = first + k * group * N;
      if (k < kSure || col < cols) visit(k, Position{row, col});
    }
  }
};

template <class T, int N, int K>
struct HeldPacks {
  Pack<T, N> at[K];
};

template <int N, int K, bool kHasTeam, class Operand>
__device__ __forceinline__ auto Hold(const RowShare<N, K, kHasTeam>& share,
                                     const Operand& operand) {
  HeldPacks<typename Operand::Value, N, K> held{};
  share.ForEachPack([&](int k, Position p) { held.at[k] = operand.template Load<N>(p); });
  return held;
}

/// Closes over the inputs, so that inputs(k, use) calls use(pack k of each).
template <class... Held>
__device__ __forceinline__ auto Together(const Held&... held) {
  return [=](int k, const auto& use) { use(held.at[k]...); };
}

template <int N, int K, bool kHasTeam, class Output, class Inputs>
struct HeldRow {
  int64 index;
  bool is_leader;
  RowShare<N, K, kHasTeam> share;
  Output output;
  Inputs inputs;

  __device__ HeldRow(const RowShare<N, K, kHasTeam>& row_share, const Output& target,
                     const Inputs& held)
      : index(row_share.row),
        is_leader(row_share.first == 0 && row_share.cols > 0),
        share(row_share),
        output(target),
        inputs(held) {}

  /// Calls visit(i, the inputs' element i) for each element of pack k.
  template <class Visit>
  __device__ __forceinline__ void VisitPack(int k, const Visit& visit) const {
    inputs(k, [&](const auto&... packs) {
#pragma unroll
      for (int i = 0; i < N; ++i) visit(i, packs.at[i]...);
    });
  }

  template <class Reducer>
  __device__ __forceinline__ typename Reducer::Total Total(Reducer reducer) const {
    auto total = reducer.Start();
    share.ForEachPack([&](int k, Position) {
      VisitPack(k, [&](int, auto... values) { total = reducer.Add(total, values...); });
    });
    return share.Merge(reducer, total);
  }

  template <class Functor>
  __device__ __forceinline__ void Write(Functor functor) const {
    auto results = Hold(share, output);
    share.ForEachPack([&](int k, Position p) {
      VisitPack(k, [&](int i, auto... values) { functor(results.at[k].at[i], values...); });
      if (share.cols > 0) output.Store(p, results.at[k]);
    });
  }

  template <class Function>
  __device__ __forceinline__ auto Through(Function function) const {
    HeldPacks<typename Output::Value, N, K> results{};
    share.ForEachPack([&](int k, Position) {
      VisitPack(k, [&](int i, auto... values) { results.at[k].at[i] = function(values...); });
    });
    return HeldRow<N, K, kHasTeam, Output, decltype(Together(results))>(share, output,
                                                                        Together(results));
  }
};

}  // namespace kaldi::internal::gpu
