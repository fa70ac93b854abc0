// The steps of the draws that make a row from a row of parameters.
#pragma once

#include "kernels/ops/operands.h"
#include "kernels/random/continuous.h"

namespace kaldi::internal {

/// ln of a gamma, which for a small shape is far below ln of the least double. A shape of 0 gives
/// minus infinity.
template <class Real>
struct LogOfGammaSampler {
  using Value = double;
  static constexpr Rule kRules[1] = {{"alpha", Domain::kNotNegative}};
  static constexpr int kWords = StandardGamma<Real>::kWords;
  Real shape;

  CUMATRIX_HOST_DEVICE Trial<double> Try(const uint32* words) const {
    constexpr double kLeast = 1e-306;  // Below it, the quotient might overflow.
    StandardGamma<Real> gamma{shape};
    Trial<Real> trial = gamma.template TryUnshrunk<true>(words);
    const double log = portable::LogOfPositive(double{trial.value}) +
                       gamma.LogOfShrinker(words) / (shape > kLeast ? shape : kLeast);
    return {shape > 0 ? log : -portable::kInfinity<double>, trial.accepted};
  }
  CUMATRIX_HOST_DEVICE double Fallback() const { return portable::Log(double{shape}); }
};

/// ln of an exponential time at the rate of a weight. Items finish in the order in which successive
/// draws would take them (Efraimidis and Spirakis, 2006). One of no weight never does.
struct FinishSampler {
  using Value = double;
  static constexpr Rule kRules[1] = {{"weight", Domain::kNotNegative}};
  static constexpr int kWords = 4;
  double weight;

  CUMATRIX_HOST_DEVICE Trial<double> Try(const uint32* words) const {
    const double time = -LogUniformVariate<double>::Convert(words);
    return {portable::LogOfPositive(time) - portable::Log(weight), true};
  }
  CUMATRIX_HOST_DEVICE static double Fallback() { return 0; }
};

namespace op {

/// A sum of exponentials, as sum * e^largest.
struct ScaledSums {
  InOut<double> largest, sum;
};

/// Position (r, c) joins the terms c, c + count, c + 2 count, ... of row r. The order of a row's
/// arithmetic then follows from its length alone.
struct JoinExponentials {
  static constexpr bool kHasLongLoop = true;
  static constexpr int32 kMostTerms = 16;
  ScaledSums terms;  ///< With no data for `sum`, each is 1.
  int64 length;
  ScaledSums joined;
  int64 count;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    double largest = -portable::kInfinity<double>, sum = 0;
    for (int64 i = p.col; i < length; i += count) {
      const double log = terms.largest.At(p.row, i);
      largest = log > largest ? log : largest;
    }
    for (int64 i = p.col; i < length; i += count) {
      const double log = terms.largest.At(p.row, i);
      sum = portable::Fma(portable::Decay(log == largest ? 0 : log - largest),
                          terms.sum.data != nullptr ? terms.sum.At(p.row, i) : 1, sum);
    }
    *joined.largest.Address(p) = largest;
    *joined.sum.Address(p) = sum;
  }
};

/// The share of e^log in its row's sum.
template <class Real>
struct ShareOfExponential {
  static constexpr bool kIsCostly = true;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, double log, double largest, double sum) const {
    const double share = portable::Decay(log - largest) / sum;
    y = share == share ? static_cast<Real>(share) : portable::kNan<Real>;
  }
};

template <class Real>
struct WeightOfLogit {
  static constexpr bool kIsCostly = true;
  CUMATRIX_HOST_DEVICE void operator()(Real& weight, Real logit, Real largest) const {
    weight = portable::Exp(logit - largest);
  }
};

/// Position (r, c) gets the item that finishes in place c of race r, or -1 if a weight is not valid
/// or too few items finish.
struct TakeFinishers {
  In<double> times;
  In<int32> order;
  int32 items, wanted;

  template <class T>
  CUMATRIX_HOST_DEVICE void operator()(T& y, Position p) const {
    const double last = times.At(p.row, order.At(p.row, items - 1));
    const double last_wanted = times.At(p.row, order.At(p.row, wanted - 1));
    const bool is_valid = last == last && last_wanted < portable::kInfinity<double>;
    y = static_cast<T>(is_valid ? *order.Address(p) : -1);
  }
};

/// y = mean + normals * factor, where position (r, c) is that of a tile. Each value adds its
/// products in rising order, and then its mean.
template <class Real>
struct CorrelateNormals {
  static constexpr bool kHasLongLoop = true;
  static constexpr int kTileRows = 4, kTileCols = 8;
  In<Real> normals;
  InOrScalar<Real> mean;
  In<Real> factor;  ///< Its rows are padded to whole tiles.
  int32 rank;
  Out<Real> y;
  Extent extent;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const Position corner{p.row * kTileRows, p.col * kTileCols};
    const Real* rows[kTileRows];
    CUMATRIX_UNROLL
    for (int r = 0; r < kTileRows; ++r)
      rows[r] = normals.Address({corner.row + r < extent.rows ? corner.row + r : corner.row, 0});
    Real sums[kTileRows][kTileCols] = {};
    for (int32 k = 0; k < rank; ++k) {
      const Real* loadings = factor.Address({k, corner.col});
      CUMATRIX_UNROLL
      for (int r = 0; r < kTileRows; ++r) {
#ifndef __CUDACC__
#pragma GCC unroll 1  // g++ vectorises this only while it is a loop.
#endif
        for (int c = 0; c < kTileCols; ++c)
          sums[r][c] = portable::Fma(rows[r][k], loadings[c], sums[r][c]);
      }
    }
    CUMATRIX_UNROLL
    for (int r = 0; r < kTileRows; ++r) {
      CUMATRIX_UNROLL
      for (int c = 0; c < kTileCols; ++c) {
        const Position at{corner.row + r, corner.col + c};
        if (at.row >= extent.rows || at.col >= extent.cols) continue;
        const Real centre = mean.template Load<1>(at).at[0];
        *y.Address(at) =
            IsIn<Real>(Domain::kFinite, centre) ? centre + sums[r][c] : portable::kNan<Real>;
      }
    }
  }
};

}  // namespace op
}  // namespace kaldi::internal
