#pragma once

#include "kernels/random/source.h"
#include "matrix/patterns.h"

namespace kaldi::internal::rbm {

/// A Bernoulli layer's inputs are the product, whose c is either output. The other may be empty.
struct MinibatchLayer {
  Product<float> inputs;
  const float* bias;
  Span<float> states, means;
};

/// Whether the product is so small on the active GPU that a second launch would show.
bool IsMinibatch(const Product<float>& inputs);

/// In one launch, it gives the bits of the repeatable product and of SigmoidBinarize after it. Only
/// the states need the source, which must be Philox.
void InferMinibatch(const MinibatchLayer& layer, const RandomSource& source);

}  // namespace kaldi::internal::rbm
