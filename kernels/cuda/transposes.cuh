// Map with a transposed operand, or over the mirrored pairs of a square. Tiles are turned in shared
// memory, so that both sides are read in runs.
#pragma once

#include "kernels/cuda/packs.cuh"

namespace kaldi::internal::gpu {

constexpr int kTileSide = 64;

/// A block turns one tile of the input in shared memory, so that both sides are read in packs.
template <int N, class Functor, class Output, class T, class... More>
__global__ void __launch_bounds__(kBlockSize)
    TransposingKernel(Extent extent, Locator locate_tile, Functor functor, Output output,
                      Transposed<T> input, More... more) {
  AwaitEarlierWork();
  constexpr int kAcross = kTileSide / N;
  constexpr int kLinesAtOnce = kBlockSize / kAcross;
  constexpr int kPasses = kTileSide / kLinesAtOnce;
  __shared__ T tile[kTileSide][kTileSide + 1];  // The extra column spreads it over the banks.
  const Position tile_index = locate_tile(blockIdx.x);
  const Position corner{tile_index.row * kTileSide, tile_index.col * kTileSide};
  const auto rows = static_cast<int>(min(extent.rows - corner.row, int64{kTileSide}));
  const auto cols = static_cast<int>(min(extent.cols - corner.col, int64{kTileSide}));
  const int offset = threadIdx.x % kAcross * N;
  const auto line = [](int pass) -> int { return threadIdx.x / kAcross + pass * kLinesAtOnce; };
  const auto place = [&](int pass) {
    return Position{corner.row + line(pass), corner.col + offset};
  };

  Pack<T, N> sources[kPasses] = {};
  Pack<typename Output::Value, N> results[kPasses] = {};
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
    if (line(pass) < cols && offset < rows) {
      sources[pass] = input.source.template Load<N>({corner.col + line(pass), corner.row + offset});
    }
    if (line(pass) < rows && offset < cols) results[pass] = output.template Load<N>(place(pass));
  }
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
#pragma unroll
    for (int i = 0; i < N; ++i) tile[offset + i][line(pass)] = sources[pass].at[i];
  }
  __syncthreads();
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
    if (line(pass) >= rows || offset >= cols) continue;
    [&](auto... packs) {
#pragma unroll
      for (int i = 0; i < N; ++i)
        functor(results[pass].at[i], tile[line(pass)][offset + i], packs.at[i]...);
    }(more.template Load<N>(place(pass))...);
    output.Store(place(pass), results[pass]);
  }
}

/// The elements that each thread has of a thin tile, or of one that is summed.
template <class T>
constexpr int kShareOfTile = sizeof(T) <= 4 ? 16 : 64 / sizeof(T);

/// A tile of any shape, with up to kShareOfTile elements for each thread of a block.
template <class T>
class TurnedTile {
 public:
  static constexpr int kShare = kShareOfTile<T>;

  /// `down` divides by `height`. It loads rows x cols of the tile, from `corner` on.
  __device__ __forceinline__ TurnedTile(const Transposed<T>& input, Position corner, int rows,
                                        int cols, int height, const Locator& down)
      : pitch_(height | 1) {
    __shared__ T values[kShare * kBlockSize * 3 / 2];
    values_ = values;
    T loaded[kShare];
    const unsigned thread = ThreadIndexAnew();
#pragma unroll
    for (int k = 0; k < kShare; ++k) {
      const auto [col, row] = down.After({}, thread + k * kBlockSize);
      if (int(row) < rows && int(col) < cols)
        loaded[k] = input.source.At(corner.col + col, corner.row + row);
    }
    __syncthreads();  // The last tile may still be in use.
#pragma unroll
    for (int k = 0; k < kShare; ++k) {
      const auto [col, row] = down.After({}, thread + k * kBlockSize);
      if (int(col) < cols) values[int(col) * pitch_ + int(row)] = loaded[k];
    }
    __syncthreads();
  }

  __device__ __forceinline__ T At(int row, int col) const { return values_[col * pitch_ + row]; }

 private:
  T* values_;
  int pitch_;
};

/// The tiles of a matrix that has few rows or few columns. Each spans that side.
struct ThinTiles {
  Extent extent;
  int height, width;
  Locator down, across;
};

template <class Functor, class Output, class T, class... More>
__global__ void __launch_bounds__(kBlockSize, 2)
    ThinTransposingKernel(ThinTiles tiles, Functor functor, Output output, Transposed<T> input,
                          More... more) {
  AwaitEarlierWork();
  const bool is_tall = tiles.width == tiles.extent.cols;
  const Position corner{is_tall ? blockIdx.x * tiles.height : 0,
                        is_tall ? 0 : blockIdx.x * tiles.width};
  const auto rows = static_cast<int>(min(tiles.extent.rows - corner.row, int64{tiles.height}));
  const auto cols = static_cast<int>(min(tiles.extent.cols - corner.col, int64{tiles.width}));
  // Calls visit(k, its place in the tile, its position) for each of the thread's elements.
  const auto for_each = [&](const auto& visit) {
#pragma unroll
    for (int k = 0; k < kShareOfTile<T>; ++k) {
      const Position at = tiles.across.After({}, threadIdx.x + k * kBlockSize);
      if (int(at.row) < rows && int(at.col) < cols)
        visit(k, at, Position{corner.row + at.row, corner.col + at.col});
    }
  };
  Pack<typename Output::Value, 1> results[kShareOfTile<T>] = {};
  for_each([&](int k, Position, Position p) { results[k] = output.template Load<1>(p); });
  const TurnedTile<T> tile(input, corner, rows, cols, tiles.height, tiles.down);
  for_each([&](int k, Position at, Position p) {
    functor(results[k].at[0], tile.At(at.row, at.col), more.template Load<1>(p).at[0]...);
  });
  for_each([&](int k, Position, Position p) { output.Store(p, results[k]); });
}

template <class T>
constexpr int kMirrorSide = 256 / sizeof(T);

/// A block takes a tile of the lower triangle, and the one that mirrors it.
template <class Functor>
__global__ void __launch_bounds__(kBlockSize) MirrorKernel(Functor functor) {
  AwaitEarlierWork();
  using T = typename decltype(functor.matrix)::Value;
  constexpr int kSide = kMirrorSide<T>, kLines = kBlockSize / kSide, kShare = kSide / kLines;
  __shared__ T tiles[2][kSide][kSide + 1];
  const auto down = static_cast<int64>((sqrt(8.0 * blockIdx.x + 1) - 1) / 2);
  const int64 starts[2] = {down * kSide, (blockIdx.x - down * (down + 1) / 2) * kSide};
  const int col = threadIdx.x % kSide;
  // Calls visit(which tile, k, the row in it, the position) for each of the thread's elements.
  const auto for_each = [&](const auto& visit) {
#pragma unroll
    for (int tile = 0; tile < 2; ++tile) {
      const bool has_column =
          starts[1 - tile] + col < functor.side && (tile == 0 || starts[0] != starts[1]);
      const int rows = has_column ? min(functor.side - starts[tile], int64{kSide}) : 0;
#pragma unroll
      for (int k = 0; k < kShare; ++k) {
        const int row = threadIdx.x / kSide + k * kLines;
        if (row < rows) visit(tile, k, row, Position{starts[tile] + row, starts[1 - tile] + col});
      }
    }
  };
  T own[2][kShare];
  for_each([&](int tile, int k, int, Position p) { own[tile][k] = *functor.matrix.Address(p); });
  for_each([&](int tile, int k, int row, Position) { tiles[tile][row][col] = own[tile][k]; });
  __syncthreads();
  const bool is_diagonal = starts[0] == starts[1];
  for_each([&](int tile, int k, int row, Position p) {
    const bool is_below = tile == 0 && (!is_diagonal || row > col);
    *functor.matrix.Address(p) =
        functor.Mixed(is_below, own[tile][k], tiles[is_diagonal ? 0 : 1 - tile][col][row]);
  });
}

}  // namespace kaldi::internal::gpu
