// CostSources over any `Triplets` (see triplet-programs.h).
#pragma once

#include "cudamatrix/assignment/cost-source.h"
#include "cudamatrix/assignment/runner.h"

namespace kaldi::internal::assign {

template <class Real, class Traits, class Triplets>
uint64 FirstFault(const RunnerOf<Traits>& runner, LineShape shape, const Triplets& triplets) {
  OwnedStack<uint64> first(*runner.device, 1, 1, 1);
  first.Upload({~uint64{0}});
  runner.Lines(shape, FindFault<Real, Triplets>{triplets, shape, first.data});
  return first.Download()[0];
}

/// The parts that look triplets up one at a time.
template <class Real, class Triplets, class Traits = CuTraits>
class LookedUpSource : public CostSource<Real> {
 public:
  LookedUpSource(const ProblemSize& problem, Stack<Real> pair_costs, const Triplets& triplets)
      : CostSource<Real>(problem, pair_costs), runner_{problem.device}, triplets_(triplets) {}

  void WriteAll(Stack<Real> tensor) const override {
    const int32 side = this->size.points;
    runner_.Cells(this->size.OwnSlices(), side * side, side,
                  WriteTriplets<Real, Triplets>{triplets_, side, tensor});
  }
  void Price(Stack<int32> points, Stack<double> prices) const override {
    runner_.Cells(this->size.OwnLinks(), 1, this->size.points,
                  PriceTracks<Real, Triplets>{triplets_, this->TracksOf(points), prices});
  }
  void Price(Stack<int32> points, const Moves& moves, Stack<Real> terms) const override {
    runner_.Cells(moves.frames.count * moves.frames.every, this->size.points, this->size.points,
                  PriceMoves<Real, Triplets>{triplets_, this->TracksOf(points), moves, terms});
  }

 protected:
  const RunnerOf<Traits> runner_;
  const Triplets triplets_;
};

template <class Real, class Triplets, class Traits>
void CheckTriplets(const RunnerOf<Traits>& runner, const ProblemSize& size,
                   const Triplets& triplets) {
  const int32 slices = size.OwnSlices(), side = size.points;
  ReportFault(FirstFault<Real>(runner, {slices, side, side, side}, triplets), size, 4,
              kLargestCost<Real>);
}

/// Triplets that are worked out again in every pass.
template <class Real, class Triplets, class Traits = CuTraits>
class ComputedSource : public LookedUpSource<Real, Triplets, Traits> {
 public:
  using LookedUpSource<Real, Triplets, Traits>::LookedUpSource;

  void Forward(Selection slices, Real temperature, Stack<Real> addend,
               Stack<Real> results) const override {
    ReduceAt<true>(slices, temperature, addend, results);
  }
  void Backward(Selection slices, Real temperature, Stack<Real> addend,
                Stack<Real> results) const override {
    ReduceAt<false>(slices, temperature, addend, results);
  }
  void ForwardInDouble(int32 slice, Stack<double> addend, Stack<double> results) const override {
    Reduce<true>(Minimum<double>{}, {slice, 1, 1}, addend, results);
  }

 private:
  template <bool kForward>
  void ReduceAt(Selection slices, Real temperature, Stack<Real> addend, Stack<Real> results) const {
    if (temperature == 0) return Reduce<kForward>(Minimum<Real>{}, slices, addend, results);
    Reduce<kForward>(SoftMinimum<Real>::At(temperature), slices, addend, results);
  }

  template <bool kForward, class Reducer, class T>
  void Reduce(Reducer reducer, Selection slices, Stack<T> addend, Stack<T> results) const {
    const int32 side = this->size.points;
    this->runner_.Lines({slices.count, side, side, side},
                        ReduceComputed<Triplets, Reducer, kForward>{reducer, this->triplets_,
                                                                    slices, addend, results});
  }
};

}  // namespace kaldi::internal::assign
