#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "matrix/cpu/tasks.h"
#include "matrix/device.h"
#include "matrix/patterns.h"
#include "matrix/sequences.h"

namespace kaldi::internal {
namespace {

/// A radix sort from the highest bits down, whose parts soon fit the cache.
template <class Order>
class RowSorter {
  using Item = typename Order::Item;
  using Key = typename Order::Key;

 public:
  RowSorter(Order order, int32 cols) : order_(order), room_("a sort", CpuDevice(), 2, cols) {}

  template <class Real>
  void Sort(const Real* x, typename Order::Result* y) {
    Item* const items = room_.span.data;
    for (int32 col = 0, cols = room_.span.cols; col < cols; ++col)
      items[col] = order_.ItemOf(x[col], col);
    pending_.push_back({0, room_.span.cols, 0});
    while (!pending_.empty()) {
      const Part part = pending_.back();
      pending_.pop_back();
      const std::span<const Item> from(room_.span.Row(part.side) + part.first, part.count);
      if (part.count <= kMostToRank) {
        Rank(from, y + part.first);
      } else if (!Split(from, part)) {
        std::ranges::transform(from, y + part.first,
                               [this](Item item) { return order_.ResultOf(item); });
      }
    }
  }

 private:
  static constexpr int32 kMostToRank = 32, kMostDigitBits = 11;

  /// Items that belong together, in one of the two rows of the room.
  struct Part {
    int32 first, count, side;
  };

  /// Each item's place is the number of items that go before it.
  void Rank(std::span<const Item> items, typename Order::Result* y) const {
    std::array<Key, kMostToRank> keys;
    std::ranges::transform(items, keys.begin(), [](Item item) { return Order::KeyOf(item); });
    for (size_t i = 0; i < items.size(); ++i) {
      Key place = 0;
      for (size_t j = 0; j < i; ++j) place += keys[j] <= keys[i];
      for (size_t j = i; j < items.size(); ++j) place += keys[j] < keys[i];
      y[place] = order_.ResultOf(items[i]);
    }
  }

  /// By the highest bits that differ. False if none does.
  bool Split(std::span<const Item> items, Part part) {
    Key differing = 0;
    for (const Item item : items) differing |= Order::KeyOf(item) ^ Order::KeyOf(items[0]);
    if (differing == 0) return false;
    const int bits = std::min<int>(kMostDigitBits, std::bit_width(items.size()) - 2);
    const int shift = std::max<int>(0, static_cast<int>(std::bit_width(differing)) - bits);
    const auto digit = [=](Item item) { return (Order::KeyOf(item) >> shift) & ((1 << bits) - 1); };
    std::array<int32, 1 << kMostDigitBits> places;
    std::fill_n(places.begin(), 1 << bits, 0);
    for (const Item item : items) ++places[digit(item)];
    for (int32 d = 0, first = part.first; d < 1 << bits; ++d) {
      const int32 count = std::exchange(places[d], first);
      if (count > 0) pending_.push_back({first, count, 1 - part.side});
      first += count;
    }
    Item* const to = room_.span.Row(1 - part.side);
    for (const Item item : items) to[places[digit(item)]++] = item;
    return true;
  }

  Order order_;
  Storage<Item> room_;
  std::vector<Part> pending_;
};

}  // namespace

template <class Order, class Real>
void SortRows(Cpu /*backend*/, Order order, const Span<typename Order::Result>& y,
              const Span<Real>& x) {
  const auto sort_rows = [&](int64 begin, int64 end) {
    RowSorter<Order> sorter(order, x.cols);
    for (int64 row = begin; row < end; ++row) sorter.Sort(x.Row(row), y.Row(row));
  };
  constexpr int64 kCostOfElement = 8;  // Beside that of an elementwise call.
  cpu::ForEachChunk(x.rows, sort_rows, kCostOfElement * x.cols);
}

CUMATRIX_COMPILE_SORTS(Cpu, float)
CUMATRIX_COMPILE_SORTS(Cpu, double)

}  // namespace kaldi::internal
