// Catching an index that is out of range. A list on the host is checked before the work. One on a
// GPU is checked by the kernel that uses it, which leaves a note for the next wait to find.
#pragma once

#include "base/host-device.h"
#include "base/integer-math.h"
#include "matrix/matrix-element.h"
#include "matrix/span.h"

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

  [[noreturn]] void Refuse(Int32Pair entry) const;
};

/// A kernel's note, in the host's memory.
struct IndexFault {
  IndexRule rule;
  uint64 entry;  ///< One word, since many threads may write at once.
  uint32 is_noted;
};

class IndexGuard {
 public:
  // These throw at once if the list is on the host. `matrix` is what it points into.
  IndexGuard(const char* call, IndexRule::Kind kind, Extent matrix, const Span<int32>& list);
  IndexGuard(const char* call, IndexRule::Kind kind, Extent matrix, const Span<Int32Pair>& list);

  CUMATRIX_HOST_DEVICE void Watch([[maybe_unused]] Int32Pair entry) const {
#ifdef __CUDA_ARCH__
    if (rule_.Allows(entry)) return;
    fault_->rule = rule_;
    fault_->entry = JoinWords(entry.first, entry.second);
    __threadfence_system();
    fault_->is_noted = 1;
    __threadfence_system();
#endif
  }
  CUMATRIX_HOST_DEVICE void Watch(int32 index) const { Watch(Int32Pair{index, index}); }

 private:
  IndexRule rule_;
  IndexFault* fault_ = nullptr;
};

}  // namespace kaldi::internal
