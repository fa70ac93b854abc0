// The RBM's fused kernels. Each gives what the patterns would, up to the rounding of its product,
// and uses the same Philox words.
#pragma once

#include "cudamatrix/rbm/ops/functors.h"
#include "kernels/random/source.h"

namespace kaldi::internal::gpu {

/// A layer of Bernoulli units, and its weights from the other layer.
struct BernoulliLayer {
  Span<float> weights;  ///< A row for each hidden unit.
  const float* bias;
  bool is_hidden;

  int32 Units() const { return is_hidden ? weights.rows : weights.cols; }
  int32 GivenUnits() const { return is_hidden ? weights.cols : weights.rows; }
};

// Minibatches, where launches cost more than arithmetic.

/// Whether the next two suit these weights and rows of units, which are on a GPU.
bool IsMinibatch(const Span<float>& weights, const Span<float>& rows);

/// Either output may be empty. Only `states` needs the source.
void InferLayer(const BernoulliLayer& layer, const Span<float>& given, const RandomSource& source,
                const Span<float>& states, const Span<float>& means);

struct MovingLayer {
  Span<float> rows;  ///< The data's, and then as many of the model's.
  const float* centre;
  float *bias, *velocity;
};

/// Moves the velocities by the gradient of the centred rows, and the parameters by the velocities.
void FollowGradient(const MovingLayer& visible, const MovingLayer& hidden,
                    const Span<float>& weights, const Span<float>& velocity, StepSizes sizes);

// Many chains of a binary model, whose states are kept as bits.

/// Whether this card can hold the weights as the next functions need.
bool FitsPackedChains(const Span<float>& weights);

/// A word holds 32 states. Rows and units are padded to multiples of this.
constexpr int32 kPackedTile = 64;

/// Sets `*is_grey` to 1 if a state is neither 0 nor 1.
void PackStates(const Span<float>& states, uint32* bits, int32* is_grey);

struct PackedDraw {
  BernoulliLayer layer;
  int32 rows;
  const uint32* given;
  uint32* drawn;
  Span<float> states, activations;  ///< Either may be empty.
};

/// The layer is drawn at `beta`, and adds its part of each row's gain in log weight.
struct Annealing {
  const float* base;
  float beta;
  float other_beta;  ///< The one before for the hidden layer, and the next for the visible.
  double* gains;     ///< A column for each chain, and a row for each kGainUnits units or more.
};
constexpr int32 kGainUnits = 32;

void DrawPacked(const PackedDraw& draw, const RandomSource& source,
                const Annealing* annealing = nullptr);

}  // namespace kaldi::internal::gpu
