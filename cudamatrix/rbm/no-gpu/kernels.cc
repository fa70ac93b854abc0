// Takes the place of the RBM's kernels in a build without the toolkit.
#include "cudamatrix/no-gpu/backend.h"
#include "cudamatrix/rbm/gpu/minibatch.h"
#include "cudamatrix/rbm/gpu/packed.h"

namespace kaldi::internal::rbm {

bool IsMinibatch(const Product<float>&) { gpu::Refuse(); }
void InferMinibatch(const MinibatchLayer&, const RandomSource&) { gpu::Refuse(); }
void CutWeights(Gpu, const CutLayer&, const CutLayer&) { gpu::Refuse(); }
void DrawLayer(Gpu, const LayerDraw&, const RandomSource&) { gpu::Refuse(); }

}  // namespace kaldi::internal::rbm
