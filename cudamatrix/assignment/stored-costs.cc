// Costs in stored tensors, and the checks that all costs get.
#include "cudamatrix/assignment/sources.h"
#include "cudamatrix/assignment/steps.h"

namespace kaldi {
namespace internal::assign {

std::string ProblemSize::Text() const {
  return "a problem of " + std::to_string(frames) + " frames of " + std::to_string(points) +
         " points";
}

void ProblemSize::Check() const {
  if (frames < 1 || points < 1) CUMATRIX_THROW << Text() << " is empty";
  if (int64{frames} * points > INT32_MAX)
    CUMATRIX_THROW << Text() << " is too large: all frames together may have 2^31 - 1 points";
}

void ReportFault(uint64 code, const char* kind, const std::vector<int32>& shape, double largest) {
  if (code == ~uint64{0}) return;
  std::string place;
  uint64 index = code / kFaults;
  for (auto side = shape.rbegin(); side != shape.rend(); index /= *side++)
    place.insert(0, std::to_string(index % *side + 1) + (place.empty() ? "" : ", "));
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
  const int32 links = size.NumLinks(), side = size.points;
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
  ReportFault(FirstFault<Real>(Runner{size.device}, {links, 1, side, side}, flat), "pair",
              {links, side, side}, kLargestCost<Real>);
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

}  // namespace
}  // namespace internal::assign

template <class Real>
MultiframeCosts<Real> StoredCosts(const CuMatrixBase<Real>& pairs,
                                  const CuMatrixBase<Real>& triplets) {
  using namespace internal::assign;
  const ProblemSize size = SizeOfStored(SpanOf(pairs), SpanOf(triplets));
  size.Check();
  const Stack<Real> checked = CheckedPairs("StoredCosts", size, SpanOf(pairs));
  const StoredTriplets<Real> stored{Cubes<Real>::Of(SpanOf(triplets))};
  CheckTriplets<Real>(Runner{size.device}, size, stored);
  return MultiframeCosts<Real>(std::make_shared<StoredSource<Real>>(size, checked, stored));
}

template MultiframeCosts<float> StoredCosts(const CuMatrixBase<float>&, const CuMatrixBase<float>&);
template MultiframeCosts<double> StoredCosts(const CuMatrixBase<double>&,
                                             const CuMatrixBase<double>&);

}  // namespace kaldi
