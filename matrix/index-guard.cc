#include "kernels/ops/index-guard.h"

#include <span>

#include "base/kaldi-error.h"
#include "matrix/device.h"

namespace kaldi::internal {

void IndexRule::Refuse(Int32Pair entry) const {
  const std::string first = std::to_string(entry.first), second = std::to_string(entry.second);
  const std::string what = kind == kRow       ? "row " + first
                           : kind == kColumn  ? "column " + first
                           : kind == kElement ? "element (" + first + ", " + second + ")"
                                              : std::string("the range of ") +
                                                    (kind == kRowRange ? "rows" : "columns") +
                                                    " [" + first + ", " + second + ")";
  CUMATRIX_THROW << call << ": the list has " << what << ", which is not in a " << rows << " x "
                 << cols << " matrix; only the index -1 stands for none";
}

template <class Entry>
GuardedList<Entry>::GuardedList(const char* call, IndexRule::Kind kind, Extent matrix,
                                const Span<Entry>& list)
    : entries_(list.data),
      count_(list.cols),
      rule_{call, kind, static_cast<int32>(matrix.rows), static_cast<int32>(matrix.cols)} {
  if (list.Empty()) return;
  if (list.device->IsGpu()) {
    fault_ = list.device->PlaceForIndexFault();
    return;
  }
  for (const Entry& entry : std::span(entries_, count_)) {
    if (!rule_.Allows(AsEntry(entry))) rule_.Refuse(AsEntry(entry));
  }
}

template class GuardedList<int32>;
template class GuardedList<Int32Pair>;

}  // namespace kaldi::internal
