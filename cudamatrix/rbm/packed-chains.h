#pragma once

#include "cudamatrix/rbm/layers.h"

namespace kaldi::internal::rbm {

/// The states of a binary model's chains as bits, for a GPU's tensor cores.
class PackedChains {
 public:
  static bool Suit(const Rbm& model);

  /// Takes the visible states, unless one is neither 0 nor 1. It waits for the device.
  bool Pack(const Rbm& model, const States& visible);

  /// Draws one layer from the other, with a Philox generator. The floats are written if asked for.
  void Draw(const Rbm& model, Layer layer, CuRand<float>* rand, States* states,
            const gpu::Annealing* annealing = nullptr, States* activations = nullptr);

 private:
  int32 rows_ = 0;
  CuArray<uint32> visible_, hidden_;
};

}  // namespace kaldi::internal::rbm
