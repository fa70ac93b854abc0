#pragma once

#include <string>
#include <vector>

#include "cudamatrix/cu-array.h"
#include "cudamatrix/cu-matrix.h"

namespace kaldi {

/// # Kinds of unit

/// The kinds of unit. Each gives the values of a unit x, and its term in the energy, for the bias b
/// and the precision c.
enum class RbmUnits {
  kBernoulli,    ///< 0 or 1, with the term `-b x`.
  kGaussian,     ///< Any real, with the term `c (x - b / c)^2 / 2`.
  kSpin,         ///< -1 or 1, with the term `-b x`.
  kCategorical,  ///< 0 or 1, with the term `-b x`. Exactly one unit of each site is 1.
  /// A double ReLU: any real, with the term `c x^2 / 2 - b x - kink |x|`. It has one precision
  /// above 0, and another below.
  kDrelu
};

/// The name in a model's file, where Kaldi's are "bern" and "gauss".
const char* RbmUnitsName(RbmUnits units);
/// The full name, such as "bernoulli".
const char* RbmUnitsFullName(RbmUnits units);
/// Parses either name, in upper or lower case.
RbmUnits RbmUnitsFromName(const std::string& name);

/// One layer of an RBM, on the selected device. Its biases and kinks start at 0, and its precisions
/// at 1.
class RbmLayer {
 public:
  RbmLayer() = default;
  /// A layer of one kind of unit. Categorical units make a single site.
  RbmLayer(int32 num_units, RbmUnits units);
  /// A categorical layer, whose sites have these numbers of states. Each state is a unit.
  explicit RbmLayer(const std::vector<int32>& num_states);

  /// The kind of unit.
  RbmUnits Units() const { return units_; }
  /// The number of units.
  int32 Dim() const { return bias_.Dim(); }
  /// The number of states of each site. It is empty unless the units are categorical.
  const std::vector<int32>& NumStates() const { return num_states_; }
  /// The first unit of each site, followed by Dim().
  const CuArrayBase<int32>& SiteStarts() const { return site_starts_; }
  /// Whether the other layer has the same kind of unit, the same size and the same sites.
  bool HasFormOf(const RbmLayer& other) const {
    return units_ == other.units_ && Dim() == other.Dim() && num_states_ == other.num_states_;
  }

  /// The bias of each unit.
  CuVectorBase<float>& Bias() { return bias_; }
  const CuVectorBase<float>& Bias() const { return bias_; }
  /// The precisions of Gaussian units, and of dReLU units above 0.
  CuSubVector<float> Precisions() const { return shapes_.Row(0); }
  /// The precisions of dReLU units below 0, and their kinks.
  CuSubVector<float> NegativePrecisions() const { return shapes_.Row(1); }
  CuSubVector<float> Kinks() const { return shapes_.Row(2); }
  /// The precisions, the negative precisions and the kinks, as the three rows of a matrix.
  CuMatrixBase<float>& Shapes() { return shapes_; }
  const CuMatrixBase<float>& Shapes() const { return shapes_; }

 private:
  RbmUnits units_ = RbmUnits::kBernoulli;
  CuVector<float> bias_;
  CuMatrix<float> shapes_;
  std::vector<int32> num_states_;
  CuArray<int32> site_starts_;
};

}  // namespace kaldi
