// Sorting rows on the GPU. A very long row fills the card, and goes to CUB's radix sort. CUB's
// sorts of many rows give each at most one block, so the other shapes are merged.
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

#include "cudamatrix/gpu/map.cuh"
#include "kernels/cuda/merge-sort.cuh"
#include "matrix/sequences.h"

namespace kaldi::internal {
namespace gpu {
namespace {

constexpr const char* kCall = "a sort";
constexpr int32 kLongestToMerge = 1 << 21;

template <class Order, class Real>
void MergeSort(Order order, const Span<typename Order::Result>& y, const Span<Real>& x) {
  using Item = typename Order::Item;
  constexpr int kRun = kRunOf<Item>;
  const int64 runs = DivideRoundingUp(x.cols, kRun);
  const auto group =
      static_cast<int32>(DivideRoundingUp(runs, DivideRoundingUp(runs, kMostSortersOf<Item>)));
  const SortLayout layout{x.rows, x.cols, static_cast<int32>(DivideRoundingUp(runs, group)), group};
  const auto threads =
      static_cast<int>(RoundUp(std::max(1, kBlockSize / group) * group, kWarpSize));
  const BlockShape block(threads, (threads + 1) * kRun * sizeof(Item));
  for (const void* kernel :
       {AddressOf(SortPiecesKernel<Order, Real>), AddressOf(MergePiecesKernel<Order>)})
    Card::Current().AllowSharedBytes(kernel, (kMostSortersOf<Item> + 1) * kRun * sizeof(Item));
  const int64 blocks = DivideRoundingUp(x.rows, threads / group) * layout.pieces;

  Storage<Item> sorted(kCall, *x.device, layout.pieces > 1 ? x.rows : 0, x.cols);
  Storage<Item> merged(kCall, *x.device, layout.pieces > 2 ? x.rows : 0, x.cols);
  const auto output = [&](Item* items) {
    return SortOutput<Order>{order, {items, x.cols}, Out<typename Order::Result>(y)};
  };
  Launch(SortPiecesKernel<Order, Real>, blocks, block, layout, Locator(group * kRun),
         output(sorted.span.data), In<Real>(x));
  for (int32 width = 1; width < layout.pieces; width *= 2) {
    Launch(MergePiecesKernel<Order>, blocks, block, layout, width,
           output(2 * width < layout.pieces ? merged.span.data : nullptr), In<Item>(sorted.span));
    std::swap(sorted, merged);
  }
}

template <class Order>
struct ToKeys {
  Order order;
  template <class Real>
  __device__ void operator()(typename Order::Key& key, int32& col, Real x, Position p) const {
    key = Order::KeyOf(order.ItemOf(x, p.col));
    col = static_cast<int32>(p.col);
  }
};

template <class Order>
struct FromKeys {
  Order order;
  __device__ void operator()(typename Order::Result& y, typename Order::Key key) const {
    y = order.ResultOf(key);
  }
};

template <class Order, class Real>
void RadixSort(Order order, const Span<typename Order::Result>& y, const Span<Real>& x) {
  using Key = typename Order::Key;
  constexpr bool kGivesColumns = std::is_integral_v<typename Order::Result>;
  const Extent extent{1, x.cols};
  const Storage<Key> unsorted(kCall, *x.device, 1, x.cols), spare(kCall, *x.device, 1, x.cols);
  const Storage<int32> unsorted_cols(kCall, *x.device, kGivesColumns ? 1 : 0, x.cols);
  cub::DoubleBuffer<Key> keys(unsorted.span.data, spare.span.data);
  cub::DoubleBuffer<int32> cols;
  size_t bytes = 0;
  const auto sort = [&](void* room) {
    using Radix = cub::DeviceRadixSort;
    constexpr int kBits = 8 * sizeof(Key);
    if constexpr (kGivesColumns) {
      Check(Radix::SortPairs(room, bytes, keys, cols, x.cols, 0, kBits, CurrentStream()),
            "sorting");
    } else {
      Check(Radix::SortKeys(room, bytes, keys, x.cols, 0, kBits, CurrentStream()), "sorting");
    }
  };
  sort(nullptr);
  const Buffer room(kCall, *x.device, {1, static_cast<int64>(bytes)}, 1);
  for (int64 row = 0; row < x.rows; ++row) {
    if constexpr (kGivesColumns) cols = {y.Row(row), unsorted_cols.span.data};
    Gpu::Map(extent, ToKeys<Order>{order}, Out<Key>(keys.Current(), 0),
             OptionalOut<int32>(cols.Current(), 0), In<Real>(x.Row(row), 0), Coordinates{});
    sort(room.As<void>());
    if constexpr (kGivesColumns) {
      if (cols.selector == 0) continue;
      const size_t row_bytes = x.cols * sizeof(int32);
      x.device->Copy({y.Row(row), row_bytes, cols.Current(), row_bytes, row_bytes, 1});
    } else {
      Gpu::Map(extent, FromKeys<Order>{order}, Out<Real>(y.Row(row), 0),
               In<Key>(keys.Current(), 0));
    }
  }
}

}  // namespace
}  // namespace gpu

template <class Order, class Real>
void SortRows(Gpu /*backend*/, Order order, const Span<typename Order::Result>& y,
              const Span<Real>& x) {
  x.cols <= gpu::kLongestToMerge ? gpu::MergeSort(order, y, x) : gpu::RadixSort(order, y, x);
}

CUMATRIX_COMPILE_SORTS(Gpu, float)
CUMATRIX_COMPILE_SORTS(Gpu, double)

}  // namespace kaldi::internal
