#include "cudamatrix/rbm/rbm-binarize.h"

#include "cudamatrix/rbm/seed-uses.h"

namespace kaldi::internal::rbm {

void BinarizeRows(RbmBinarizing how, uint64 seed, MatrixBase<float>* rows) {
  switch (how) {
    case RbmBinarizing::kSample:
      return RandFor(SeedUse::kBinarizing, seed).BinarizeProbs(*rows, rows);
    case RbmBinarizing::kThreshold:
      rows->Add(-0.5F);
      return rows->ApplyHeaviside();
    case RbmBinarizing::kNone:
      return;
  }
}

}  // namespace kaldi::internal::rbm
