#include "matrix/srfft.h"

#include "matrix/fft/plan.h"

namespace kaldi {
namespace {

void CheckFftPointers(const char* name, const void* first, const void* second) {
  if (first == nullptr || second == nullptr) CUMATRIX_THROW << name << ": a pointer is null";
}

}  // namespace

template <class Real>
SplitRadixComplexFft<Real>::SplitRadixComplexFft(Integer n) {
  if (n <= 0) CUMATRIX_THROW << "SplitRadixComplexFft: the length must be positive, not " << n;
  plan_ = std::make_shared<internal::fft::Plan<Real>>(n, /*is_real=*/false);
}

template <class Real>
void SplitRadixComplexFft<Real>::Compute(Real* re, Real* im, bool forward) const {
  CheckFftPointers("SplitRadixComplexFft", re, im);
  std::vector<Real> scratch;
  plan_->Transform({re, im}, forward, &scratch);
}

template <class Real>
void SplitRadixComplexFft<Real>::Compute(Real* x, bool forward,
                                         std::vector<Real>* temp_buffer) const {
  CheckFftPointers("SplitRadixComplexFft", x, temp_buffer);
  plan_->Transform(x, forward, temp_buffer);
}

template <class Real>
SplitRadixRealFft<Real>::SplitRadixRealFft(MatrixIndexT n) {
  if (n <= 0 || n % 2 != 0) {
    CUMATRIX_THROW << "SplitRadixRealFft: the length must be positive and even, not " << n;
  }
  plan_ = std::make_shared<internal::fft::Plan<Real>>(n / 2, /*is_real=*/true);
}

template <class Real>
void SplitRadixRealFft<Real>::Compute(Real* x, bool forward, std::vector<Real>* temp_buffer) const {
  CheckFftPointers("SplitRadixRealFft", x, temp_buffer);
  plan_->Transform(x, forward, temp_buffer);
}

template class SplitRadixComplexFft<float>;
template class SplitRadixComplexFft<double>;
template class SplitRadixRealFft<float>;
template class SplitRadixRealFft<double>;

}  // namespace kaldi
