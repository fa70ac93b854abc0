#include "cudamatrix/swarm/methods/curvature.h"

#include "cudamatrix/swarm/methods/algebra.h"

namespace kaldi::internal::swarm {
namespace {

Numbers OnlyFree(Numbers x, const Numbers& is_free) {
  for (size_t i = 0; i < x.size(); ++i) x[i] = is_free[i] != 0 ? x[i] : 0;
  return x;
}

}  // namespace

void QuasiNewton::Learn(Numbers step, Numbers change_of_gradient) {
  const size_t most_pairs = step.size() > 1000 ? 10 : std::min<size_t>(10 + 3 * step.size(), 70);
  if (pairs_.size() >= most_pairs) pairs_.erase(pairs_.begin());
  pairs_.push_back({std::move(step), std::move(change_of_gradient)});
}

InverseCurvature QuasiNewton::Inverse(const Numbers& is_free, double first_guess) const {
  std::vector<Pair> pairs;
  Numbers products;
  for (const Pair& whole : pairs_) {
    Pair pair{OnlyFree(whole.step, is_free), OnlyFree(whole.change, is_free)};
    const double product = Dot(pair.step, pair.change), squared = Dot(pair.change, pair.change);
    if (!(product > 1e-12 * std::sqrt(squared * Dot(pair.step, pair.step)))) continue;
    first_guess = product / squared;
    products.push_back(product);
    pairs.push_back(std::move(pair));
  }
  return [=, kept = std::move(pairs)](Numbers x) {
    x = OnlyFree(std::move(x), is_free);
    Numbers shares(kept.size());
    for (size_t p = kept.size(); p-- > 0;)
      AddMultiple(-(shares[p] = Dot(kept[p].step, x) / products[p]), kept[p].change, &x);
    for (double& each : x) each *= first_guess;
    for (size_t p = 0; p < kept.size(); ++p)
      AddMultiple(shares[p] - Dot(kept[p].change, x) / products[p], kept[p].step, &x);
    return x;
  };
}

void QuasiNewton::Transfer(SearchArchive* archive, int32 dim) {
  archive->Each("<Pairs>", &pairs_, [&](Pair* pair) {
    archive->List("<Step>", &pair->step, dim);
    archive->List("<Change>", &pair->change, dim);
  });
}

InverseCurvature DampedInverse(const std::vector<Numbers>& curvature, const Numbers& scales,
                               double damping, const Numbers& is_free) {
  GrowingCholesky factor;
  for (size_t i = 0; i < curvature.size(); ++i) {
    Numbers row(i + 1);
    for (size_t j = 0; j <= i; ++j) row[j] = is_free[i] * is_free[j] != 0 ? curvature[i][j] : 0;
    row[i] += is_free[i] != 0 && scales[i] > 0 ? damping * scales[i] : 1;
    if (!factor.Append(std::move(row))) return nullptr;
  }
  return [=](Numbers x) { return factor.Solve(OnlyFree(std::move(x), is_free)); };
}

}  // namespace kaldi::internal::swarm
