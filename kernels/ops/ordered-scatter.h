// A scatter with one writer for each element, for repeatable calls. The target rows are sorted by
// their addresses. The rows that cover an element are then neighbours, and the first serves them
// all.
#pragma once

#include "base/portable-math.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal {
namespace rule {

/// Where target row r starts, counted in elements, which a double holds exactly. It is infinite if
/// there is no such row. As a Rule it has that rule's indexes checked.
template <class Rule>
struct StartOfRow : Rule {
  CUMATRIX_HOST_DEVICE double operator()(Position p) const {
    const auto* const start = Rule::operator()({p.row, 0});
    const std::uintptr_t elements = reinterpret_cast<std::uintptr_t>(start) / sizeof *start;
    return start == nullptr ? portable::kInfinity<double> : static_cast<double>(elements);
  }
};

}  // namespace rule

namespace op {

/// y += alpha * x, with the two roundings of AddedAt.
template <class Real>
struct AddRounded {
  Real alpha;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const {
    y += portable::Fma(alpha, x, Real{0});
  }
};

/// update(target, source) for each source in turn. Row r of the positions is source row order[r].
template <class Real, class Rule, class Update>
struct ScatterInOrder {
  static constexpr bool kHasLongLoop = true;
  Update update;
  Rule rule;
  In<Real> sources;
  Extent shape;
  const double* starts;
  const int32* order;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    Real* const target = rule({order[p.row], p.col});
    if (target == nullptr) return;
    const double place = starts[order[p.row]] + static_cast<double>(p.col);
    if (p.row > 0 && starts[order[p.row - 1]] + static_cast<double>(shape.cols) > place) return;
    Real value = *target;
    for (int64 next = p.row; next < shape.rows; ++next) {
      const int32 row = order[next];
      if (starts[row] > place) break;
      update(value, sources.At(row, static_cast<int64>(place - starts[row])));
    }
    *target = value;
  }
};

}  // namespace op
}  // namespace kaldi::internal
