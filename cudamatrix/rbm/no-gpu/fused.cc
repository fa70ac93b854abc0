// Takes the place of the RBM's kernels in a build without the toolkit.
#include "cudamatrix/rbm/gpu/fused.h"

#include "cudamatrix/no-gpu/backend.h"

namespace kaldi::internal::gpu {

bool IsMinibatch(const Span<float>&, const Span<float>&) { Refuse(); }
void InferLayer(const BernoulliLayer&, const Span<float>&, const RandomSource&, const Span<float>&,
                const Span<float>&) {
  Refuse();
}
void FollowGradient(const MovingLayer&, const MovingLayer&, const Span<float>&, const Span<float>&,
                    StepSizes) {
  Refuse();
}
bool FitsPackedChains(const Span<float>&) { Refuse(); }
void PackStates(const Span<float>&, uint32*, int32*) { Refuse(); }
void DrawPacked(const PackedDraw&, const RandomSource&, const Annealing*) { Refuse(); }

}  // namespace kaldi::internal::gpu
