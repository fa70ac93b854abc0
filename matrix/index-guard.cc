#include "matrix/ops/index-guard.h"

#include <span>

#include "base/kaldi-error.h"
#include "matrix/device.h"

namespace kaldi::internal {
namespace {

Int32Pair AsEntry(int32 index) { return {index, index}; }
Int32Pair AsEntry(Int32Pair pair) { return pair; }

template <class T>
IndexFault* CheckOrDefer(const IndexRule& rule, const Span<T>& list) {
  if (list.Empty()) return nullptr;
  if (list.device->IsGpu()) return list.device->PlaceForIndexFault();
  for (const T& entry : std::span(list.data, list.cols)) {
    if (!rule.Allows(AsEntry(entry))) rule.Refuse(AsEntry(entry));
  }
  return nullptr;
}

IndexRule RuleOf(const char* call, IndexRule::Kind kind, Extent matrix) {
  return {call, kind, static_cast<int32>(matrix.rows), static_cast<int32>(matrix.cols)};
}

}  // namespace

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

IndexGuard::IndexGuard(const char* call, IndexRule::Kind kind, Extent matrix,
                       const Span<int32>& list)
    : rule_(RuleOf(call, kind, matrix)), fault_(CheckOrDefer(rule_, list)) {}

IndexGuard::IndexGuard(const char* call, IndexRule::Kind kind, Extent matrix,
                       const Span<Int32Pair>& list)
    : rule_(RuleOf(call, kind, matrix)), fault_(CheckOrDefer(rule_, list)) {}

}  // namespace kaldi::internal
