#include "matrix/algebra/orthonormal-rows.h"

#include <algorithm>
#include <cmath>

#include "matrix/random/fills.h"

namespace kaldi::internal::algebra {
namespace {

// False if the vector is zero or not finite.
bool TryToNormalize(VectorBase<double>* v) {
  // Scaling by a power of two first keeps the squares in range.
  const double largest = std::max(v->Max(), -v->Min());
  if (!std::isnormal(largest)) return false;
  v->Scale(std::ldexp(1.0, -std::ilogb(largest)));
  const double length = std::sqrt(VecVec(*v, *v));
  v->Scale(1 / length);
  return !std::isnan(length);
}

// A repeatable call may not depend on what the thread has drawn before.
void Redraw(int32 r, uint32 attempt, VectorBase<double>* row) {
  if (!CuRepeatable::IsOn()) return row->SetRandn();
  Generator own({JoinWords(r, attempt), RandEngine::kPhilox});
  FillNormal<HostFamily>(own, SpanOf(*row));
}

}  // namespace

void OrthonormalizeRow(int32 r, MatrixBase<double>* matrix) {
  constexpr double kRoundingNoise = 1e-14;
  SubVector<double> row = matrix->Row(r);
  const SubMatrix<double> earlier = matrix->RowRange(0, r);
  Vector<double> weights(r);
  uint32 attempts = 0;
  // Rounding spoils a projection that removes most of the row, so that is done again.
  for (double kept = 0; kept < 0.5;) {
    while (!TryToNormalize(&row)) Redraw(r, attempts++, &row);
    if (r == 0) return;
    weights.AddMatVec(1, earlier, kNoTrans, row, 0);
    row.AddMatVec(-1, earlier, kTrans, weights, 1);
    kept = std::sqrt(VecVec(row, row));
    row.Scale(kept < kRoundingNoise ? 0 : 1 / kept);
  }
}

}  // namespace kaldi::internal::algebra
