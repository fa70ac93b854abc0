// Costs in stored tensors, and the checks that all costs get.
#include "cudamatrix/assignment/sources.h"
#include "cudamatrix/assignment/steps.h"
#include "cudamatrix/comm/collectives.h"

namespace kaldi {

FrameShare FrameShareOf(const Communicator& ranks, int32 num_frames) {
  const int32 slices = std::max(num_frames - 2, 0);
  const Stripe triplets = ranks.OwnStripe(slices);
  const bool is_last = num_frames > 1 && ranks.Rank() == std::clamp(slices, 1, ranks.Size()) - 1;
  return {{triplets.first, triplets.count + (is_last ? 1 : 0)}, triplets};
}

namespace internal::assign {

int32 ProblemSize::OwnerOfLink(int32 link) const {
  return frames < 3 ? 0 : comm::OwnerOf(std::min(link, NumSlices() - 1), NumSlices(), ranks.Size());
}

std::string ProblemSize::Text() const {
  return "a problem of " + std::to_string(frames) + " frames of " + std::to_string(points) +
         " points";
}

void ProblemSize::Check() const {
  if (frames < 1 || points < 1) CUMATRIX_THROW << Text() << " is empty";
  if (int64{frames} * points > INT32_MAX)
    CUMATRIX_THROW << Text() << " is too large: all frames together may have 2^31 - 1 points";
}

void ReportFault(uint64 code, const ProblemSize& size, int32 axes, double largest) {
  if (code == ~uint64{0}) return;
  std::string place;
  uint64 index = code / kFaults;
  for (int32 axis = 1; axis < axes; ++axis, index /= size.points)
    place.insert(0, ", " + std::to_string(index % size.points + 1));
  place.insert(0, std::to_string(size.FirstOwn() + index + 1));
  const char* kind = axes == 3 ? "pair" : "triplet";
  Message fault;
  if (code % kFaults == kTooLarge) {
    fault << "larger in size than " << largest;
  } else {
    fault << (code % kFaults == kNotANumber ? "NaN" : "-inf");
  }
  CUMATRIX_THROW << "the " << kind << " cost at (" << place << "), counting from 1, is "
                 << fault.Text() << "; use inf to forbid a " << kind;
}

template <class Real>
Stack<Real> CheckedPairs(const char* call, const ProblemSize& size, const Span<Real>& pairs) {
  if (pairs.Empty()) return {};
  const int32 links = size.OwnLinks(), side = size.points;
  if (pairs.cols != side || pairs.rows != links * side) {
    CUMATRIX_THROW << call << ": the pairs are " << Layout(pairs) << ", but " << size.Text()
                   << " needs " << links * side << " x " << side;
  }
  if (pairs.device != size.device) {
    CUMATRIX_THROW << call << ": the pairs are on " << pairs.device->Name()
                   << ", but the triplets on " << size.device->Name();
  }
  const auto stack = Stack<Real>::Of(pairs, side);
  const StoredTriplets<Real> flat{Cubes<Real>::Repeating(stack, 1)};
  ReportFault(FirstFault<Real>(Runner{size.device}, {links, 1, side, side}, flat), size, 3,
              kLargestCost<Real>);
  return stack;
}
template Stack<float> CheckedPairs(const char*, const ProblemSize&, const Span<float>&);
template Stack<double> CheckedPairs(const char*, const ProblemSize&, const Span<double>&);

namespace {

template <class Real>
class StoredSource : public LookedUpSource<Real, StoredTriplets<Real>> {
 public:
  using LookedUpSource<Real, StoredTriplets<Real>>::LookedUpSource;

  void Forward(Selection slices, Real temperature, Stack<Real> addend,
               Stack<Real> results) const override {
    Steps(slices).SoftMin(0, temperature, Cubes<Real>::Repeating(addend, 2), results);
  }
  void Backward(Selection slices, Real temperature, Stack<Real> addend,
                Stack<Real> results) const override {
    Steps(slices).SoftMin(2, temperature, Cubes<Real>::Repeating(addend, 0), results);
  }
  void ForwardInDouble(int32 slice, Stack<double> addend, Stack<double> results) const override {
    Steps({slice, 1, 1}).MinOverIInDouble(Cubes<double>::Repeating(addend, 2), results);
  }

 private:
  CubeSteps<Real> Steps(Selection slices) const {
    return {this->size.device, slices.count, this->size.points, this->triplets_.cubes[slices]};
  }
};

template <class Real>
ProblemSize SizeOfStored(const Span<Real>& pairs, const Span<Real>& triplets) {
  if (triplets.Empty()) {
    if (pairs.Empty()) CUMATRIX_THROW << "StoredCosts: the pairs and the triplets are both empty";
    return {pairs.device, 2, pairs.cols};
  }
  if (triplets.rows % (int64{triplets.cols} * triplets.cols) != 0) {
    CUMATRIX_THROW << "StoredCosts: the triplets are " << Layout(triplets)
                   << ", but with N columns they need N^2 rows for each slice";
  }
  return {triplets.device, triplets.rows / triplets.cols / triplets.cols + 2, triplets.cols};
}

template <class Real>
MultiframeCosts<Real> CheckedStoredCosts(const ProblemSize& size, const Span<Real>& pairs,
                                         const Span<Real>& triplets) {
  size.Check();
  const Stack<Real> checked =
      comm::Together(size.ranks, [&] { return CheckedPairs("StoredCosts", size, pairs); });
  const StoredTriplets<Real> stored{Cubes<Real>::Of(triplets)};
  CheckTriplets<Real>(Runner{size.device}, size, stored);
  return MultiframeCosts<Real>(std::make_shared<StoredSource<Real>>(size, checked, stored));
}

}  // namespace
}  // namespace internal::assign

template <class Real>
MultiframeCosts<Real> StoredCosts(const CuMatrixBase<Real>& pairs,
                                  const CuMatrixBase<Real>& triplets) {
  using namespace internal::assign;
  return CheckedStoredCosts(SizeOfStored(SpanOf(pairs), SpanOf(triplets)), SpanOf(pairs),
                            SpanOf(triplets));
}

template <class Real>
MultiframeCosts<Real> StoredCosts(const Communicator& ranks, int32 num_frames, int32 num_points,
                                  const CuMatrixBase<Real>& own_pairs,
                                  const CuMatrixBase<Real>& own_triplets) {
  using namespace internal;
  const Span<Real>&pairs = SpanOf(own_pairs), &triplets = SpanOf(own_triplets);
  const Device* device = !triplets.Empty() ? triplets.device
                         : !pairs.Empty()  ? pairs.device
                                           : &CuTraits::DeviceForNewObjects();
  const assign::ProblemSize size{device, num_frames, num_points, ranks};
  return comm::Together(ranks, [&] {
    comm::CheckAgree(ranks, size.Text() + (sizeof(Real) == sizeof(float) ? " in float" : ""));
    size.Check();
    const int64 rows = int64{size.OwnSlices()} * num_points * num_points;
    if (triplets.rows != rows || (rows > 0 && triplets.cols != num_points)) {
      CUMATRIX_THROW << "StoredCosts: the triplets are " << Layout(triplets)
                     << ", but this share of " << size.Text() << " needs " << rows << " x "
                     << num_points;
    }
    return assign::CheckedStoredCosts(size, pairs, triplets);
  });
}

#define CUMATRIX_COMPILE_STORED(Real)                                    \
  template MultiframeCosts<Real> StoredCosts(const CuMatrixBase<Real>&,  \
                                             const CuMatrixBase<Real>&); \
  template MultiframeCosts<Real> StoredCosts(                            \
      const Communicator&, int32, int32, const CuMatrixBase<Real>&, const CuMatrixBase<Real>&);
CUMATRIX_COMPILE_STORED(float)
CUMATRIX_COMPILE_STORED(double)

}  // namespace kaldi
