#include "cudamatrix/swarm/methods/cma-rates.h"

namespace kaldi::internal::swarm {

CmaRates RatesFor(const CmaLayout& layout, Numbers* weights) {
  const double n = layout.dim, population = layout.population;
  struct Sums {
    double plain = 0, squares = 0;
    double Effective() const { return plain * plain / squares; }
  } good, bad;
  weights->clear();
  for (int32 rank = 1; rank <= layout.population; ++rank) {
    const double weight = weights->emplace_back(portable::Log((population + 1) / (2 * rank)));
    Sums& sums = weight > 0 ? good : bad;
    sums.plain += std::abs(weight);
    sums.squares += weight * weight;
  }
  const double parents = good.Effective();
  // A diagonal has fewer numbers to learn (Ros and Hansen, 2008).
  const double haste = layout.is_diagonal ? (n + 2) / 3 : 1;
  CmaRates rates{};
  const auto gain_at = [&](double rate) { return std::sqrt(rate * (2 - rate) * parents); };
  rates.step_rate = (parents + 2) / (n + parents + 5);
  rates.step_gain = gain_at(rates.step_rate);
  rates.shape_rate =
      layout.is_diagonal ? 1 / std::sqrt(n) : (4 + parents / n) / (n + 4 + 2 * parents / n);
  rates.shape_gain = gain_at(rates.shape_rate);
  const double damping =
      1 + 2 * std::max(0.0, std::sqrt((parents - 1) / (n + 1)) - 1) + rates.step_rate;
  rates.step_response = rates.step_rate / damping;
  rates.inverse_of_usual_length = 1 / (std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n)));
  rates.longest_squared_path = n * (2 + 4 / (n + 1));
  rates.least_of_integer = std::min(0.2, parents / n);
  rates.rank_one = haste * 2 / ((n + 1.3) * (n + 1.3) + parents);
  rates.rank_many = std::min(1 - rates.rank_one, haste * 2 * (0.25 + parents + 1 / parents - 2) /
                                                     ((n + 2) * (n + 2) + parents));
  const double learning = rates.rank_one + rates.rank_many;
  // The last bound keeps the covariance positive, where one bad step can take up a share of it.
  const double largest_share = layout.is_diagonal ? 50 : n;
  const double negative =
      std::min({1 + rates.rank_one / rates.rank_many, 1 + 2 * bad.Effective() / (parents + 2),
                (1 - learning) / (largest_share * rates.rank_many)});
  for (double& weight : *weights) weight *= weight > 0 ? 1 / good.plain : negative / bad.plain;
  rates.sum_of_weights = 1 - negative;
  rates.generations_to_factor =
      layout.is_diagonal ? 1 : std::max(1, static_cast<int32>(0.5 / (n * learning)));
  return rates;
}

}  // namespace kaldi::internal::swarm
