#pragma once

#include <optional>

#include "cudamatrix/rbm/ops/layer-draw.h"
#include "cudamatrix/rbm/site-blocks.h"

namespace kaldi::internal::rbm {

/// The states of a binary model's chains as bits, and its weights as integers. The draws need a
/// Philox generator.
class PackedChains {
 public:
  /// Categorical visible units suit too, but only at beta = 1.
  static bool Suit(const Rbm& model, bool is_tempered = true);

  PackedChains() = default;
  /// A copy holds nothing, and must be packed again.
  PackedChains(const PackedChains& /*other*/) {}
  PackedChains& operator=(const PackedChains&) = delete;

  /// Takes the visible states, unless one is neither 0 nor 1. It waits for the device. The units
  /// where `mask` is not 0 are then held, and it may be empty.
  bool Pack(const Rbm& model, const States& visible, const States& mask);
  /// For sites, the first must start a band.
  void Place(const RowPlaces& places) { places_ = places; }
  bool IsPacked() const { return is_packed_; }
  bool HasSitesOf(const Rbm& model) const {
    const std::vector<int32>& sites = model.VisibleLayer().NumStates();
    return blocks_ ? blocks_->num_states == sites : sites.empty();
  }
  void Forget() { is_packed_ = false; }

  /// The draws that follow use this model, which must not change meanwhile. `base` is that of the
  /// visible units at beta = 0, and is empty if the draws have no betas.
  void Use(const Rbm& model, const Biases& base);

  /// Draws one layer from the other. `states` gets a copy as floats.
  void Draw(Layer layer, CuRand<float>* rand, States* states = nullptr, Betas betas = {nullptr, 0});

  /// Draws one layer at `beta` from each chain's own base, and keeps its gains. It needs Use() with
  /// no base.
  void DrawForAnnealing(Layer layer, CuRand<float>* rand, Betas beta, const OwnBases& bases,
                        bool gains_with_inputs);
  /// Adds `factor` times the gains of both layers.
  void AddAnnealingGains(double factor, CuVectorBase<double>* log_weights) const;

  /// Draws the hidden layer both as each chain would at its own beta, and in its partner's place.
  /// `gains` gets what its log weight would gain by the move.
  void DrawForSwaps(CuRand<float>* rand, Betas own, Betas partners, const op::Ladder& ladder,
                    CuVectorBase<double>* gains);
  /// A chain that is not its own source takes what that one drew in its place.
  void TakeSwaps(const int32* sources);

  /// For the first rows.
  void Unpack(Layer layer, States* states) const;

 private:
  struct LayerRoom {
    Storage<uint32> states;
    Storage<int32> steps, outliers;
    Storage<FourUnits> fours;
    CutLayer cut{};
  };

  StateBits BitsOf(const Storage<uint32>& room) const;
  const LayerRoom& RoomOf(Layer layer) const {
    return layer == Layer::kHidden ? hidden_ : visible_;
  }
  LayerDraw DrawOf(Layer layer) const;
  void DrawVisibleSites(CuRand<float>* rand);
  void ReserveGains(int32 words, LayerDraw* draw);
  void Run(const LayerDraw& draw, CuRand<float>* rand) const;

  const Device* device_ = nullptr;
  int32 rows_ = 0;
  RowPlaces places_;
  bool is_packed_ = false;
  LayerRoom visible_, hidden_;
  Storage<uint32> mask_, moved_;
  Storage<float> gains_;
  std::optional<SiteBlocks> blocks_;
  Storage<uint8> choices_;
  Matrix<float> weights_on_cpu_;  // Those that were cut last. To compare takes far less time.
};

}  // namespace kaldi::internal::rbm
