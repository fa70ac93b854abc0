#pragma once

#include "cudamatrix/rbm/layers.h"
#include "cudamatrix/rbm/ops/layer-draw.h"

namespace kaldi::internal::rbm {

/// The states of a binary model's chains as bits, and its weights as integers. The draws need a
/// Philox generator.
class PackedChains {
 public:
  static bool Suit(const Rbm& model);

  PackedChains() = default;
  /// A copy holds nothing, and must be packed again.
  PackedChains(const PackedChains& /*other*/) {}
  PackedChains& operator=(const PackedChains&) = delete;

  /// Takes the visible states, unless one is neither 0 nor 1. It waits for the device. The units
  /// where `mask` is not 0 are then held, and it may be empty.
  bool Pack(const Rbm& model, const States& visible, const States& mask);
  bool IsPacked() const { return is_packed_; }
  void Forget() { is_packed_ = false; }

  /// The draws that follow use this model, which must not change meanwhile. `base` is that of the
  /// visible units at beta = 0, and is empty if the draws have no betas.
  void Use(const Rbm& model, const Biases& base);

  /// Draws one layer from the other. `states` gets a copy as floats.
  void Draw(Layer layer, CuRand<float>* rand, States* states = nullptr, Betas betas = {nullptr, 0});

  /// Draws the hidden layer at `to`. Each chain's log weight gets what it gains from `from` to
  /// `to`.
  void DrawForAnnealing(CuRand<float>* rand, Betas from, Betas to,
                        CuVectorBase<double>* log_weights);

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
  void RunWithGains(LayerDraw draw, CuRand<float>* rand, op::BlendTotal<double> sink);
  void Run(const LayerDraw& draw, CuRand<float>* rand) const;

  const Device* device_ = nullptr;
  int32 rows_ = 0;
  bool is_packed_ = false;
  LayerRoom visible_, hidden_;
  Storage<uint32> mask_, moved_;
  Storage<float> hidden_gains_;
  Matrix<float> weights_on_cpu_;  // Those that were cut last. To compare takes far less time.
};

}  // namespace kaldi::internal::rbm
