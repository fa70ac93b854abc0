// Catching an index that is out of range. A list on the host is checked before the work. One on a
// GPU is checked by the kernel that uses it, which leaves a note for the next wait to find.
#pragma once

#include "base/host-device.h"
#include "base/integer-math.h"
#include "kernels/matrix-element.h"
#include "kernels/span.h"

namespace kaldi::internal {

/// What the entries of a list may be. In each, -1 stands for nothing.
struct IndexRule {
  enum Kind : int32 { kRow, kColumn, kRowRange, kColumnRange, kElement };

  const char* call;
  Kind kind;
  int32 rows, cols;

  /// A single index is both members of `entry`.
  CUMATRIX_HOST_DEVICE bool Allows(Int32Pair entry) const {
    const auto [first, second] = entry;
    if (kind == kRowRange || kind == kColumnRange) {
      return (first == -1 && second == -1) ||
             (first >= 0 && first <= second && second <= (kind == kRowRange ? rows : cols));
    }
    return first >= -1 && second >= -1 && (kind == kColumn || first < rows) &&
           (kind == kRow || second < cols);
  }

  /// The host defines it, and the constructor of GuardedList, in matrix/index-guard.cc.
  [[noreturn]] void Refuse(Int32Pair entry) const;
};

/// A kernel's note, in the host's memory.
struct IndexFault {
  IndexRule rule;
  uint64 entry;  ///< One word, since many threads may write at once.
  uint32 is_noted;
};

CUMATRIX_HOST_DEVICE Int32Pair AsEntry(int32 index) { return {index, index}; }
CUMATRIX_HOST_DEVICE Int32Pair AsEntry(Int32Pair pair) { return pair; }

/// Indexes or pairs that point into `matrix`.
template <class Entry>
class GuardedList {
 public:
  /// Throws at once if the list is on the host and has a bad entry.
  GuardedList(const char* call, IndexRule::Kind kind, Extent matrix, const Span<Entry>& list);

  CUMATRIX_HOST_DEVICE Entry operator[](int64 place) const { return entries_[place]; }

  /// One thread's share of a kernel's check.
  CUMATRIX_HOST_DEVICE void Check([[maybe_unused]] int64 thread,
                                  [[maybe_unused]] int64 threads) const {
#ifdef __CUDA_ARCH__
#pragma unroll 1
    for (int64 place = thread; place < count_; place += threads) {
      const Int32Pair entry = AsEntry(entries_[place]);
      if (rule_.Allows(entry)) continue;
      fault_->rule = rule_;
      fault_->entry = JoinWords(entry.first, entry.second);
      __threadfence_system();
      fault_->is_noted = 1;
      __threadfence_system();
      return;
    }
#endif
  }

 private:
  const Entry* entries_;
  int32 count_;
  IndexRule rule_;
  IndexFault* fault_ = nullptr;
};

}  // namespace kaldi::internal
