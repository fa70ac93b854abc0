#include "cudamatrix/swarm/methods/cma-penalties.h"

namespace kaldi::internal::swarm {
namespace {

/// The distance between the quartiles of a column, over these rows.
double SpreadOfColumn(const MatrixBase<double>& answers, const std::vector<int32>& rows,
                      int32 column) {
  Numbers values;
  for (const int32 r : rows) values.push_back(answers(r, column));
  std::ranges::sort(values);
  return values[values.size() - 1 - values.size() / 4] - values[values.size() / 4];
}

}  // namespace

void CmaPenalties::Rank(int32 run, const MatrixBase<double>& answers, double* keys) {
  std::vector<int32> finite;
  for (int32 r = 0; r < answers.NumRows(); ++r) {
    const bool is_finite = landscape_.ViolationOf(answers.Row(r)) < HUGE_VAL;
    keys[r] = is_finite ? answers(r, 0) : HUGE_VAL;
    if (is_finite) finite.push_back(r);
  }
  if (finite.empty()) return;
  if (run >= std::ssize(prices_)) prices_.resize(run + 1);
  Numbers& prices = prices_[run];
  prices.resize(landscape_.NumConstraints());
  const double rate = 2 / std::sqrt(landscape_.Variables().Dim() + 4.0);
  for (int32 c = 0; c < landscape_.NumConstraints(); ++c) {
    double above = 0;
    for (const int32 r : finite) above += answers(r, c + 1) > 0 ? 1 : 0;
    const bool is_equality = landscape_.IsEquality(c);
    if (above == 0 && !is_equality) continue;
    double& price = prices[c];
    if (price == 0) {
      price = SpreadOfColumn(answers, finite, 0) / SpreadOfColumn(answers, finite, c + 1);
      if (!std::isnormal(price)) price = 1;
    }
    const double share = above / static_cast<double>(finite.size());
    const double excess = is_equality ? std::abs(2 * share - 1) - 0.65 : share - 0.35;
    price = std::clamp(price * portable::Exp(rate * excess), 1e-150, 1e150);
    for (const int32 r : finite) keys[r] += price * landscape_.Miss(c, answers(r, c + 1));
  }
}

void CmaPenalties::Transfer(SearchArchive* archive) {
  archive->Each("<Prices>", &prices_, [&](Numbers* prices) { archive->List("<OfRun>", prices); });
}

}  // namespace kaldi::internal::swarm
