#include "cudamatrix/assignment/steps.h"

#include "cudamatrix/assignment/ops/centring.h"
#include "cudamatrix/assignment/ops/tensor.h"
#include "cudamatrix/assignment/runner.h"

namespace kaldi::internal::assign {
namespace {

template <class Real, class Reducer, class Result>
void ReduceAxis(const CubeSteps<Real>& steps, int axis, Reducer reducer, Cubes<Real> addend,
                Stack<Result> results) {
  OwnedStack<Real> zero(*steps.device, addend.data == nullptr ? 1 : 0, 1, 1);
  zero.SetZero();
  if (addend.data == nullptr) addend = {zero.data, 0, 0, 0, 0};
  const Runner runner{steps.device};
  const LineShape shape{steps.slices, steps.side, steps.side, steps.side};
  if (axis == 2)
    return runner.Lines(shape,
                        ReduceCubes<Real, Reducer, true>{reducer, steps.cubes, addend, results});
  const auto turned = [axis](Cubes<Real> cubes) {
    return axis == 1 ? cubes.WithIAndJSwapped() : cubes;
  };
  runner.Lines(shape, ReduceCubes<Real, Reducer, false>{reducer, turned(steps.cubes),
                                                        turned(addend), results});
}

}  // namespace

template <class Real>
void CubeSteps<Real>::SoftMin(int axis, Real temperature, const Cubes<Real>& addend,
                              Stack<Real> results) const {
  if (temperature < portable::kSmallestNormal<Real>)
    return ReduceAxis(*this, axis, Minimum<Real>{}, addend, results);
  ReduceAxis(*this, axis, SoftMinimum<Real>::At(temperature), addend, results);
}

template <class Real>
void CubeSteps<Real>::ArgMin(int axis, const Cubes<Real>& addend, Stack<int32> results) const {
  ReduceAxis(*this, axis, ArgMinimum<Real>{}, addend, results);
}

template <class Real>
void CubeSteps<Real>::MinOverIInDouble(const Cubes<double>& addend, Stack<double> results) const {
  Runner{device}.Lines({slices, side, side, side},
                       ReduceCubes<Real, Minimum<double>, false>{{}, cubes, addend, results});
}

template <class Real>
void CubeSteps<Real>::Shift(int axis, Real sign, Stack<Real> matrices) const {
  MapOver<CuTraits>(Job(device, {int64{slices} * side * side, side}), ShiftCost<Real>{sign},
                    CubeOperand<Real, true>(cubes, side),
                    CubeOperand<Real, false>(Cubes<Real>::Repeating(matrices, axis), side));
}

template <class Real>
void CubeSteps<Real>::Transfer(Stack<Real> slacks, int32 links) const {
  if (slices == 0) return;
  Shift(2, 1, slacks);
  if (links > slices) (*this)[{slices - 1, 1, 1}].Shift(0, 1, slacks.From(slices));
}

template <class Real>
void CubeSteps<Real>::UpdateMultipliers(int32 parity) const {
  if (parity + 1 >= slices) return;
  const CubeSteps earlier = (*this)[Selection::Below(slices - 1, parity, 2)];
  const CubeSteps later = (*this)[Selection::Below(slices, parity + 1, 2)];
  const OwnedStack<Real> of_earlier(*device, earlier.slices, side, side);
  const OwnedStack<Real> of_later(*device, earlier.slices, side, side);
  earlier.Min(0, of_earlier);
  later.Min(2, of_later);
  Runner{device}.Cells(earlier.slices, side, side, BalanceMinima<Real>{of_earlier, of_later});
  earlier.Shift(0, 1, of_earlier);
  later.Shift(2, 1, of_later);
}

template <class Real>
void CubeSteps<Real>::Reduce(Stack<Real> slacks, int32 links) const {
  if (slices == 0) return;
  Min(2, slacks);
  Shift(2, -1, slacks);
  if (links == slices) return;
  const CubeSteps last = (*this)[{slices - 1, 1, 1}];
  last.Min(0, slacks.From(slices));
  last.Shift(0, -1, slacks.From(slices));
}

template <class Real>
void Centre(const Device& device, int32 count, int32 side, Stack<Real> costs,
            const Matchings& duals) {
  const Runner runner{&device};
  const int32 most = std::min(side, kPivots);
  const OwnedStack<Real> distances(device, count, side, side), longest(device, count, 1, side);
  const OwnedStack<Real> among(device, count, most, most);
  const OwnedStack<Real> into(device, count, most, side), out_of(device, count, most, side);
  runner.Cells(count, side, side, StartDistances<Real>{costs, distances, duals});
  runner.Lines({count, 1, side, side}, FindLongestEdges<Real>{{}, distances, longest});
  Pacer pacer(device);
  for (int32 first = 0; first < side; first += kPivots) {
    const Pivots<Real> pivots{first, std::min(kPivots, side - first), distances, among, into,
                              out_of};
    const JoinPivots<Real> join{pivots};
    runner.ThreadGroups(join.Shape(count), join);
    runner.Lines({count, pivots.count, side, pivots.count}, LeavePivots<Real>{{}, pivots});
    runner.Lines({count, side, side, pivots.count}, PassThroughPivots<Real>{{}, pivots});
    pacer.Queued(1.0 * count * side * side * pivots.count);
  }
  runner.Cells(count, 1, side, CentreDuals<Real>{distances, longest, duals, side});
}

template struct CubeSteps<float>;
template struct CubeSteps<double>;
template void Centre(const Device&, int32, int32, Stack<float>, const Matchings&);
template void Centre(const Device&, int32, int32, Stack<double>, const Matchings&);

}  // namespace kaldi::internal::assign
