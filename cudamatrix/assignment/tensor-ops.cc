#include "cudamatrix/assignment/tensor-ops.h"

#include "cudamatrix/assignment/steps.h"

namespace kaldi {
namespace internal::assign {
namespace {

/// A caller's tensor, and the checks of what goes with it.
template <class Real>
class CheckedTensor {
 public:
  CheckedTensor(const char* call, const CuMatrixBase<Real>& tensor)
      : call_(call), span_(WithOwnRows(SpanOf(tensor))) {
    if (span_.Empty() || span_.rows % (int64{span_.cols} * span_.cols) != 0) {
      CUMATRIX_THROW
          << call << ": " << Layout(span_)
          << " is not a stack of N x N x N slices, which has N columns and N^2 rows for each";
    }
  }

  CubeSteps<Real> Steps() const {
    return {span_.device, span_.rows / span_.cols / span_.cols, span_.cols, Cubes<Real>::Of(span_)};
  }

  /// One for each slice, and `extra` more.
  Stack<Real> Matrices(const CuMatrixBase<Real>& matrices, int32 extra = 0) const {
    const Span<Real>& span = WithOwnRows(SpanOf(matrices));
    if (span.cols != span_.cols || span.rows != span_.rows / span_.cols + extra * span_.cols) {
      ThrowMisfit(call_, span_, span,
                  extra == 0 ? "each slice needs one N x N matrix"
                             : "there must be one more N x N matrix than there are slices");
    }
    CheckSeparate(call_, span_, span);
    return Stack<Real>::Of(span, span.cols);
  }

  Cubes<Real> Addend(const TensorAddend<Real>& addend, const Layout& results) const {
    if (addend.matrices == nullptr) return {};
    const Stack<Real> matrices = Matrices(*addend.matrices);
    CheckSeparate(call_, results, SpanOf(*addend.matrices));
    return Cubes<Real>::Repeating(matrices, static_cast<int>(addend.repeated_along));
  }

  void SoftMin(TensorAxis axis, Real temperature, const TensorAddend<Real>& addend,
               const CuMatrixBase<Real>& minima) const {
    if (!(temperature >= 0 && temperature < kInfinity<Real>))
      CUMATRIX_THROW << call_ << ": the temperature must be finite and 0 or more, not "
                     << temperature;
    const Stack<Real> results = Matrices(minima);
    Steps().SoftMin(static_cast<int>(axis), temperature, Addend(addend, SpanOf(minima)), results);
  }

 private:
  const char* call_;
  Span<Real> span_;
};

}  // namespace
}  // namespace internal::assign

using internal::assign::CheckedTensor;

template <class Real>
void TensorMin(const CuMatrixBase<Real>& tensor, TensorAxis axis, CuMatrixBase<Real>* minima,
               const TensorAddend<Real>& addend) {
  CheckedTensor("TensorMin", tensor).SoftMin(axis, 0, addend, *minima);
}

template <class Real>
void TensorArgMin(const CuMatrixBase<Real>& tensor, TensorAxis axis, CuArray<int32>* indexes,
                  const TensorAddend<Real>& addend) {
  const CheckedTensor checked("TensorArgMin", tensor);
  const int32 side = tensor.NumCols();
  indexes->Resize(tensor.NumRows(), kUndefined);
  internal::CheckSameDevice("TensorArgMin", SpanOf(tensor), SpanOf(*indexes));
  checked.Steps().ArgMin(static_cast<int>(axis), checked.Addend(addend, SpanOf(*indexes)),
                         {indexes->Data(), int64{side} * side, side});
}

template <class Real>
void TensorSoftMin(const CuMatrixBase<Real>& tensor, TensorAxis axis,
                   internal::NotDeduced<Real> temperature, CuMatrixBase<Real>* minima,
                   const TensorAddend<Real>& addend) {
  CheckedTensor("TensorSoftMin", tensor).SoftMin(axis, temperature, addend, *minima);
}

template <class Real>
void TensorAdd(const CuMatrixBase<Real>& matrices, TensorAxis axis, CuMatrixBase<Real>* tensor) {
  const CheckedTensor checked("TensorAdd", *tensor);
  checked.Steps().Shift(static_cast<int>(axis), 1, checked.Matrices(matrices));
}

template <class Real>
void TensorSubtract(const CuMatrixBase<Real>& matrices, TensorAxis axis,
                    CuMatrixBase<Real>* tensor) {
  const CheckedTensor checked("TensorSubtract", *tensor);
  checked.Steps().Shift(static_cast<int>(axis), -1, checked.Matrices(matrices));
}

template <class Real>
void TransferCosts(const CuMatrixBase<Real>& slacks, CuMatrixBase<Real>* triplets) {
  const CheckedTensor checked("TransferCosts", *triplets);
  checked.Steps().Transfer(checked.Matrices(slacks, 1), checked.Steps().slices + 1);
}

template <class Real>
void UpdateMultipliers(CuMatrixBase<Real>* triplets) {
  const CheckedTensor checked("UpdateMultipliers", *triplets);
  for (const int32 parity : {0, 1}) checked.Steps().UpdateMultipliers(parity);
}

template <class Real>
void ReduceCosts(CuMatrixBase<Real>* triplets, CuMatrixBase<Real>* slacks) {
  const CheckedTensor checked("ReduceCosts", *triplets);
  checked.Steps().Reduce(checked.Matrices(*slacks, 1), checked.Steps().slices + 1);
}

#define CUMATRIX_COMPILE_TENSOR_OPS(Real)                                                       \
  template void TensorMin(const CuMatrixBase<Real>&, TensorAxis, CuMatrixBase<Real>*,           \
                          const TensorAddend<Real>&);                                           \
  template void TensorArgMin(const CuMatrixBase<Real>&, TensorAxis, CuArray<int32>*,            \
                             const TensorAddend<Real>&);                                        \
  template void TensorSoftMin(const CuMatrixBase<Real>&, TensorAxis, Real, CuMatrixBase<Real>*, \
                              const TensorAddend<Real>&);                                       \
  template void TensorAdd(const CuMatrixBase<Real>&, TensorAxis, CuMatrixBase<Real>*);          \
  template void TensorSubtract(const CuMatrixBase<Real>&, TensorAxis, CuMatrixBase<Real>*);     \
  template void TransferCosts(const CuMatrixBase<Real>&, CuMatrixBase<Real>*);                  \
  template void UpdateMultipliers(CuMatrixBase<Real>*);                                         \
  template void ReduceCosts(CuMatrixBase<Real>*, CuMatrixBase<Real>*);
CUMATRIX_COMPILE_TENSOR_OPS(float)
CUMATRIX_COMPILE_TENSOR_OPS(double)

}  // namespace kaldi
