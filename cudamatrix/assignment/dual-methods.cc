#include "cudamatrix/assignment/dual-methods.h"

#include "cudamatrix/assignment/boundaries.h"
#include "cudamatrix/assignment/ops/centring.h"
#include "cudamatrix/assignment/ops/tensor.h"
#include "cudamatrix/assignment/runner.h"
#include "cudamatrix/assignment/steps.h"
#include "cudamatrix/comm/collectives.h"

namespace kaldi::internal::assign {

std::vector<double> DualMethod::Multipliers() const {
  std::vector<double> multipliers = comm::Joined(size_.ranks, links_.u.Download());
  multipliers.resize(multipliers.size() + size_.points);
  const std::vector<double> v = comm::Joined(size_.ranks, links_.v.Download());
  for (size_t n = 0; n < v.size(); ++n) multipliers[n + size_.points] += v[n];
  return multipliers;
}

std::vector<int32> DualMethod::Successors() const {
  return comm::Joined(size_.ranks, links_.columns.Download());
}

AssignmentStatus DualMethod::StatusOf(Selection chosen) const {
  const std::vector<Outcome> outcomes = links_.outcomes.Download();
  for (int32 n = 0; n < chosen.count; ++n) {
    if (outcomes[chosen[n]].status != AssignmentStatus::kOptimal) return outcomes[chosen[n]].status;
  }
  return AssignmentStatus::kOptimal;
}

bool DualMethod::AreAllFeasible(AssignmentStatus own) const {
  for (const AssignmentStatus status : comm::Joined(size_.ranks, std::vector{own})) {
    if (status == AssignmentStatus::kInfeasible) return false;
    if (status != AssignmentStatus::kOptimal)
      CUMATRIX_THROW << "the costs are so large that their sums overflow";
  }
  return true;
}

namespace {

template <class Real>
class BlockAscent : public DualMethod {
 public:
  explicit BlockAscent(const CostSource<Real>& costs)
      : DualMethod(costs.size),
        costs_(costs),
        runner_{size_.device},
        a_(*size_.device, size_.OwnLinks(), size_.points, size_.points),
        b_(*size_.device, size_.OwnSlices() + 1, size_.points, size_.points) {
    for (const Stack<Real> half : {Stack<Real>(a_), Stack<Real>(b_)})
      ForEachPair(size_.OwnLinks(), WeighPairs<Real>{costs.pairs, half, 0.5});
    Cross<Real>(size_, {.to_before = b_, .from_after = b_.From(size_.OwnSlices())});
  }

  bool Sweep(double temperature) override {
    const auto rounded = static_cast<Real>(temperature);
    for (int32 parity = 0; parity < 2 && parity < size_.NumLinks(); ++parity) {
      if (!Update((parity + size_.FirstOwn()) % 2,
                  rounded < portable::kSmallestNormal<Real> ? 0 : rounded))
        return false;
    }
    has_duals_ = true;
    return true;
  }

 private:
  template <class Functor>
  void ForEachPair(int32 count, Functor functor) const {
    runner_.Cells(count, size_.points, size_.points, functor);
  }

  /// Hands `reduce` the even or the odd slices, as many at a time as make a Pacer's piece.
  template <class Reduce>
  void InPieces(int32 parity, const Reduce& reduce) const {
    const Selection all = Selection::Below(size_.OwnSlices(), parity, 2);
    const double cube = 1.0 * size_.points * size_.points * size_.points;
    Pacer pacer(*size_.device);
    for (int32 done = 0, count = 0; done < all.count; done += count) {
      count = static_cast<int32>(
          std::min<double>(std::ceil(Pacer::kTermsInPiece / cube), all.count - done));
      reduce(Selection{all[done], all.every, count});
      pacer.Queued(count * cube);
    }
  }

  /// Of every other link, from this rank's first or its second.
  bool Update(int32 parity, Real temperature) {
    const Selection chosen = Selection::Below(size_.OwnLinks(), parity, 2);
    InPieces(1 - chosen.first, [&](Selection before) {
      costs_.Forward(before, temperature, a_[before], b_.From(before.first + 1, 2));
    });
    InPieces(chosen.first, [&](Selection after) {
      costs_.Backward(after, temperature, b_.From(after.first + 1, 2), a_[after]);
    });

    const int32 next = size_.OwnSlices();
    const Stack<Real> of_first = MatrixIf<Real>(parity == 0, b_),
                      of_next = MatrixIf<Real>(next % 2 == parity, b_, next);
    Cross<Real>(size_, {.to_after = of_next, .from_before = of_first});
    const AssignmentStatus status =
        chosen.count > 0 ? Balance(chosen, temperature) : AssignmentStatus::kOptimal;
    if (temperature == 0 && !AreAllFeasible(status)) return false;
    Cross<Real>(size_, {.to_before = of_first, .from_after = of_next});
    return true;
  }

  /// Finds the links' duals, and shares out their slacks.
  AssignmentStatus Balance(Selection chosen, Real temperature) const {
    const Links links{{size_.FirstOwn() + chosen.first, chosen.every, chosen.count},
                      size_.NumLinks()};
    const int32 side = size_.points;
    const OwnedStack<Real> collected(*size_.device, chosen.count, side, side);
    const Messages<Real> messages{links, a_[chosen], b_[chosen]};
    const Matchings duals = links_.View()[chosen];
    ForEachPair(chosen.count, CollectCosts<Real>{messages, costs_.pairs[chosen], collected});
    if (temperature > 0) {
      Soften(links, temperature, collected, duals);
    } else {
      Match<Real>(*size_.device, chosen.count, {collected, side, side, has_duals_, duals});
      if (const AssignmentStatus status = StatusOf(chosen); status != AssignmentStatus::kOptimal)
        return status;
      if (size_.NumSlices() > 0) Centre<Real>(*size_.device, chosen.count, side, collected, duals);
    }
    ForEachPair(chosen.count, ShareSlack<Real>{messages, collected, duals});
    return AssignmentStatus::kOptimal;
  }

  void Soften(const Links& links, Real temperature, Stack<Real> collected,
              const Matchings& duals) const {
    constexpr int kSinkhornSteps = 10;
    const auto at_ends = SoftMinimum<Real>::At(temperature);
    const auto inside = SoftMinimum<Real>::At(2 * temperature);
    const LineShape shape{links.chosen.count, 1, size_.points, size_.points};
    for (int step = 0; step < kSinkhornSteps; ++step) {
      runner_.Lines(shape,
                    SoftenDuals<Real, true>{links, at_ends, inside, collected, duals.v, duals.u});
      runner_.Lines(shape,
                    SoftenDuals<Real, false>{links, at_ends, inside, collected, duals.u, duals.v});
    }
  }

  const CostSource<Real>& costs_;
  const Runner runner_;
  const OwnedStack<Real> a_, b_;  // The last b may be a copy of the next rank's first.
  bool has_duals_ = false;
};

/// A track's cost is always its triplets here, plus its slacks, plus its multipliers. The first two
/// are never negative, so the multipliers are a certificate.
template <class Real>
class ClassicAscent : public DualMethod {
 public:
  explicit ClassicAscent(const CostSource<Real>& costs)
      : DualMethod(costs.size),
        runner_{size_.device},
        triplets_(*size_.device, size_.OwnSlices(), size_.points * size_.points, size_.points),
        slacks_(*size_.device, size_.OwnLinks(), size_.points, size_.points),
        multipliers_(static_cast<size_t>(size_.frames) * size_.points) {
    costs.WriteAll(triplets_);
    runner_.Cells(size_.OwnLinks(), size_.points, size_.points,
                  WeighPairs<Real>{costs.pairs, slacks_, 1});
  }

  bool Sweep(double /*temperature*/) override {
    const int32 count = size_.OwnLinks(), side = size_.points;
    const CubeSteps<Real> steps{size_.device,
                                size_.OwnSlices(),
                                side,
                                {triplets_.data, triplets_.step, int64{side} * side, side, 1}};
    steps.Transfer(slacks_, count);
    for (const int32 parity : {size_.FirstOwn() % 2, 1 - size_.FirstOwn() % 2}) {
      steps.UpdateMultipliers(parity);
      UpdateMultipliersAtEnds(steps, parity);
    }
    steps.Reduce(slacks_, count);
    Match<Real>(*size_.device, count, {slacks_, side, side, false, links_.View()});
    if (!AreAllFeasible(StatusOf({0, 1, count}))) return false;
    runner_.Cells(count, side, side, SubtractDuals<Real>{slacks_, links_.View()});
    const std::vector<double> gains = DualMethod::Multipliers();
    for (size_t n = 0; n < gains.size(); ++n) multipliers_[n] += gains[n];
    return true;
  }

  std::vector<double> Multipliers() const override { return multipliers_; }

 private:
  /// As CubeSteps::UpdateMultipliers, where the two slices are on different ranks.
  void UpdateMultipliersAtEnds(const CubeSteps<Real>& steps, int32 parity) const {
    if (size_.ranks.Size() == 1) return;
    const bool at_start = size_.HasRankBefore() && parity == 1;
    const bool at_end = size_.HasRankAfter() && (steps.slices - 1) % 2 == parity;
    // For the start, and then for the end.
    const OwnedStack<Real> of_earlier(*size_.device, 2, steps.side, steps.side),
        of_later(*size_.device, 2, steps.side, steps.side);
    const Selection first{0, 1, 1}, last{steps.slices - 1, 1, 1};
    if (at_start) steps[first].Min(2, of_later);
    if (at_end) steps[last].Min(0, of_earlier.From(1));
    Cross<Real>(size_, {MatrixIf<Real>(at_start, of_later), MatrixIf<Real>(at_end, of_earlier, 1),
                        MatrixIf<Real>(at_start, of_earlier), MatrixIf<Real>(at_end, of_later, 1)});
    const int32 skipped = at_start ? 0 : 1;
    runner_.Cells(int32{at_start} + int32{at_end}, steps.side, steps.side,
                  BalanceMinima<Real>{of_earlier.From(skipped), of_later.From(skipped)});
    if (at_start) steps[first].Shift(2, 1, of_later);
    if (at_end) steps[last].Shift(0, 1, of_earlier.From(1));
  }

  const Runner runner_;
  const OwnedStack<Real> triplets_, slacks_;
  std::vector<double> multipliers_;
};

}  // namespace

template <class Real>
std::unique_ptr<DualMethod> StartMethod(MultiframeMethod method, const CostSource<Real>& costs) {
  if (method == MultiframeMethod::kBlockAscent || costs.size.NumSlices() == 0)
    return std::make_unique<BlockAscent<Real>>(costs);
  if (int64{costs.size.OwnSlices()} * costs.size.points * costs.size.points > INT32_MAX)
    CUMATRIX_THROW << costs.size.Text()
                   << " is too large for the classic method: (K - 2) N^2 may be 2^31 - 1 at most";
  return std::make_unique<ClassicAscent<Real>>(costs);
}
template std::unique_ptr<DualMethod> StartMethod(MultiframeMethod, const CostSource<float>&);
template std::unique_ptr<DualMethod> StartMethod(MultiframeMethod, const CostSource<double>&);

double BytesToSolve(const ProblemSize& size, MultiframeMethod method, size_t real_bytes) {
  const double side = size.points, links = size.OwnLinks(), half = std::ceil(links / 2);
  const double matrices = method == MultiframeMethod::kClassic
                              ? size.OwnSlices() * side + links + 2 * half
                              : 2 * links + 2 * half;
  const double reals = matrices * side * side + 3 * half * kPivots * side;
  constexpr double kBytesPerPoint = 100;  // The duals, the tracks, and their prices.
  return reals * static_cast<double>(real_bytes) + 2 * side * side * sizeof(double) +
         kBytesPerPoint * size.frames * side;
}

}  // namespace kaldi::internal::assign
