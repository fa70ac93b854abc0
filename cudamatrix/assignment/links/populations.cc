#include "cudamatrix/assignment/links/populations.h"

#include <algorithm>
#include <array>
#include <utility>

namespace kaldi::internal::assign {
namespace {

constexpr size_t kMostPairs = 3000;

/// Its two variances are for one axis.
struct Component {
  double share, of_sums, of_differences;
};
using Mixture = std::vector<Component>;

class MixtureFit {
 public:
  MixtureFit(const std::vector<StepPair>& pairs, int32 axes, double least)
      : axes_(axes), floor_(least * least) {
    const size_t count = std::min(pairs.size(), kMostPairs);
    for (size_t i = 0; i < count; ++i) pairs_.push_back(pairs[i * pairs.size() / count]);
  }

  /// Splits a component while that gains more than the Bayesian information criterion asks.
  Mixture Best() const {
    Mixture best{{1, 1, 1}};
    Improve(&best);
    double likelihood = Improve(&best);
    const double price = 1.5 * portable::Log<double>(static_cast<double>(pairs_.size())) + 2 +
                         0.005 * static_cast<double>(pairs_.size());
    while (best.size() < kMostPopulations) {
      const Mixture before = best;
      double needed = likelihood + price;
      for (size_t trial = 0; trial < 2 * before.size(); ++trial) {
        Mixture split = Split(before, trial / 2, trial % 2 == 0);
        double found = -HUGE_VAL;
        for (int round = 0; round < 30; ++round) {
          const double last = std::exchange(found, Improve(&split));
          if (round > 1 && found - last < 0.03 * std::abs(found - likelihood - price) + 0.3) break;
        }
        if (!(found > needed)) continue;
        needed = found;
        best = split;
      }
      if (best.size() == before.size()) break;
      likelihood = needed;
    }
    return best;
  }

 private:
  static Mixture Split(Mixture mixture, size_t which, bool by_size) {
    Component low = mixture[which];
    low.share /= 2;
    Component high = low;
    low.of_differences /= 5;
    high.of_differences *= 1.8;
    if (by_size) {
      low.of_sums /= 5;
      high.of_sums *= 1.8;
    }
    mixture[which] = low;
    mixture.push_back(high);
    return mixture;
  }

  /// One step of expectation and maximisation. It gives the log-likelihood before the step.
  double Improve(Mixture* mixture) const {
    const size_t count = mixture->size();
    std::array<Component, kMostPopulations> logs{}, totals{};
    for (size_t k = 0; k < count; ++k) {
      const Component& each = (*mixture)[k];
      logs[k] = {portable::Log(each.share) -
                     axes_ / 2 * (portable::Log(each.of_sums) + portable::Log(each.of_differences)),
                 0.5 / each.of_sums, 0.5 / each.of_differences};
    }
    double likelihood = 0, product = 1;
    for (const StepPair& pair : pairs_) {
      std::array<double, kMostPopulations> odds{};
      double highest = -HUGE_VAL, sum = 0;
      for (size_t k = 0; k < count; ++k) {
        odds[k] =
            logs[k].share - logs[k].of_sums * pair.sum - logs[k].of_differences * pair.difference;
        highest = std::max(highest, odds[k]);
      }
      for (size_t k = 0; k < count; ++k) {
        const double below = odds[k] - highest;
        sum += odds[k] = below == 0    ? 1
                         : below < -20 ? 0
                                       : portable::Exp(static_cast<float>(below));
      }
      for (size_t k = 0; k < count; ++k) {
        const double weight = odds[k] / sum;
        totals[k] = {totals[k].share + weight, totals[k].of_sums + weight * pair.sum,
                     totals[k].of_differences + weight * pair.difference};
      }
      likelihood += highest;
      product *= sum;
      if (product > 1e100) likelihood += portable::Log(std::exchange(product, 1));
    }
    for (size_t k = 0; k < count; ++k) (*mixture)[k] = Estimate(totals[k]);
    return likelihood + portable::Log(product);
  }

  /// A few pairs prove no great persistence, so each variance takes a little of the other.
  Component Estimate(const Component& totals) const {
    const double weight = totals.share + 1e-9;
    const double sums = totals.of_sums / weight / axes_,
                 differences = totals.of_differences / weight / axes_;
    const double doubt = 1 / ((weight + 1) * (weight + 1));
    return {weight / static_cast<double>(pairs_.size()), std::max({sums, differences / 3, floor_}),
            std::max({differences, doubt * sums, 1e-6 * sums, floor_})};
  }

  std::vector<StepPair> pairs_;
  double axes_, floor_;
};

}  // namespace

std::vector<MotionPopulation> FitPopulations(const std::vector<StepPair>& pairs, int32 axes,
                                             double least) {
  std::vector<MotionPopulation> populations;
  for (const Component& each : MixtureFit(pairs, axes, least).Best()) {
    const double both = each.of_sums + each.of_differences;
    populations.push_back(
        {each.share, std::sqrt(both / 2), (each.of_sums - each.of_differences) / both});
  }
  std::ranges::stable_sort(populations, std::greater(), &MotionPopulation::share);
  return populations;
}

}  // namespace kaldi::internal::assign
