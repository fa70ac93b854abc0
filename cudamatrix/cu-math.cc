#include "cudamatrix/cu-math.h"

#include "cudamatrix/on-device.h"
#include "kernels/ops/row-wise.h"
#include "kernels/ops/rules.h"
#include "matrix/dense-members-inl.h"

namespace kaldi::cu {

using namespace internal;

namespace {

template <class Real, class Object>
void PushFromZero(const Object& x, Real epsilon, const Span<Real>& y) {
  if (!(epsilon > 0)) CUMATRIX_THROW << "EnsureNonzero: epsilon must be positive, not " << epsilon;
  MapFrom<CuTraits>("EnsureNonzero", y, op::EnsureNonzero<Real>{epsilon}, x);
}

// The output of NormalizePerRow, or its derivative.
template <class Real>
struct Normalized {
  Normalized(const char* call, const Span<Real>& x, const Span<Real>& y, Real rms, bool has_log_rms)
      : target{rms, static_cast<double>(x.cols)} {
    if (!(rms > 0)) CUMATRIX_THROW << call << ": target_rms must be positive, not " << rms;
    if (y.rows != x.rows || (x.rows > 0 && y.cols - x.cols != (has_log_rms ? 1 : 0))) {
      ThrowMisfit(call, x, y,
                  has_log_rms ? "the second needs one more column" : "they need the same shape");
    }
    values = BlockOf(y, 0, x.rows, 0, x.cols);
    log_rms = BlockOf(y, 0, y.rows, x.cols, y.cols - x.cols);
  }

  op::RmsTarget target;
  Span<Real> values, log_rms;
};

}  // namespace

template <class Real>
void RegularizeL1(CuMatrixBase<Real>* weight, CuMatrixBase<Real>* gradient,
                  NotDeduced<Real> penalty, NotDeduced<Real> learning_rate) {
  const Span<Real>&w = SpanOf(*weight), &g = SpanOf(*gradient);
  CheckSameShape("RegularizeL1", w, g);
  CheckSeparate("RegularizeL1", w, g);
  MapOver<CuTraits>(w, op::RegularizeL1<Real>{penalty, learning_rate}, InOut<Real>(w),
                    InOut<Real>(g));
}

template <class Real>
void Randomize(const CuMatrixBase<Real>& x, const CuArrayBase<int32>& indexes,
               CuMatrixBase<Real>* y) {
  if (indexes.Dim() > y->NumRows())
    ThrowMisfit("Randomize", SpanOf(*y), SpanOf(indexes), "there are more indexes than rows");
  if (x.NumCols() != y->NumCols())
    ThrowMisfit("Randomize", SpanOf(x), SpanOf(*y), "their rows differ in length");
  y->RowRange(0, indexes.Dim()).CopyRows(x, indexes);
}

template <class Real>
void Splice(const CuMatrixBase<Real>& x, const CuArrayBase<int32>& offsets, CuMatrixBase<Real>* y) {
  const Span<Real>& out = SpanOf(*y);
  if (out.rows != x.NumRows() || out.cols != int64{x.NumCols()} * offsets.Dim()) {
    CUMATRIX_THROW << "Splice: " << offsets.Dim() << " offsets into " << Layout(SpanOf(x))
                   << " do not give " << Layout(out);
  }
  CheckSeparate("Splice", out, SpanOf(x));
  CheckSeparate("Splice", out, SpanOf(offsets));
  MapOver<CuTraits>(out, op::Copy{}, Out<Real>(out),
                    Fetched(rule::Spliced<Real>{Bounded(SpanOf(x)), offsets.Data()}));
}

template <class Real>
void EnsureNonzero(const CuMatrixBase<Real>& x, NotDeduced<Real> epsilon, CuMatrixBase<Real>* y) {
  PushFromZero(x, epsilon, SpanOf(*y));
}

template <class Real>
void EnsureNonzero(const CuVectorBase<Real>& x, NotDeduced<Real> epsilon, CuVectorBase<Real>* y) {
  PushFromZero(x, epsilon, SpanOf(*y));
}

template <class Real>
void NormalizePerRow(const CuMatrixBase<Real>& x, NotDeduced<Real> target_rms, bool add_log_stddev,
                     CuMatrixBase<Real>* y) {
  constexpr const char* kCall = "NormalizePerRow";
  const Normalized<Real> out(kCall, SpanOf(x), SpanOf(*y), target_rms, add_log_stddev);
  CheckElementwise(kCall, out.values, SpanOf(x));
  CheckSeparate(kCall, out.log_rms, SpanOf(x));
  ForEachRowOf<CuTraits>(out.values, op::Normalize<Real>{out.target, In<Real>(out.log_rms)},
                         Out<Real>(out.values), In<Real>(SpanOf(x)));
}

template <class Real>
void DiffNormalizePerRow(const CuMatrixBase<Real>& x, const CuMatrixBase<Real>& y_diff,
                         NotDeduced<Real> target_rms, bool add_log_stddev,
                         CuMatrixBase<Real>* x_diff) {
  constexpr const char* kCall = "DiffNormalizePerRow";
  const Normalized<Real> diff(kCall, SpanOf(x), SpanOf(y_diff), target_rms, add_log_stddev);
  const Span<Real>& out = SpanOf(*x_diff);
  CheckElementwise(kCall, out, SpanOf(x));
  CheckElementwise(kCall, out, diff.values);
  CheckSeparate(kCall, out, diff.log_rms);
  ForEachRowOf<CuTraits>(out, op::DiffNormalize<Real>{diff.target, In<Real>(diff.log_rms)},
                         Blended<Real>(out, AreSameElements(out, diff.values) ? 0 : 1),
                         In<Real>(SpanOf(x)), In<Real>(diff.values));
}

#define CUMATRIX_INSTANTIATE(Real)                                                                 \
  template void RegularizeL1(CuMatrixBase<Real>*, CuMatrixBase<Real>*, Real, Real);                \
  template void Randomize(const CuMatrixBase<Real>&, const CuArrayBase<int32>&,                    \
                          CuMatrixBase<Real>*);                                                    \
  template void Splice(const CuMatrixBase<Real>&, const CuArrayBase<int32>&, CuMatrixBase<Real>*); \
  template void EnsureNonzero(const CuMatrixBase<Real>&, Real, CuMatrixBase<Real>*);               \
  template void EnsureNonzero(const CuVectorBase<Real>&, Real, CuVectorBase<Real>*);               \
  template void NormalizePerRow(const CuMatrixBase<Real>&, Real, bool, CuMatrixBase<Real>*);       \
  template void DiffNormalizePerRow(const CuMatrixBase<Real>&, const CuMatrixBase<Real>&, Real,    \
                                    bool, CuMatrixBase<Real>*);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi::cu
