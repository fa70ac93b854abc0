// Rows of a few elements. A block moves many of them through shared memory in the order of their
// addresses, and each thread runs the program on whole rows there.
#pragma once

#include "kernels/cuda/packs.cuh"
#include "kernels/ops/row.h"

namespace kaldi::internal::gpu {

constexpr int kShortRowThreads = 64;

struct ShortRows {
  Extent extent;
  Locator locate;
  /// Of a block. An odd pitch spreads its rows over the banks.
  int rows, pitch;

  /// The shared memory that an operand takes.
  template <class Operand>
  CUMATRIX_HOST_DEVICE int BytesFor() const {
    if constexpr (Operand::kLoads || Operand::kStores) {
      return rows * pitch * sizeof(typename Operand::Value);
    } else {
      return 0;
    }
  }
};

/// A block's rows of an operand.
template <class Operand>
class Staged {
 public:
  using Value = typename Operand::Value;

  /// Takes its room from `*next`.
  __device__ __forceinline__ Staged(const ShortRows& shape, const Operand& operand, char** next)
      : shape_(shape), operand_(operand), values_(reinterpret_cast<Value*>(*next)) {
    *next += shape.BytesFor<Operand>();
    if constexpr (Operand::kLoads) {
      constexpr int kAtOnce = 8;
      for (int first = threadIdx.x; first < Count(); first += kAtOnce * kShortRowThreads) {
        Position at[kAtOnce];
        Value loaded[kAtOnce];
#pragma unroll
        for (int k = 0; k < kAtOnce; ++k) {
          at[k] = shape.locate.After({}, min(first + k * kShortRowThreads, Count() - 1));
          loaded[k] = operand.template Load<1>({FirstRow() + at[k].row, at[k].col}).at[0];
        }
#pragma unroll
        for (int k = 0; k < kAtOnce; ++k) {
          if (first + k * kShortRowThreads < Count()) At(at[k].row, at[k].col) = loaded[k];
        }
      }
    }
  }

  __device__ __forceinline__ int64 FirstRow() const { return blockIdx.x * shape_.rows; }
  __device__ __forceinline__ int Rows() const {
    return min(static_cast<int>(shape_.extent.rows - FirstRow()), shape_.rows);
  }

  __device__ __forceinline__ Value& At(int row, int col) const {
    return values_[row * shape_.pitch + col];
  }
  __device__ __forceinline__ Value Read(int row, int col) const {
    if constexpr (Operand::kLoads) {
      return At(row, col);
    } else {
      return operand_.template Load<1>({FirstRow() + row, col}).at[0];
    }
  }

  __device__ __forceinline__ void Store(const bool* is_written) const {
#pragma unroll 4
    for (int index = threadIdx.x; index < Count(); index += kShortRowThreads) {
      const Position at = shape_.locate.After({}, index);
      if (is_written[at.row])
        operand_.Store({FirstRow() + at.row, at.col}, Pack<Value, 1>{{At(at.row, at.col)}});
    }
  }

 private:
  __device__ __forceinline__ int Count() const {
    return Rows() * static_cast<int>(shape_.extent.cols);
  }

  const ShortRows& shape_;
  const Operand& operand_;
  Value* values_;
};

constexpr int kMostShortRows = 8 * kShortRowThreads;

template <class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kShortRowThreads)
    ShortRowKernel(const ShortRows shape, Program program, Output output,
                   Inputs... inputs) {
  AwaitEarlierWork();
  extern __shared__ __align__(16) char short_rows[];
  __shared__ bool is_written[kMostShortRows];
  char* next = short_rows;
  const auto cols = static_cast<int>(shape.extent.cols);
  const Staged<Output> results(shape, output, &next);
  [&](const auto&... staged) {
    __syncthreads();
    for (int row = threadIdx.x; row < results.Rows(); row += kShortRowThreads) {
      if (Output::kStores) is_written[row] = false;
      const auto reduce = [&](auto reducer) {
        auto total = reducer.Start();
#pragma unroll 2
        for (int col = 0; col < cols; ++col) total = reducer.Add(total, staged.Read(row, col)...);
        return total;
      };
      const auto map = [&](auto functor) {
        is_written[row] = true;
#pragma unroll 2
        for (int col = 0; col < cols; ++col) {
          auto result = results.Read(row, col);
          functor(result, staged.Read(row, col)...);
          results.At(row, col) = result;
        }
      };
      program(StreamedRow<decltype(reduce), decltype(map)>{results.FirstRow() + row, true, reduce,
                                                           map});
    }
  }(Staged<Inputs>(shape, inputs, &next)...);
  if constexpr (Output::kStores) {
    __syncthreads();
    results.Store(is_written);
  }
}

}  // namespace kaldi::internal::gpu
