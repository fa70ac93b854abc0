#include "cudamatrix/rbm/rbm-layer.h"

#include "base/number-text.h"
#include "cudamatrix/rbm/kinds.h"
#include "cudamatrix/rbm/nnet-format.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

std::vector<int32> StartsOf(const std::vector<int32>& num_states) {
  std::vector<int32> starts = {0};
  for (const int32 count : num_states) {
    if (count < 1) CUMATRIX_THROW << "a categorical site needs a state or more, not " << count;
    CheckLength("an RBM's layer", int64{starts.back()} + count);
    starts.push_back(starts.back() + count);
  }
  return starts;
}

}  // namespace

const char* RbmUnitsName(RbmUnits units) {
  return WithKind(units, [](auto kind) { return kind.kNameInFiles; });
}

const char* RbmUnitsFullName(RbmUnits units) {
  return WithKind(units, [](auto kind) { return kind.kName; });
}

RbmUnits RbmUnitsFromName(const std::string& name) {
  std::string known;
  for (const RbmUnits units : kAllUnits) {
    if (IsName(name, RbmUnitsName(units)) || IsName(name, RbmUnitsFullName(units))) return units;
    known += known.empty() ? "" : units == kAllUnits.back() ? " or " : ", ";
    known += RbmUnitsFullName(units);
  }
  CUMATRIX_THROW << "a layer's type must be " << known << ", not " << Quoted(name, 40);
}

RbmLayer::RbmLayer(int32 num_units, RbmUnits units) : units_(units) {
  if (num_units < 1) CUMATRIX_THROW << "an RBM needs a unit in each layer, not " << num_units;
  bias_.Resize(num_units);
  shapes_.Resize(3, num_units);
  shapes_.RowRange(0, 2).Set(1);
  if (units != RbmUnits::kCategorical) return;
  num_states_ = {num_units};
  site_starts_.CopyFromVec(StartsOf(num_states_));
}

RbmLayer::RbmLayer(const std::vector<int32>& num_states)
    : RbmLayer(StartsOf(num_states).back(), RbmUnits::kCategorical) {
  num_states_ = num_states;
  site_starts_.CopyFromVec(StartsOf(num_states));
}

}  // namespace kaldi
