// Rows of a few elements. A block moves many of them through shared memory in the order of their
// addresses, and each thread runs the program on whole rows there.
#pragma once

#include "kernels/cuda/packs.cuh"

namespace kaldi::internal::gpu {

constexpr int kShortRowThreads = 64;

struct ShortRows {
  Extent extent;
  /// Of a block. An odd pitch spreads its rows over the banks.
  int rows, pitch;
  /// The rows that its threads span when they move one element each.
  int lines;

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
      const auto [line, col] = OwnPlace();
      for (uint32 first = line; first < Rows(); first += kAtOnce * shape.lines) {
        Value loaded[kAtOnce];
#pragma unroll
        for (int k = 0; k < kAtOnce; ++k)
          loaded[k] =
              operand.template Load<1>({FirstRow() + min(first + k * shape.lines, Rows() - 1), col})
                  .at[0];
#pragma unroll
        for (int k = 0; k < kAtOnce; ++k) {
          if (first + k * shape.lines < Rows()) At(first + k * shape.lines, col) = loaded[k];
        }
      }
    }
  }

  __device__ __forceinline__ uint32 FirstRow() const { return blockIdx.x * shape_.rows; }
  __device__ __forceinline__ uint32 Rows() const {
    return min(LowWord(shape_.extent.rows) - FirstRow(), LowWord(shape_.rows));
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
    const auto [line, col] = OwnPlace();
#pragma unroll 4
    for (uint32 row = line; row < Rows(); row += shape_.lines) {
      if (is_written[row]) operand_.Store({FirstRow() + row, col}, Pack<Value, 1>{{At(row, col)}});
    }
    const uint32 cols = LowWord(shape_.extent.cols);
    if (!NeedsCompleting(operand_, cols)) return;
    for (uint32 row = threadIdx.x; row < Rows(); row += kShortRowThreads)
      CompleteRow(operand_, FirstRow() + row, cols);
  }

 private:
  /// The first row and the column of what the thread moves. Spare threads start past the end.
  __device__ __forceinline__ uint2 OwnPlace() const {
    const uint32 cols = LowWord(shape_.extent.cols), line = threadIdx.x / cols;
    return {line < shape_.lines ? line : Rows(), threadIdx.x - line * cols};
  }

  const ShortRows& shape_;
  const Operand& operand_;
  Value* values_;
};

/// One of those rows. It offers what kernels/ops/row.h describes, and inputs(col, use) calls
/// use(its inputs in that column).
template <class Output, class Inputs>
struct ShortRow {
  int64 index;
  bool is_leader;
  int row, cols;
  const Staged<Output>& results;
  bool* is_written;
  Inputs inputs;

  template <class Visit>
  __device__ __forceinline__ void ForEachColumn(const Visit& visit) const {
#pragma unroll 2
    for (int col = 0; col < cols; ++col)
      inputs(col, [&](auto... values) { visit(col, values...); });
  }

  template <class Reducer>
  __device__ __forceinline__ typename Reducer::Total Total(Reducer reducer) const {
    auto total = reducer.Start();
    ForEachColumn([&](int, auto... values) { total = reducer.Add(total, values...); });
    return total;
  }

  template <class Functor>
  __device__ __forceinline__ void Write(Functor functor) const {
    *is_written = true;
    ForEachColumn([&](int col, auto... values) {
      auto result = results.Read(row, col);
      functor(result, values...);
      results.At(row, col) = result;
    });
  }

  /// The values wait in the output's place.
  template <class Function>
  __device__ __forceinline__ auto Through(Function function) const {
    static_assert(!Output::kLoads);
    ForEachColumn([&](int col, auto... values) { results.At(row, col) = function(values...); });
    const auto kept = [&results = results, row = row](int col, const auto& use) {
      use(results.At(row, col));
    };
    return ShortRow<Output, decltype(kept)>{index, true, row, cols, results, is_written, kept};
  }
};

constexpr int kMostShortRows = 8 * kShortRowThreads;

template <class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kShortRowThreads)
    ShortRowKernel(ShortRows shape, Program program, Output output, Inputs... inputs) {
  AwaitEarlierWork();
  extern __shared__ __align__(16) char short_rows[];
  __shared__ bool is_written[kMostShortRows];
  char* next = short_rows;
  const Staged<Output> results(shape, output, &next);
  [&](const auto&... staged) {
    __syncthreads();
    for (int row = threadIdx.x; row < results.Rows(); row += kShortRowThreads) {
      if (Output::kStores) is_written[row] = false;
      const auto read = [&](int col, const auto& use) { use(staged.Read(row, col)...); };
      program(ShortRow<Output, decltype(read)>{results.FirstRow() + row, true, row,
                                               static_cast<int>(shape.extent.cols), results,
                                               is_written + row, read});
    }
  }(Staged<Inputs>(shape, inputs, &next)...);
  if constexpr (Output::kStores) {
    __syncthreads();
    results.Store(is_written);
  }
}

}  // namespace kaldi::internal::gpu
