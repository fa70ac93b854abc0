#include "matrix/algebra/reflections.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "matrix/host-math.h"
#include "matrix/views.h"

namespace kaldi::internal::algebra {

Reflection::Reflection(const VectorBase<double>& x) : v(x), head(x(0)) {
  const double first = head, rest = x.Range(1, x.Dim() - 1).Norm(2);
  if (rest < std::numeric_limits<double>::min()) return;
  head = -std::copysign(portable::Hypot(first, rest), first);
  weight = (head - first) / head;
  v.Scale(1 / (first - head));
  v(0) = 1;
}

void Reflection::ApplyToRows(const Span<double>& rows) const {
  if (weight == 0 || rows.Empty()) return;
  SubMatrix<double> ends(BlockOf(rows, 0, rows.rows, rows.cols - v.Dim(), v.Dim()));
  Vector<double> shares(rows.rows, kUndefined);
  shares.AddMatVec(weight, ends, kNoTrans, v, 0);
  ends.AddVecVec(-1, shares, v);
}

OrderedQr::OrderedQr(const Span<double>& columns, int32 count, Pivoting pivoting)
    : sources_(count) {
  std::iota(sources_.begin(), sources_.end(), 0);
  const SubMatrix<double> a(columns);
  for (int32 k = 0; k < std::min(count, columns.cols); ++k) {
    const auto end_of = [&](int32 column) { return a.Row(column).Range(k, columns.cols - k); };
    if (pivoting == kLongestFirst) {
      Vector<double> lengths(count - k, kUndefined);
      for (int32 c = k; c < count; ++c) lengths(c - k) = end_of(c).Norm(2);
      int32 further = 0;
      lengths.Max(&further);
      if (further > 0)
        std::swap_ranges(columns.Row(k), columns.Row(k) + columns.cols, columns.Row(k + further));
      std::swap(sources_[k], sources_[k + further]);
    }
    const Reflection& step = steps_.emplace_back(end_of(k));
    step.ApplyToRows(BlockOf(columns, k + 1, columns.rows - k - 1, 0, columns.cols));
    end_of(k).SetZero();
    columns.Row(k)[k] = step.head;
  }
}

void OrderedQr::Multiply(MatrixTransposeType trans, const Span<double>& columns) const {
  for (size_t i = 0; i < steps_.size(); ++i)
    steps_[trans == kTrans ? i : steps_.size() - 1 - i].ApplyToRows(columns);
}

}  // namespace kaldi::internal::algebra
