// A stable merge sort of rows. A block sorts a piece of a long row, or several short rows, and
// later launches merge the pieces. kernels/ops/sorting.h has the orders.
#pragma once

#include "kernels/cuda/packs.cuh"

namespace kaldi::internal::gpu {

/// The items that a thread holds. The count is odd, which spreads the threads over the banks.
template <class Item>
constexpr int kRunOf = sizeof(Item) == 4 ? 17 : 11;
/// The most whose runs fit in the shared memory that every card can give a block.
template <class Item>
constexpr int kMostSortersOf = sizeof(Item) <= 8 ? 512 : 384;

/// Merging waits on shared memory, so it needs many threads more than it needs registers.
template <class Item>
constexpr int kSortsAtOnceOf = sizeof(Item) <= 8 ? 3 : 2;

/// Each row is cut into `pieces`, and each piece is the runs of `group` threads.
struct SortLayout {
  int32 rows, cols, pieces, group;
};

template <class Item>
__device__ __forceinline__ Item* SortTile() {
  extern __shared__ __align__(16) char sort_tile[];
  return reinterpret_cast<Item*>(sort_tile);
}

/// Two sorted lists. Of equal items, those of `a` go first.
template <class Order>
struct SortedPair {
  using Item = typename Order::Item;
  static constexpr int kRun = kRunOf<Item>;
  const Item *a, *b;
  int a_count, b_count;

  /// Whether a[i] is among the first `count` of the merged list.
  __device__ bool Includes(int count, int i) const {
    return Order::KeyOf(a[i]) <= Order::KeyOf(b[count - 1 - i]);
  }

  /// How many of the first `count` come from `a`.
  __device__ int Split(int count) const {
    int low = max(0, count - b_count), high = min(count, a_count);
    while (low < high) {
      const int middle = (low + high) >> 1;
      Includes(count, middle) ? low = middle + 1 : high = middle;
    }
    return low;
  }

  /// The same, by a whole warp, which waits for global memory a fifth as often.
  __device__ int SplitTogether(int count) const {
    int low = max(0, count - b_count), high = min(count, a_count);
    while (low < high) {
      const int step = (high - low + kWarpSize - 1) / kWarpSize;
      const int probe = low + threadIdx.x % kWarpSize * step;
      const int passed = __popc(__ballot_sync(~0U, probe < high && Includes(count, probe)));
      high = min(high, low + passed * step);
      low = passed == 0 ? low : low + (passed - 1) * step + 1;
    }
    return low;
  }

  /// A run of the merged list. Here `b` follows `a` in the tile, which has room for a run more.
  __device__ __forceinline__ void Take(int first, Item (&run)[kRun]) const {
    const int from_a = Split(first);
    const Item* const tile = SortTile<Item>();
    const int a_end = b - tile, b_end = a_end + b_count;
    int i = a - tile + from_a, j = a_end + first - from_a;
    Item next_a = tile[i], next_b = tile[j];
#pragma unroll
    for (Item& item : run) {
      const bool takes_b =
          (j < b_end) & ((i >= a_end) | (Order::KeyOf(next_b) < Order::KeyOf(next_a)));
      item = takes_b ? next_b : next_a;
      if (takes_b) next_b = tile[++j];
      if (!takes_b) next_a = tile[++i];
    }
  }
};

template <class Item, int kRun>
__device__ __forceinline__ void ShareRun(const Item (&run)[kRun]) {
  __syncthreads();
#pragma unroll
  for (int k = 0; k < kRun; ++k) SortTile<Item>()[threadIdx.x * kRun + k] = run[k];
  __syncthreads();
}

/// Where sorted items go: to `items` if that is not null, and else to the results.
template <class Order>
struct SortOutput {
  Order order;
  Out<typename Order::Item> items;
  Out<typename Order::Result> results;

  __device__ __forceinline__ void Put(Position p, typename Order::Item item) const {
    if (items.data != nullptr) {
      *items.Address(p) = item;
    } else {
      *results.Address(p) = order.ResultOf(item);
    }
  }
};

template <class Order, class Real>
__global__ void __launch_bounds__(kMostSortersOf<typename Order::Item>,
                                  kSortsAtOnceOf<typename Order::Item>)
    SortPiecesKernel(SortLayout layout, Locator locate_slot, SortOutput<Order> output, In<Real> x) {
  AwaitEarlierWork();
  using Item = typename Order::Item;
  constexpr int kRun = kRunOf<Item>;
  Item* const tile = SortTile<Item>();
  const int block_rows = blockDim.x / layout.group, length = layout.group * kRun;
  const int64 top = int64{blockIdx.x / layout.pieces} * block_rows;
  const int left = blockIdx.x % layout.pieces * length;
  const auto rows = static_cast<int>(min(int64{block_rows}, layout.rows - top));
  const auto exists = [&](Position p) { return p.row < rows && p.col < layout.cols - left; };
  constexpr int kInFlight = kRun / 2 + 1;
#pragma unroll 1
  for (int done = 0; done < kRun; done += kInFlight) {
    Real loaded[kInFlight];
    int cols[kInFlight];
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      const Position p = locate_slot.After({}, (done + k) * blockDim.x + threadIdx.x);
      cols[k] = left + LowWord(p.col);
      loaded[k] = exists(p) ? x.At(top + p.row, cols[k]) : portable::kNan<Real>;
    }
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      if (done + k < kRun)
        tile[(done + k) * blockDim.x + threadIdx.x] = output.order.ItemOf(loaded[k], cols[k]);
    }
  }
  __syncthreads();

  Item run[kRun];
#pragma unroll
  for (int k = 0; k < kRun; ++k) run[k] = tile[threadIdx.x * kRun + k];
#pragma unroll
  for (int round = 0; round < kRun; ++round) {
#pragma unroll
    for (int k = round % 2; k + 1 < kRun; k += 2) {
      const Item first = run[k], second = run[k + 1];
      const bool swaps = Order::KeyOf(second) < Order::KeyOf(first);
      run[k] = swaps ? second : first;
      run[k + 1] = swaps ? first : second;
    }
  }

  const int member = threadIdx.x % layout.group;
  for (int width = 1; width < layout.group; width *= 2) {
    ShareRun(run);
    if (threadIdx.x >= block_rows * layout.group) continue;
    const int place = member & (2 * width - 1);
    const int both = min(2 * width, layout.group - (member - place)), first = min(width, both);
    const Item* const a = tile + (threadIdx.x - place) * kRun;
    SortedPair<Order>{a, a + first * kRun, first * kRun, (both - first) * kRun}.Take(place * kRun,
                                                                                     run);
  }
  ShareRun(run);
#pragma unroll 1
  for (int slot = threadIdx.x; slot < rows * length; slot += blockDim.x) {
    const Position p = locate_slot.After({}, slot);
    if (exists(p)) output.Put({top + p.row, left + p.col}, tile[slot]);
  }
}

/// Merges neighbouring sorted lists of `width` pieces each. A block writes one piece.
template <class Order>
__global__ void __launch_bounds__(kMostSortersOf<typename Order::Item>,
                                  kSortsAtOnceOf<typename Order::Item>)
    MergePiecesKernel(SortLayout layout, int32 width, SortOutput<Order> output,
                      In<typename Order::Item> items) {
  AwaitEarlierWork();
  using Item = typename Order::Item;
  constexpr int kRun = kRunOf<Item>;
  Item* const tile = SortTile<Item>();
  __shared__ int splits[2];
  const int64 row = blockIdx.x / layout.pieces;
  const int piece = blockIdx.x % layout.pieces, length = layout.group * kRun;
  const int left = (piece & -(2 * width)) * length, skipped = piece * length - left;
  const int both = min(2 * width * length, layout.cols - left), first = min(width * length, both);
  const int count = min(length, both - skipped);
  const Item* const a = items.Address({row, left});
  if (const int warp = threadIdx.x / kWarpSize; warp < 2) {
    const int split =
        SortedPair<Order>{a, a + first, first, both - first}.SplitTogether(skipped + warp * count);
    if (threadIdx.x % kWarpSize == 0) splits[warp] = split;
  }
  __syncthreads();

  const int from_a = splits[1] - splits[0], b_offset = first + skipped - splits[1];
  Item run[kRun] = {};
#pragma unroll
  for (int k = 0, n = threadIdx.x; k < kRun; ++k, n += blockDim.x) {
    if (n < count) run[k] = a[n + (n < from_a ? splits[0] : b_offset)];
  }
#pragma unroll
  for (int k = 0; k < kRun; ++k) tile[k * blockDim.x + threadIdx.x] = run[k];
  __syncthreads();
  if (const int own = threadIdx.x * kRun; own < count)
    SortedPair<Order>{tile, tile + from_a, from_a, count - from_a}.Take(own, run);
  ShareRun(run);
#pragma unroll 1
  for (int n = threadIdx.x; n < count; n += blockDim.x)
    output.Put({row, left + skipped + n}, tile[n]);
}

}  // namespace kaldi::internal::gpu
