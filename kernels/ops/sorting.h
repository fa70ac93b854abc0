// What both devices sort in place of numbers: items with unsigned keys that rise in the wanted
// order.
#pragma once

#include "base/host-device.h"
#include "base/portable-math.h"

namespace kaldi::internal::op {

/// Gives the values of a row in order. NaN comes last, whichever way the others go.
template <class Real>
struct ByValue {
  using Key = std::conditional_t<portable::kIsFloat<Real>, uint32, uint64>;
  using Item = Key;
  using Result = Real;
  static constexpr Key kLastKey = ~Key{0}, kSign = ~(kLastKey >> 1);

  bool descending;

  CUMATRIX_HOST_DEVICE Item ItemOf(Real x, int64 /*col*/) const {
    const auto bits = portable::BitCast<Key>(x);
    const Key rising = (bits & kSign) != 0 ? ~bits : bits | kSign;
    return x != x ? kLastKey : descending ? ~rising : rising;
  }
  CUMATRIX_HOST_DEVICE static Key KeyOf(Item item) { return item; }
  CUMATRIX_HOST_DEVICE Real ResultOf(Item item) const {
    const Key rising = descending && item != kLastKey ? ~item : item;
    return portable::BitCast<Real>((rising & kSign) != 0 ? rising ^ kSign : ~rising);
  }
};

/// Gives the columns of those values. Zeros of either sign are equal.
template <class Real>
struct ByColumn {
  using Key = typename ByValue<Real>::Key;
  /// The key is kept as words, or a double's would bring four bytes of padding.
  struct alignas(sizeof(Key) == 4 ? 8 : 4) Item {
    struct Words {
      uint32 at[sizeof(Key) / 4];
    } key;
    int32 col;
  };
  using Result = int32;

  bool descending;

  CUMATRIX_HOST_DEVICE Item ItemOf(Real x, int64 col) const {
    const Key key = ByValue<Real>{descending}.ItemOf(x == 0 ? 0 : x, col);
    return {portable::BitCast<typename Item::Words>(key), static_cast<int32>(col)};
  }
  CUMATRIX_HOST_DEVICE static Key KeyOf(Item item) { return portable::BitCast<Key>(item.key); }
  CUMATRIX_HOST_DEVICE static int32 ResultOf(Item item) { return item.col; }
};

}  // namespace kaldi::internal::op
