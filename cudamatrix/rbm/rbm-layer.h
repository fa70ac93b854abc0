#pragma once

#include <string>
#include <vector>

#include "cudamatrix/cu-array.h"
#include "cudamatrix/cu-matrix.h"

namespace kaldi {

/// The values of a unit x, and its term in the energy, for the bias b and the precision c.
enum class RbmUnits {
  kBernoulli,    ///< 0 or 1: -b x
  kGaussian,     ///< Any real: c (x - b / c)^2 / 2
  kSpin,         ///< -1 or 1: -b x
  kCategorical,  ///< 0 or 1, with exactly one 1 in each site: -b x
  kDrelu         ///< Any real: c x^2 / 2 - b x - kink |x|, with another c below 0
};

/// As in files, where Kaldi's names are "bern" and "gauss".
const char* RbmUnitsName(RbmUnits units);
/// Such as "bernoulli".
const char* RbmUnitsFullName(RbmUnits units);
/// Takes either, in any case.
RbmUnits RbmUnitsFromName(const std::string& name);

/// One layer of an RBM, on the selected device. Its biases and kinks start at 0, and its precisions
/// at 1.
class RbmLayer {
 public:
  RbmLayer() = default;
  /// Categorical units make one site.
  RbmLayer(int32 num_units, RbmUnits units);
  /// Categorical sites with these numbers of states. Each state is a unit.
  explicit RbmLayer(const std::vector<int32>& num_states);

  RbmUnits Units() const { return units_; }
  int32 Dim() const { return bias_.Dim(); }
  /// It is empty unless the units are categorical.
  const std::vector<int32>& NumStates() const { return num_states_; }
  /// The first unit of each of those sites, and then Dim().
  const CuArrayBase<int32>& SiteStarts() const { return site_starts_; }
  bool HasFormOf(const RbmLayer& other) const {
    return units_ == other.units_ && Dim() == other.Dim() && num_states_ == other.num_states_;
  }

  CuVectorBase<float>& Bias() { return bias_; }
  const CuVectorBase<float>& Bias() const { return bias_; }
  /// Of Gaussian units, and of dReLU units above 0.
  CuSubVector<float> Precisions() const { return shapes_.Row(0); }
  CuSubVector<float> NegativePrecisions() const { return shapes_.Row(1); }
  CuSubVector<float> Kinks() const { return shapes_.Row(2); }
  /// Those three, as rows.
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
