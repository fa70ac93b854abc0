#pragma once

#include "cudamatrix/rbm/layers.h"

namespace kaldi::internal::rbm {

/// A categorical layer in the order of ops/sites-draw.h. A site with fewer states than others in
/// its block gets more, which are never drawn.
class SiteBlocks {
 public:
  explicit SiteBlocks(const RbmLayer& layer);

  /// The same columns in that order.
  CuMatrix<float> Arranged(const States& columns) const;
  /// Keeps the model's weights and visible bias in that order.
  void Take(const Rbm& model);

  std::vector<int32> num_states;
  CuArray<int32> unit_at_place, place_of_unit, first_groups, block_of_group;
  CuMatrix<float> weights, bias;

 private:
  CuVector<float> barred_;  // What a state's bias gains if it does not exist.
};

}  // namespace kaldi::internal::rbm
