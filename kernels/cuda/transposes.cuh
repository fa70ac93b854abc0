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
  // In 32 bits, each address takes half the instructions.
  const struct {
    uint32 row, col;
  } corner{LowWord(tile_index.row) * kTileSide, LowWord(tile_index.col) * kTileSide};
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
  if (corner.col == 0 && threadIdx.x < rows)
    CompleteRow(output, corner.row + threadIdx.x, LowWord(extent.cols));
}

/// The elements that each thread has of a thin tile, or of one that is summed.
template <class T>
constexpr int kShareOfTile = sizeof(T) <= 4 ? 16 : 64 / sizeof(T);

/// The part of a tile that lies in the matrix. Its whole sides are powers of two.
struct Tile {
  uint32 top, left, rows, cols;
  int log2_height, log2_width;

  __device__ Tile(Extent extent, uint32 first_row, uint32 first_col, int height_bits,
                  int width_bits)
      : top(first_row),
        left(first_col),
        rows(min(LowWord(extent.rows) - top, 1U << height_bits)),
        cols(min(LowWord(extent.cols) - left, 1U << width_bits)),
        log2_height(height_bits),
        log2_width(width_bits) {}

  /// Calls visit(k, row, col) for each of the thread's elements. Adjacent threads go down the
  /// columns, or else along the rows.
  template <int kShare, bool kGoesDown, class Visit>
  __device__ __forceinline__ void ForEach(const Visit& visit) const {
    const int bits = kGoesDown ? log2_height : log2_width;
    const uint32 thread = ThreadIndexAnew();
#pragma unroll
    for (int k = 0; k < kShare; ++k) {
      const uint32 index = thread + k * kBlockSize, run = index >> bits,
                   place = index & ((1U << bits) - 1);
      const uint32 row = kGoesDown ? place : run, col = kGoesDown ? run : place;
      if (row < rows && col < cols) visit(k, row, col);
    }
  }
};

/// One of 64 rows and kWidth columns. A thread's elements are then a constant distance apart, which
/// saves two instructions in five.
template <int kWidth>
struct FullTile : Tile {
  using Tile::Tile;

  template <int kShare, bool kGoesDown, class Visit>
  __device__ __forceinline__ void ForEach(const Visit& visit) const {
    constexpr uint32 kLength = kGoesDown ? kTileSide : kWidth, kRuns = kBlockSize / kLength;
    const uint32 thread = ThreadIndexAnew(), place = thread % kLength, first = thread / kLength;
    const int left = place < (kGoesDown ? rows : cols) ? (kGoesDown ? cols : rows) - first : 0;
#pragma unroll
    for (int k = 0; k < kShare; ++k) {
      const int64 run = int64{first} + k * kRuns;
      if (k * static_cast<int>(kRuns) < left)
        kGoesDown ? visit(k, int64{place}, run) : visit(k, run, int64{place});
    }
  }
};

/// A tile of a transposed operand in shared memory. It has kShareOfTile places for each thread.
template <class T>
class TurnedTile {
 public:
  static constexpr int kShare = kShareOfTile<T>;

  template <class AnyTile>
  __device__ __forceinline__ TurnedTile(const Transposed<T>& input, const AnyTile& tile)
      : pitch_(1 << tile.log2_height | 1) {
    __shared__ T values[kShare * kBlockSize * 3 / 2];
    values_ = values;
    T loaded[kShare];
    tile.template ForEach<kShare, true>([&](int k, auto row, auto col) {
      loaded[k] = input.source.At(tile.left + col, tile.top + row);
    });
    __syncthreads();  // The last tile may still be in use.
    tile.template ForEach<kShare, true>(
        [&](int k, uint32 row, uint32 col) { At(row, col) = loaded[k]; });
    __syncthreads();
  }

  __device__ __forceinline__ T& At(uint32 row, uint32 col) const {
    return values_[col * pitch_ + row];
  }

 private:
  T* values_;
  uint32 pitch_;
};

/// For a matrix that has few rows or few columns. Each tile spans that side.
template <class Functor, class Output, class T, class... More>
__global__ void __launch_bounds__(kBlockSize, 4)
    ThinTransposingKernel(Extent extent, int log2_height, int log2_width, Functor functor,
                          Output output, Transposed<T> input, More... more) {
  AwaitEarlierWork();
  constexpr int kShare = kShareOfTile<T>;
  const bool is_tall = extent.cols <= 1 << log2_width;
  const Tile tile(extent, is_tall ? blockIdx.x << log2_height : 0,
                  is_tall ? 0 : blockIdx.x << log2_width, log2_height, log2_width);
  Pack<typename Output::Value, 1> results[kShare] = {};
  tile.ForEach<kShare, false>([&](int k, uint32 row, uint32 col) {
    results[k] = output.template Load<1>({tile.top + row, tile.left + col});
  });
  const TurnedTile<T> turned(input, tile);
  tile.ForEach<kShare, false>([&](int k, uint32 row, uint32 col) {
    const Position p{tile.top + row, tile.left + col};
    functor(results[k].at[0], turned.At(row, col), more.template Load<1>(p).at[0]...);
    output.Store(p, results[k]);
  });
  const uint32 cols = LowWord(extent.cols);
  if (!is_tall || !NeedsCompleting(output, cols)) return;
  for (uint32 row = threadIdx.x; row < tile.rows; row += kBlockSize)
    CompleteRow(output, tile.top + row, cols);
}

template <class T>
constexpr int kMirrorSide = 256 / sizeof(T);

/// A block takes a tile of the lower triangle, and the one that mirrors it.
template <class Functor>
__global__ void __launch_bounds__(kBlockSize, 3) MirrorKernel(Functor functor) {
  AwaitEarlierWork();
  using T = typename decltype(functor.matrix)::Value;
  constexpr int kSide = kMirrorSide<T>, kLines = kBlockSize / kSide, kShare = kSide / kLines;
  __shared__ T tiles[2][kSide][kSide + 1];
  const auto down = static_cast<int64>((sqrt(8.0 * blockIdx.x + 1) - 1) / 2);
  const uint32 starts[2] = {LowWord(down * kSide),
                            LowWord((blockIdx.x - down * (down + 1) / 2) * kSide)};
  const uint32 side = LowWord(functor.side);
  const int col = threadIdx.x % kSide;
  // Calls visit(which tile, k, the row in it, the position) for each of the thread's elements.
  const auto for_each = [&](const auto& visit) {
    const int line = ThreadIndexAnew() / kSide;
#pragma unroll
    for (int tile = 0; tile < 2; ++tile) {
      const bool has_column =
          starts[1 - tile] + col < side && (tile == 0 || starts[0] != starts[1]);
      const int rows = has_column ? min(side - starts[tile], uint32{kSide}) : 0;
#pragma unroll
      for (int k = 0; k < kShare; ++k) {
        const int row = line + k * kLines;
        if (row < rows) visit(tile, k, row, Position{starts[tile] + row, starts[1 - tile] + col});
      }
    }
  };
  T own[2][kShare];
  for_each([&](int tile, int k, int, Position p) { own[tile][k] = *functor.matrix.Address(p); });
  for_each([&](int tile, int k, int row, Position) { tiles[tile][row][col] = own[tile][k]; });
  __syncthreads();
  const bool is_diagonal = starts[0] == starts[1];
  for_each([&](int tile, int, int row, Position p) {
    const bool is_below = tile == 0 && (!is_diagonal || row > col);
    *functor.matrix.Address(p) =
        functor.Mixed(is_below, tiles[tile][row][col], tiles[is_diagonal ? 0 : 1 - tile][col][row]);
  });
}

}  // namespace kaldi::internal::gpu
