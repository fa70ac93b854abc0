#include "cudamatrix/rbm/site-blocks.h"

#include <algorithm>
#include <numeric>

#include "cudamatrix/rbm/ops/sites-draw.h"

namespace kaldi::internal::rbm {

SiteBlocks::SiteBlocks(const RbmLayer& layer) : num_states(layer.NumStates()) {
  std::vector<int32> starts, order(num_states.size());
  layer.SiteStarts().CopyToVec(&starts);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int32 a, int32 b) { return num_states[a] > num_states[b]; });

  std::vector<int32> units, places(layer.Dim()), firsts = {0}, blocks;
  for (size_t first = 0; first < order.size(); first += kGroupUnits) {
    for (int32 state = 0; state < num_states[order[first]]; ++state) {
      blocks.push_back(static_cast<int32>(first / kGroupUnits));
      for (int32 place = 0; place < kGroupUnits; ++place) {
        const size_t n = first + SiteAtPlace(place);
        const bool exists = n < order.size() && state < num_states[order[n]];
        if (exists) places[starts[order[n]] + state] = static_cast<int32>(units.size());
        units.push_back(exists ? starts[order[n]] + state : -1);
      }
    }
    firsts.push_back(static_cast<int32>(blocks.size()));
  }
  blocks.resize(RoundUp(std::ssize(blocks), kWordUnits / kGroupUnits));
  unit_at_place.CopyFromVec(units);
  place_of_unit.CopyFromVec(places);
  first_groups.CopyFromVec(firsts);
  block_of_group.CopyFromVec(blocks);

  Vector<float> barred(unit_at_place.Dim());
  for (int32 place = 0; place < barred.Dim(); ++place)
    barred(place) = units[place] < 0 ? kBarred : 0;
  barred_ = barred;
  bias.Resize(1, barred.Dim());
}

CuMatrix<float> SiteBlocks::Arranged(const States& columns) const {
  if (columns.NumRows() == 0) return {};
  CuMatrix<float> arranged(columns.NumRows(), unit_at_place.Dim(), kUndefined);
  arranged.CopyCols(columns, unit_at_place);
  return arranged;
}

void SiteBlocks::Take(const Rbm& model) {
  if (weights.NumRows() != model.NumHidden())
    weights.Resize(model.NumHidden(), unit_at_place.Dim(), kUndefined);
  weights.CopyCols(model.Weights(), unit_at_place);
  bias.CopyCols(AsRow(model.VisibleBias()), unit_at_place);
  bias.AddVecToRows(1, barred_);
}

}  // namespace kaldi::internal::rbm
