#include "matrix/random/covariance-factor.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "base/integer-math.h"
#include "base/interruption.h"
#include "base/kaldi-error.h"
#include "matrix/random/rule-checks.h"

namespace kaldi::internal {
namespace {

using RowsOfDoubles = std::vector<std::vector<double>>;

/// Cholesky's method with the largest pivot first, on the covariance in given units.
class PivotedCholesky {
 public:
  PivotedCholesky(RowsOfDoubles covariance, std::vector<double> units)
      : rest_(std::move(covariance)), units_(std::move(units)), unused_(rest_.size()) {
    std::iota(unused_.begin(), unused_.end(), 0);
    for (const size_t i : unused_) {
      for (const size_t j : unused_) rest_[i][j] = rest_[i][j] / units_[i] / units_[j];
    }
  }

  /// Averages each element with its mirror image, unless a pair differs by more than `slack`.
  std::optional<Position> Symmetrise(double slack) {
    for (size_t i = 0; i < rest_.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        if (std::abs(rest_[i][j] - rest_[j][i]) > slack)
          return Position{static_cast<int64>(i), static_cast<int64>(j)};
        rest_[i][j] = rest_[j][i] = (rest_[i][j] + rest_[j][i]) / 2;
      }
    }
    return std::nullopt;
  }

  /// Nothing, if what it cannot explain is more than `slack`.
  std::optional<RowsOfDoubles> Factor(double least_pivot, double slack) {
    RowsOfDoubles factor;
    while (!unused_.empty()) {
      const auto pivot =
          std::ranges::max_element(unused_, {}, [&](size_t i) { return rest_[i][i]; });
      const double variance = rest_[*pivot][*pivot];
      // No element of a true covariance exceeds its largest variance, so then only noise is left.
      if (!(variance > least_pivot) || !IsWithin(*pivot, 2 * variance)) break;
      factor.push_back(Eliminate(*pivot));
      unused_.erase(pivot);
    }
    if (std::ranges::all_of(unused_, [&](size_t i) { return IsWithin(i, slack); })) return factor;
    return std::nullopt;
  }

 private:
  bool IsWithin(size_t row, double bound) const {
    return std::ranges::all_of(unused_, [&](size_t j) { return std::abs(rest_[row][j]) <= bound; });
  }

  /// Gives the factor's next row.
  std::vector<double> Eliminate(size_t pivot) {
    std::vector<double> loadings(rest_.size());
    const double root = std::sqrt(rest_[pivot][pivot]);
    ThrowIfInterrupted();
    for (const size_t i : unused_) loadings[i] = rest_[pivot][i] / root;
    for (const size_t i : unused_) {
      std::ranges::transform(
          rest_[i], loadings, rest_[i].begin(),
          [own = loadings[i]](double x, double other) { return x - own * other; });
    }
    for (const size_t i : unused_) loadings[i] *= units_[i];
    return loadings;
  }

  RowsOfDoubles rest_;
  std::vector<double> units_;
  std::vector<size_t> unused_;
};

template <class Real>
RowsOfDoubles FiniteRowsOnHost(const char* call, const Span<Real>& covariance) {
  const Storage<Real> copy(call, CpuDevice(), covariance.rows, covariance.cols);
  CopyBytes(copy.span, covariance);
  RowsOfDoubles rows;
  for (int32 r = 0; r < covariance.rows; ++r) {
    for (const double x : rows.emplace_back(copy.span.Row(r), copy.span.Row(r + 1))) {
      if (!std::isfinite(x))
        CUMATRIX_THROW << call << ": the covariance must be finite, and has " << ParameterText(x);
    }
  }
  return rows;
}

/// Each variable is first measured in its own units, so that a small variance keeps its digits. But
/// a covariance that came from a subtraction has errors in the units of its largest variance.
template <class Real>
RowsOfDoubles FactorOnHost(const char* call, const RowsOfDoubles& covariance) {
  constexpr bool kIsFloat = portable::kIsFloat<Real>;
  const size_t dim = covariance.size();
  double largest = std::numeric_limits<double>::min();
  for (size_t i = 0; i < dim; ++i) largest = std::max(largest, covariance[i][i]);
  const double least_pivot = std::sqrt(dim) * std::numeric_limits<Real>::epsilon();
  std::optional<Position> unequal;
  for (const bool in_own_units : {true, false}) {
    const double slack = in_own_units ? (kIsFloat ? 1e-4 : 1e-6) : (kIsFloat ? 2e-6 : 1e-9);
    std::vector<double> units(dim, std::sqrt(largest));
    for (size_t i = 0; in_own_units && i < dim; ++i)
      units[i] = std::sqrt(std::max(covariance[i][i], std::numeric_limits<double>::min()));
    PivotedCholesky cholesky(covariance, std::move(units));
    unequal = cholesky.Symmetrise(slack);
    if (unequal) continue;
    if (auto factor = cholesky.Factor(std::min(least_pivot, slack), slack))
      return *std::move(factor);
  }
  if (!unequal) CUMATRIX_THROW << call << ": the covariance is not positive semi-definite";
  const auto [row, col] = *unequal;
  CUMATRIX_THROW << call << ": the covariance is not symmetric: row " << row + 1 << ", column "
                 << col + 1 << " is " << ParameterText(covariance[row][col])
                 << ", and its mirror image is " << ParameterText(covariance[col][row]);
}

}  // namespace

template <class Real>
Storage<Real> FactorOfCovariance(const char* call, const Span<Real>& covariance,
                                 const Device& device, int32 padding) {
  CheckNotCapturing(device, call);
  const RowsOfDoubles rows = FactorOnHost<Real>(call, FiniteRowsOnHost(call, covariance));
  const auto rank = static_cast<int32>(std::max<size_t>(rows.size(), 1));
  const auto width = static_cast<int32>(RoundUp(covariance.cols, padding));
  const Storage<Real> padded(call, CpuDevice(), rank, width);
  std::fill_n(padded.span.data, padded.span.Size(), 0);
  for (int64 r = 0; r < std::ssize(rows); ++r) std::ranges::copy(rows[r], padded.span.Row(r));
  Storage<Real> factor(call, device, rank, width);
  CopyBytes(factor.span, padded.span);
  return factor;
}
template Storage<float> FactorOfCovariance(const char*, const Span<float>&, const Device&, int32);
template Storage<double> FactorOfCovariance(const char*, const Span<double>&, const Device&, int32);

}  // namespace kaldi::internal
