// Takes the place of the RBM's kernels in a build without the toolkit.
#include "cudamatrix/no-gpu/backend.h"
#include "cudamatrix/rbm/gpu/minibatch.h"
#include "cudamatrix/rbm/gpu/packed.h"

namespace kaldi::internal::rbm {

bool IsMinibatch(const Product<float>&) { Refuse(); }
void InferMinibatch(const MinibatchLayer&, const RandomSource&) { Refuse(); }
void CutWeights(Gpu, const CutLayer&, const CutLayer&) { Refuse(); }
void DrawSites(Gpu, const SitesDraw&, const RandomSource&) { Refuse(); }
void DrawLayer(Gpu, const LayerDraw&, const RandomSource&) { Refuse(); }

}  // namespace kaldi::internal::rbm
