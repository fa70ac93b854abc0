// The transforms that take a vector, and so must find a plan for its length.
#include <algorithm>
#include <list>
#include <memory>

#include "base/per-thread.h"
#include "matrix/fft/plan.h"
#include "matrix/matrix-functions.h"

namespace kaldi {
namespace {

/// A plan costs several transforms to make, so each thread keeps its last few.
template <class Real>
class RecentPlans {
 public:
  void Transform(int64 points, bool is_real, Real* x, bool forward) {
    if (points > kMostPointsKept) {
      std::vector<Real> scratch;
      return Plan(points, is_real).Transform(x, forward, &scratch);
    }
    Find(points, is_real).Transform(x, forward, &scratch_);
  }

 private:
  using Plan = internal::fft::Plan<Real>;

  static constexpr size_t kMostPlans = 8;
  static constexpr int64 kMostPointsKept = int64{1} << 18;

  const Plan& Find(int64 points, bool is_real) {
    const auto found = std::find_if(plans_.begin(), plans_.end(), [=](const Plan& plan) {
      return plan.Points() == points && plan.IsReal() == is_real;
    });
    if (found != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, found);
    } else {
      plans_.emplace_front(points, is_real);
      if (plans_.size() > kMostPlans) plans_.pop_back();
    }
    return plans_.front();
  }

  std::list<Plan> plans_;  // The latest first.
  std::vector<Real> scratch_;
};

template <class Real>
void TransformVector(const char* call, bool is_real, VectorBase<Real>* v, bool forward) {
  if (v->Dim() % 2 != 0) CUMATRIX_THROW << call << ": the length must be even, not " << v->Dim();
  if (v->Dim() == 0) return;
  internal::PerThread([] {
    return std::make_unique<RecentPlans<Real>>();
  })->Transform(v->Dim() / 2, is_real, v->Data(), forward);
}

}  // namespace

template <class Real>
void ComplexFft(VectorBase<Real>* v, bool forward, Vector<Real>* /*tmp_work*/) {
  TransformVector("ComplexFft", /*is_real=*/false, v, forward);
}

template <class Real>
void ComplexFt(const VectorBase<Real>& in, VectorBase<Real>* out, bool forward) {
  internal::CheckElementwise("ComplexFt", SpanOf(*out), SpanOf(in));
  out->CopyFromVec(in);
  TransformVector("ComplexFt", /*is_real=*/false, out, forward);
}

template <class Real>
void RealFft(VectorBase<Real>* v, bool forward) {
  TransformVector("RealFft", /*is_real=*/true, v, forward);
}

#define CUMATRIX_COMPILE(Real)                                               \
  template void ComplexFft(VectorBase<Real>*, bool, Vector<Real>*);          \
  template void ComplexFt(const VectorBase<Real>&, VectorBase<Real>*, bool); \
  template void RealFft(VectorBase<Real>*, bool);

CUMATRIX_COMPILE(float)
CUMATRIX_COMPILE(double)

}  // namespace kaldi
