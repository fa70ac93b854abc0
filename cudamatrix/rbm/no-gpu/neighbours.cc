// Takes the place of the neighbours' kernel in a build without the toolkit.
#include "cudamatrix/rbm/gpu/neighbours.h"

#include "cudamatrix/no-gpu/backend.h"

namespace kaldi::internal::rbm {

void CountNeighbours(Gpu, const NeighbourSearch&) { Refuse(); }

}  // namespace kaldi::internal::rbm
