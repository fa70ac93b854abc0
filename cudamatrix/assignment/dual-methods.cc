#include "cudamatrix/assignment/dual-methods.h"

#include "cudamatrix/assignment/ops/centring.h"
#include "cudamatrix/assignment/runner.h"
#include "cudamatrix/assignment/steps.h"

namespace kaldi::internal::assign {

std::vector<double> DualMethod::Multipliers() const {
  std::vector<double> multipliers = links_.u.Download();
  multipliers.resize(multipliers.size() + size_.points);
  const std::vector<double> v = links_.v.Download();
  for (size_t n = 0; n < v.size(); ++n) multipliers[n + size_.points] += v[n];
  return multipliers;
}

bool DualMethod::AreFeasible(Selection chosen) const {
  const std::vector<Outcome> outcomes = links_.outcomes.Download();
  for (int32 n = 0; n < chosen.count; ++n) {
    const AssignmentStatus status = outcomes[chosen[n]].status;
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
        a_(*size_.device, size_.NumLinks(), size_.points, size_.points),
        b_(*size_.device, size_.NumLinks(), size_.points, size_.points) {
    for (const Stack<Real> half : {Stack<Real>(a_), Stack<Real>(b_)})
      ForEachPair(size_.NumLinks(), WeighPairs<Real>{costs.pairs, half, 0.5});
  }

  bool Sweep(double temperature) override {
    const auto rounded = static_cast<Real>(temperature);
    for (int32 parity = 0; parity < 2 && parity < size_.NumLinks(); ++parity) {
      const Links links{Selection::Below(size_.NumLinks(), parity, 2), size_.NumLinks()};
      if (!Update(links, rounded < portable::kSmallestNormal<Real> ? 0 : rounded)) return false;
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
    const Selection all = Selection::Below(size_.NumSlices(), parity, 2);
    const double cube = 1.0 * size_.points * size_.points * size_.points;
    Pacer pacer(*size_.device);
    for (int32 done = 0, count = 0; done < all.count; done += count) {
      count = static_cast<int32>(
          std::min<double>(std::ceil(Pacer::kTermsInPiece / cube), all.count - done));
      reduce(Selection{all[done], all.every, count});
      pacer.Queued(count * cube);
    }
  }

  bool Update(const Links& links, Real temperature) {
    const Selection chosen = links.chosen;
    InPieces(1 - chosen.first, [&](Selection before) {
      costs_.Forward(before, temperature, a_[before], b_.From(before.first + 1, 2));
    });
    InPieces(chosen.first, [&](Selection after) {
      costs_.Backward(after, temperature, b_.From(after.first + 1, 2), a_[after]);
    });

    const int32 side = size_.points;
    const OwnedStack<Real> collected(*size_.device, chosen.count, side, side);
    const Messages<Real> messages{links, a_[chosen], b_[chosen]};
    const Matchings duals = links_.View()[chosen];
    ForEachPair(chosen.count, CollectCosts<Real>{messages, costs_.pairs[chosen], collected});
    if (temperature > 0) {
      Soften(links, temperature, collected, duals);
    } else {
      Match<Real>(*size_.device, chosen.count, {collected, side, side, has_duals_, duals});
      if (!AreFeasible(chosen)) return false;
      if (size_.NumSlices() > 0) Centre<Real>(*size_.device, chosen.count, side, collected, duals);
    }
    ForEachPair(chosen.count, ShareSlack<Real>{messages, collected, duals});
    return true;
  }

  void Soften(const Links& links, Real temperature, Stack<Real> collected,
              const Matchings& duals) const {
    constexpr int kSinkhornSteps = 10;
    const auto at_ends = SoftMinimum<Real>::At(temperature);
    const auto inside = SoftMinimum<Real>::At(2 * temperature);
    const FibreShape shape{links.chosen.count, 1, size_.points, size_.points};
    for (int step = 0; step < kSinkhornSteps; ++step) {
      runner_.Fibres(shape,
                     SoftenDuals<Real, true>{links, at_ends, inside, collected, duals.v, duals.u});
      runner_.Fibres(shape,
                     SoftenDuals<Real, false>{links, at_ends, inside, collected, duals.u, duals.v});
    }
  }

  const CostSource<Real>& costs_;
  const Runner runner_;
  const OwnedStack<Real> a_, b_;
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
        triplets_(*size_.device, size_.NumSlices(), size_.points * size_.points, size_.points),
        slacks_(*size_.device, size_.NumLinks(), size_.points, size_.points),
        multipliers_(static_cast<size_t>(size_.frames) * size_.points) {
    costs.WriteAll(triplets_);
    runner_.Cells(size_.NumLinks(), size_.points, size_.points,
                  WeighPairs<Real>{costs.pairs, slacks_, 1});
  }

  bool Sweep(double /*temperature*/) override {
    const int32 count = size_.NumLinks(), side = size_.points;
    const CubeSteps<Real> steps{size_.device,
                                size_.NumSlices(),
                                side,
                                {triplets_.data, triplets_.step, int64{side} * side, side, 1}};
    steps.Transfer(slacks_);
    steps.UpdateMultipliers();
    steps.Reduce(slacks_);
    Match<Real>(*size_.device, count, {slacks_, side, side, false, links_.View()});
    if (!AreFeasible({0, 1, count})) return false;
    runner_.Cells(count, side, side, SubtractDuals<Real>{slacks_, links_.View()});
    const std::vector<double> gains = DualMethod::Multipliers();
    for (size_t n = 0; n < gains.size(); ++n) multipliers_[n] += gains[n];
    return true;
  }

  std::vector<double> Multipliers() const override { return multipliers_; }

 private:
  const Runner runner_;
  const OwnedStack<Real> triplets_, slacks_;
  std::vector<double> multipliers_;
};

}  // namespace

template <class Real>
std::unique_ptr<DualMethod> StartMethod(MultiframeMethod method, const CostSource<Real>& costs) {
  if (method == MultiframeMethod::kBlockAscent || costs.size.NumSlices() == 0)
    return std::make_unique<BlockAscent<Real>>(costs);
  if (int64{costs.size.NumSlices()} * costs.size.points * costs.size.points > INT32_MAX)
    CUMATRIX_THROW << costs.size.Text()
                   << " is too large for the classic method: (K - 2) N^2 may be 2^31 - 1 at most";
  return std::make_unique<ClassicAscent<Real>>(costs);
}
template std::unique_ptr<DualMethod> StartMethod(MultiframeMethod, const CostSource<float>&);
template std::unique_ptr<DualMethod> StartMethod(MultiframeMethod, const CostSource<double>&);

double BytesToSolve(const ProblemSize& size, MultiframeMethod method, size_t real_bytes) {
  const double side = size.points, links = size.NumLinks(), half = std::ceil(links / 2);
  const double matrices = method == MultiframeMethod::kClassic
                              ? size.NumSlices() * side + links + 2 * half
                              : 2 * links + 2 * half;
  const double reals = matrices * side * side + 3 * half * kPivots * side;
  constexpr double kBytesPerPoint = 100;  // The duals, the tracks, and their prices.
  return reals * static_cast<double>(real_bytes) + 2 * side * side * sizeof(double) +
         kBytesPerPoint * size.frames * side;
}

}  // namespace kaldi::internal::assign
