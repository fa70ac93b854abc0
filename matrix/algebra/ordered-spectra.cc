#include "matrix/algebra/ordered-spectra.h"

#include <algorithm>
#include <limits>

#include "matrix/algebra/reflections.h"
#include "matrix/host-math.h"
#include "matrix/views.h"

namespace kaldi::internal::algebra {
namespace {

constexpr double kRounding = std::numeric_limits<double>::epsilon();
/// Either iteration takes a few for each value.
constexpr int32 kMostPasses = 60;

struct Rotation {
  double cosine = 1, sine = 0;

  /// The one that takes (x, y) to (its length, 0).
  static Rotation Along(double x, double y) {
    const double largest = std::max(std::abs(x), std::abs(y));
    if (largest == 0) return {};
    const double across = x / largest, up = y / largest,
                 length = std::sqrt(across * across + up * up);
    return {across / length, up / length};
  }

  void Apply(double& x, double& y) const {
    const double turned = cosine * x + sine * y;
    y = cosine * y - sine * x;
    x = turned;
  }
  /// An empty matrix is left as it is.
  void ApplyToRows(const Span<double>& m, int32 p, int32 q) const {
    const Rotation own = *this;  // So that no store seems to change it.
    for (int32 c = 0; c < m.cols; ++c) own.Apply(m.Row(p)[c], m.Row(q)[c]);
  }
  void ApplyToCols(const Span<double>& m, int32 p, int32 q) const {
    for (int32 r = 0; r < m.rows; ++r) Apply(m.Row(r)[p], m.Row(r)[q]);
  }
};

/// A step of the QR method with Wilkinson's shift, on rows `first` to `last`.
void ChaseBulge(int32 first, int32 last, TridiagonalForm* form) {
  double *const on = form->diagonal.Data(), *const below = form->below_diagonal.Data();
  const double half_gap = (on[last - 1] - on[last]) / 2, link = below[last - 1];
  const double shift =
      on[last] -
      link * (link / (half_gap + std::copysign(portable::Hypot(half_gap, link), half_gap)));
  double bulge = below[first];
  for (int32 k = first; k < last; ++k) {
    const Rotation turn = Rotation::Along(k == first ? on[k] - shift : below[k - 1], bulge);
    if (k > first) turn.Apply(below[k - 1], bulge);
    double above = below[k];
    turn.Apply(on[k], below[k]);
    turn.Apply(above, on[k + 1]);
    turn.Apply(on[k], above);
    turn.Apply(below[k], on[k + 1]);
    bulge = 0;
    if (k + 1 < last) turn.Apply(bulge, below[k + 1]);
    turn.ApplyToRows(SpanOf(form->q), k, k + 1);
  }
}

/// Jacobi's step: W(p, q) and W(q, p) become 0. The rows of `left` turn as those of W do, and the
/// rows of `right` as its columns.
void ClearPair(int32 p, int32 q, const Span<double>& w, const Span<double>& left,
               const Span<double>& right) {
  double a = w.Row(p)[p], b = w.Row(p)[q], c = w.Row(q)[p], d = w.Row(q)[q];
  Rotation of_rows = Rotation::Along(a + d, c - b);  // It makes the pair symmetric.
  of_rows.Apply(a, c);
  of_rows.Apply(b, d);
  const double half_gap = (a - d) / 2;
  const Rotation of_cols =
      Rotation::Along(std::abs(half_gap) + portable::Hypot(half_gap, b), half_gap < 0 ? -b : b);
  Rotation{of_cols.cosine, -of_cols.sine}.Apply(of_rows.cosine, of_rows.sine);  // The angles add.
  of_rows.ApplyToRows(w, p, q);
  of_rows.ApplyToRows(left, p, q);
  of_cols.ApplyToCols(w, p, q);
  of_cols.ApplyToRows(right, p, q);
  w.Row(p)[q] = w.Row(q)[p] = 0;
}

/// False if W was diagonal already.
bool SweepPairs(const Span<double>& w, const Span<double>& left, const Span<double>& right) {
  const double negligible = kRounding * SubMatrix<double>(w).LargestAbsElem();
  bool has_turned = false;
  for (int32 p = 0; p < w.rows; ++p) {
    for (int32 q = p + 1; q < w.rows; ++q) {
      if (std::max(std::abs(w.Row(p)[q]), std::abs(w.Row(q)[p])) <= negligible) continue;
      ClearPair(p, q, w, left, right);
      has_turned = true;
    }
  }
  return has_turned;
}

}  // namespace

void TridiagonaliseInOrder(const MatrixBase<double>& a, bool with_q, TridiagonalForm* form) {
  const int32 side = a.NumRows();
  Matrix<double> rest(a);
  rest.CopyLowerToUpper();
  form->below_diagonal.Resize(side - 1);
  std::vector<Reflection> steps;
  for (int32 k = 1; k < side; ++k) {
    const Reflection& step = steps.emplace_back(rest.Row(k - 1).Range(k, side - k));
    form->below_diagonal(k - 1) = step.head;
    // H * B * H = B - v * w' - w * v'
    SubMatrix<double> block = rest.Range(k, side - k, k, side - k);
    Vector<double> w(side - k, kUndefined);
    w.AddMatVec(step.weight, block, kNoTrans, step.v, 0);
    w.AddVec(-step.weight / 2 * VecVec(w, step.v), step.v);
    block.AddVecVec(-1, step.v, w);
    block.AddVecVec(-1, w, step.v);
  }
  form->diagonal.Resize(side);
  form->diagonal.CopyDiagFromMat(rest);
  if (!with_q) return;
  form->q.Resize(side, side);
  form->q.SetUnit();
  for (int32 k = side - 1; k > 0; --k)
    steps[k - 1].ApplyToRows(SpanOf(form->q.RowRange(k, side - k)));
}

void DiagonaliseInOrder(const char* call, const MatrixBase<double>& a, bool with_vectors,
                        SymmetricSpectrum* spectrum) {
  Matrix<double> scaled(a);
  scaled.SetZeroAboveDiag();
  const double scale = ScaleOf(scaled);
  scaled.Scale(1 / scale);
  TridiagonalForm form;
  TridiagonaliseInOrder(scaled, with_vectors, &form);
  const auto is_linked = [&form](int32 k) {
    const double beside = std::abs(form.diagonal(k - 1)) + std::abs(form.diagonal(k));
    return std::abs(form.below_diagonal(k - 1)) > kRounding / 2 * (beside + kRounding);
  };
  int64 passes_left = int64{kMostPasses} * a.NumRows();
  for (int32 last = a.NumRows() - 1; last > 0; --last) {
    while (is_linked(last)) {
      if (--passes_left < 0) ThrowNotConverged(call);
      int32 first = last - 1;
      while (first > 0 && is_linked(first)) --first;
      ChaseBulge(first, last, &form);
    }
  }
  SortSvd<double>(&form.diagonal, nullptr, with_vectors ? &form.q : nullptr, false);
  spectrum->values = form.diagonal;
  spectrum->values.Scale(scale);
  spectrum->vectors = Matrix<double>(form.q, kTrans);
}

void DecomposeInOrder(const char* call, const MatrixBase<double>& a, const MatrixBase<double>& v,
                      bool with_u, bool with_vt, SingularSpectrum* spectrum) {
  const int32 count = a.NumCols();
  Matrix<double> columns(a, kTrans), ut;
  const OrderedQr qr(SpanOf(columns), count);
  Matrix<double> w(columns.ColRange(0, count));  // R'
  if (with_vt) spectrum->vt = Matrix<double>(v, kTrans);
  if (with_u) ut.Resize(count, a.NumRows());
  ut.SetUnit();
  const Span<double> within_r = with_u ? SpanOf(ut.ColRange(0, count)) : Span<double>{};
  for (int32 pass = 0; SweepPairs(SpanOf(w), SpanOf(spectrum->vt), within_r); ++pass) {
    if (pass == kMostPasses) ThrowNotConverged(call);
  }
  spectrum->values.Resize(count);
  for (int32 i = 0; i < count; ++i) {
    spectrum->values(i) = std::abs(w(i, i));
    if (with_u && w(i, i) < 0) ut.Row(i).Scale(-1);
  }
  qr.Multiply(kNoTrans, SpanOf(ut));
  spectrum->u = Matrix<double>(ut, kTrans);
  SortSvd(&spectrum->values, with_u ? &spectrum->u : nullptr, with_vt ? &spectrum->vt : nullptr);
}

}  // namespace kaldi::internal::algebra
