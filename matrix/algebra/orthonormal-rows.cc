#include "matrix/algebra/orthonormal-rows.h"

#include <algorithm>
#include <cmath>

#include "kernels/ops/reductions.h"
#include "matrix/random/fills.h"
#include "matrix/run.h"

namespace kaldi::internal::algebra {
namespace {

// The totals here are the patterns' own, and not the quicker ones of VecVec and AddMatVec. Their
// order makes the bits of a random rotation, which a swarm's checkpoint has a digest of.
double LengthOf(const VectorBase<double>& v) {
  const In<double> values(SpanOf(v));
  return std::sqrt(TotalOver<HostTraits>(SpanOf(v), op::Dot{}, values, values));
}

void SubtractProjection(const Span<double>& rows, const Span<double>& v) {
  Vector<double> weights(rows.rows);
  TotalOfEachRow<HostTraits>(rows, op::Dot{}, op::BlendTotal<double>{1, {SpanOf(weights), 0}},
                             In<double>(rows), In<double>(v));
  TotalOfEachColumn<HostTraits>(rows, op::Dot{}, op::BlendTotal<double>{-1, {v, 1}},
                                In<double>(rows), PerRow<double>(SpanOf(weights)));
}

// False if the vector is zero or not finite.
bool TryToNormalize(VectorBase<double>* v) {
  // Scaling by a power of two first keeps the squares in range.
  const double largest = std::max(v->Max(), -v->Min());
  if (!std::isnormal(largest)) return false;
  v->Scale(std::ldexp(1.0, -std::ilogb(largest)));
  const double length = LengthOf(*v);
  v->Scale(1 / length);
  return !std::isnan(length);
}

// A repeatable call may not depend on what the thread has drawn before.
void Redraw(int32 r, uint32 attempt, VectorBase<double>* row) {
  if (!CuRepeatable::IsOn()) return row->SetRandn();
  Generator own({JoinWords(r, attempt), RandEngine::kPhilox});
  FillNormal<HostTraits>(own, SpanOf(*row));
}

}  // namespace

void OrthonormalizeRow(int32 r, MatrixBase<double>* matrix) {
  constexpr double kRoundingNoise = 1e-14;
  SubVector<double> row = matrix->Row(r);
  const SubMatrix<double> earlier = matrix->RowRange(0, r);
  uint32 attempts = 0;
  // Rounding spoils a projection that removes most of the row, so that is done again.
  for (double kept = 0; kept < 0.5;) {
    while (!TryToNormalize(&row)) Redraw(r, attempts++, &row);
    if (r == 0) return;
    SubtractProjection(SpanOf(earlier), SpanOf(row));
    kept = LengthOf(row);
    row.Scale(kept < kRoundingNoise ? 0 : 1 / kept);
  }
}

}  // namespace kaldi::internal::algebra
