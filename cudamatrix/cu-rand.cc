#include "cudamatrix/cu-rand-class.h"

#include <cmath>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "cudamatrix/on-device.h"
#include "matrix/dense-members-inl.h"
#include "matrix/random/fills.h"

namespace kaldi {

using internal::CuTraits;
using internal::Generator;
using internal::In;
using internal::InOut;
using internal::OptionalOut;
using internal::Out;
namespace op = internal::op;

uint64 ChildSeed(uint64 seed, uint64 index) {
  return internal::SplitMix(internal::SplitMix(seed, 1), index);  // Word 0 keys the seed's streams.
}

template <class Real>
CuRand<Real>::CuRand() = default;

template <class Real>
CuRand<Real>::CuRand(Generator& borrowed) : borrowed_(&borrowed) {}

template <class Real>
CuRand<Real>::CuRand(uint64 seed, RandEngine engine) : CuRand(RandOptions{seed, engine}) {}

template <class Real>
CuRand<Real>::CuRand(const RandOptions& options)
    : has_own_(true), own_(std::make_unique<Generator>(options)) {}

template <class Real>
CuRand<Real>::CuRand(const CuRand& other)
    : borrowed_(other.borrowed_),
      has_own_(other.has_own_),
      own_(other.own_ ? std::make_unique<Generator>(*other.own_) : nullptr) {}

template <class Real>
CuRand<Real>::CuRand(CuRand&& other) noexcept = default;

template <class Real>
CuRand<Real>& CuRand<Real>::operator=(CuRand other) noexcept {
  borrowed_ = other.borrowed_;
  has_own_ = other.has_own_;
  own_.swap(other.own_);
  return *this;
}

template <class Real>
CuRand<Real>::~CuRand() = default;

template <class Real>
Generator& CuRand<Real>::Source(bool about_to_seed) const {
  if (borrowed_ != nullptr) return *borrowed_;
  if (!has_own_) return Generator::OfThisThread(about_to_seed);
  if (!own_) own_ = std::make_unique<Generator>(RandOptions());
  return *own_;
}

template <class Real>
void CuRand<Real>::Seed(uint64 seed) {
  Source(true).RestartFrom(seed);
}

template <class Real>
void CuRand<Real>::Seed(const RandOptions& options) {
  Source(true).Restart(options);
}

template <class Real>
void CuRand<Real>::SeedGpu() {
  Source(true).RestartFrom(Rand());
}

template <class Real>
RandOptions CuRand<Real>::Options() const {
  return Source().Options();
}

template <class Real>
void CuRand<Real>::SetFirstElement(int64 index) {
  Source().SetFirstElement(index);
}

template <class Real>
void CuRand<Real>::Write(std::ostream& os, bool binary) const {
  Source().Write(os, binary);
}

template <class Real>
void CuRand<Real>::Read(std::istream& is, bool binary) {
  Source(true).Read(is, binary);
}

template <class Real>
size_t CuRand<Real>::StateBytes() const {
  return Source().StateBytes();
}

template <class Real>
void CuRand<Real>::Uniform(const Span& target) {
  internal::FillUniform<CuTraits>(Source(), target);
}

template <class Real>
void CuRand<Real>::Uniform(const Span& target, Real low, Real high) {
  const op::DrawStretchedUniform<Real> stretch{low, high - low, std::nextafter(low, high),
                                               std::nextafter(high, low)};
  if (!std::isfinite(stretch.width) || low >= high || stretch.first >= high) {
    CUMATRIX_THROW << "RandUniform: low (" << internal::NumberText(low) << ") must be below high ("
                   << internal::NumberText(high)
                   << "), with a number between them and a finite difference";
  }
  if (low == 0 && high == 1) return Uniform(target);
  internal::Draw<CuTraits>(Source(), target, stretch, Out<Real>(target));
}

template <class Real>
void CuRand<Real>::Gaussian(const Span& target) {
  internal::FillNormal<CuTraits>(Source(), target);
}

template <class Real>
void CuRand<Real>::AddNoise(const Span& target, Real stddev) {
  if (!std::isfinite(stddev)) CUMATRIX_THROW << "AddGaussNoise: stddev is " << stddev;
  internal::Draw<CuTraits>(Source(), target, op::AddNoise<Real>{stddev}, InOut<Real>(target));
}

template <class Real>
void CuRand<Real>::Binarize(const Span& probs, const Span& states) {
  internal::FillBernoulli<CuTraits>(Source(), states, probs);
}

template <class Real>
void CuRand<Real>::SampleLayer(const Span& input, const Span& bias, const Span& states,
                               const Span* probs) {
  constexpr const char* kCall = "SigmoidBinarize";
  for (const Span* output : {&states, probs}) {
    if (output == nullptr) continue;
    internal::CheckElementwise(kCall, *output, input);
    internal::CheckOnePer(internal::Axis::kCols, kCall, *output, bias);
  }
  if (probs != nullptr) internal::CheckSeparate(kCall, states, *probs);
  internal::Draw<CuTraits>(Source(), states, op::SigmoidBinarize<Real>{}, Out<Real>(states),
                           OptionalOut<Real>(probs ? *probs : Span{}), In<Real>(input),
                           In<Real>(bias));
}

template class CuRand<float>;
template class CuRand<double>;

}  // namespace kaldi
