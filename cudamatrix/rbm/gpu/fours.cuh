// Four adjacent floats of a row, which is what a thread holds of a fused product and its factors.
#pragma once

#include "cudamatrix/gpu/layouts.cuh"
#include "kernels/random/source.h"

namespace kaldi::internal::gpu {

using Four = Pack<float, 4>;

__host__ __device__ __forceinline__ bool HasPackAlignment(const float* address) {
  return reinterpret_cast<uintptr_t>(address) % sizeof(Four) == 0;
}

/// Those past `count` are 0.
__device__ __forceinline__ Four LoadUpTo(int32 count, const float* address) {
  if (count >= 4 && HasPackAlignment(address)) return LoadPack<4>(address);
  Four four;
#pragma unroll
  for (int i = 0; i < 4; ++i) four.at[i] = i < count ? address[i] : 0;
  return four;
}

__device__ __forceinline__ void StoreUpTo(int32 count, float* address, const Four& four) {
  if (count >= 4 && HasPackAlignment(address)) return StorePack(address, four);
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (i < count) address[i] = four.at[i];
  }
}

/// Does nothing outside the matrix, which may be empty.
__device__ __forceinline__ void StoreInside(const Span<float>& matrix, int32 row, int32 col,
                                            const Four& four) {
  if (row < matrix.rows)
    StoreUpTo(matrix.cols - col, matrix.data + int64{row} * matrix.stride + col, four);
}

/// One side of a product: `size` lines of `depth` elements, with zeros around them. Its offsets are
/// below 2^31.
struct Factor {
  const float* data;
  int32 size, depth;
  uint32 stride, depth_stride;

  static Factor RowsOf(const Span<float>& x) {
    return {x.data, x.rows, x.cols, static_cast<uint32>(x.stride), 1};
  }
  static Factor ColumnsOf(const Span<float>& x) {
    return {x.data, x.cols, x.rows, 1, static_cast<uint32>(x.stride)};
  }
  static bool Reaches(const Span<float>& x) { return int64{x.rows} * x.stride <= INT32_MAX; }

  __host__ __device__ bool HasPacks() const {
    return depth_stride == 1 && stride % 4 == 0 && depth % 4 == 0 && HasPackAlignment(data);
  }

  __device__ Four Load(int32 line, int32 first) const {
    Four four;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const bool exists = line < size && first + i < depth;
      four.at[i] = exists ? data[line * stride + (first + i) * depth_stride] : 0;
    }
    return four;
  }
};

/// The same, for one that HasPacks().
struct FactorOfPacks : Factor {
  __device__ Four Load(int32 line, int32 first) const {
    Four four{};
    if (line < size && first < depth) four = LoadPack<4>(data + (line * stride + first));
    return four;
  }
};

/// The words that a Philox fill of `cols` columns gives to each four.
class FourWords {
 public:
  FourWords(const RandomSource& source, int32 cols)
      : keys_(source.seed),
        call_(source.call),
        first_(source.first_element),
        cols_(cols),
        straddles_((first_ | cols) % 4 != 0) {}

  /// For a column that is a multiple of 4.
  __device__ PhiloxBlock<uint32> At(int32 row, int32 col) const {
    const uint64 element = first_ + uint64{static_cast<uint32>(row)} * cols_ + col;
    PhiloxBlock<uint32> words = Philox(keys_, call_, element / 4);
    if (!straddles_) return words;
    PhiloxBlock<uint32> next = Philox(keys_, call_, element / 4 + 1);
#pragma unroll 1
    for (uint32 skipped = 0; skipped < element % 4; ++skipped) {
      words = {{words.at[1], words.at[2], words.at[3], next.at[0]}};
      next = {{next.at[1], next.at[2], next.at[3], 0}};
    }
    return words;
  }

 private:
  PhiloxKeys keys_;
  uint64 call_, first_;
  uint32 cols_;
  bool straddles_;
};

}  // namespace kaldi::internal::gpu
