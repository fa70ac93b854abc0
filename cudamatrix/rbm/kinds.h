#pragma once

#include <array>

#include "cudamatrix/rbm/ops/units.h"
#include "cudamatrix/rbm/rbm-layer.h"

namespace kaldi::internal::rbm {

inline constexpr std::array kAllUnits = {RbmUnits::kBernoulli, RbmUnits::kGaussian, RbmUnits::kSpin,
                                         RbmUnits::kCategorical, RbmUnits::kDrelu};

/// Returns use(the struct of these units).
template <class Use>
auto WithKind(RbmUnits units, const Use& use) {
  switch (units) {
    case RbmUnits::kBernoulli:
      return use(Bernoulli{});
    case RbmUnits::kGaussian:
      return use(Gaussian{});
    case RbmUnits::kSpin:
      return use(Spin{});
    case RbmUnits::kCategorical:
      return use(Categorical{});
    case RbmUnits::kDrelu:
      return use(Drelu{});
  }
  CUMATRIX_THROW << "there is no kind of unit number " << static_cast<int>(units);
}

template <class Kind>
constexpr bool kHasSites = std::is_same_v<Kind, Categorical>;

inline bool AreReal(RbmUnits units) {
  return WithKind(units, [](auto kind) { return kind.kIsReal; });
}

inline int32 NumShapes(RbmUnits units) {
  return WithKind(units, [](auto kind) { return kind.kShapes; });
}

/// A categorical layer has a variable for each site, and any other for each unit.
inline int32 NumVariables(const RbmLayer& layer) {
  return layer.NumStates().empty() ? layer.Dim() : static_cast<int32>(layer.NumStates().size());
}

}  // namespace kaldi::internal::rbm
