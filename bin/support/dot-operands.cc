#include "bin/support/dot-operands.h"

#include "bin/support/read-part.h"
#include "cudamatrix/cu-device.h"
#include "cudamatrix/cu-rand.h"
#include "util/progress.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

/// A GPU needs long chunks to hide its launches. The host's stay in its cache.
constexpr int64 kGpuChunk = 1 << 25, kHostChunk = 1 << 19;

}  // namespace

DotOperands::DotOperands(const std::string& a, const std::string& b,
                         const ArrayReadOptions& options)
    : a_(std::make_shared<ArrayInParts>(a, options)),
      b_(a == b ? a_ : std::make_shared<ArrayInParts>(b, options)),
      length_(a_->Length()),
      is_double_(a_->IsDouble() || b_->IsDouble()) {
  if (b_->Length() != length_) {
    CUMATRIX_THROW << "the lengths differ: " << PrintableRxfilename(a) << " has "
                   << Counted(length_, "value") << ", and " << PrintableRxfilename(b) << " has "
                   << b_->Length();
  }
  b_->FollowNamesOf(*a_);
}

template <class Real>
void DotOperands::Fetch(int64 first, CuVectorBase<Real>* a, CuVectorBase<Real>* b) const {
  if (a_ != nullptr) {
    ReadPart(a_.get(), first, a);
    return a_ == b_ ? b->CopyFromVec(*a) : ReadPart(b_.get(), first, b);
  }
  CuRand<Real> rand(seed_, RandEngine::kPhilox);
  rand.SetFirstElement(first);
  rand.RandGaussian(a);
  rand.RandGaussian(b);
  SynchronizeGpu();
}

template <class Real>
ExactAccumulator DotOperands::MultiplyAs(Stripe stripe, bool is_exact, DotTimes* times) const {
  const int64 chunk =
      std::min(stripe.count, CuDevice::Instantiate().Enabled() ? kGpuChunk : kHostChunk);
  const CuVector<Real> a_room(static_cast<int32>(chunk), kUndefined),
      b_room(a_room.Dim(), kUndefined);
  ExactAccumulator total;
  Progress progress;
  for (int64 done = 0; done < stripe.count; done += chunk) {
    const auto count = static_cast<int32>(std::min(chunk, stripe.count - done));
    CuSubVector<Real> a = a_room.Range(0, count), b = b_room.Range(0, count);
    const Timer timer;
    Fetch(stripe.first + done, &a, &b);
    const double fetching = timer.Elapsed();
    total += is_exact ? AccumulateDot(a, b) : dot::QuickDot(SpanOf(a), SpanOf(b));
    times->fetching += fetching;
    times->multiplying += timer.Elapsed() - fetching;
    progress.Update([&] { return std::to_string(100 * done / stripe.count) + "% done"; });
  }
  return total;
}

ExactAccumulator DotOperands::Multiply(Stripe stripe, bool is_exact, DotTimes* times) const {
  return is_double_ ? MultiplyAs<double>(stripe, is_exact, times)
                    : MultiplyAs<float>(stripe, is_exact, times);
}

}  // namespace kaldi::tool
