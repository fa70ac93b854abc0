// Binary chains on the CPU. gpu/packed.h has the same calls.
#pragma once

#include "cudamatrix/rbm/ops/sites-draw.h"
#include "kernels/random/source.h"
#include "matrix/patterns.h"

namespace kaldi::internal::rbm {

constexpr int32 StepsOfWordPair(Cpu /*backend*/) { return kWordUnits * kWordUnits; }

/// It leaves the biases to CutLayer::TakeBias.
void CutWeights(Cpu backend, const CutLayer& hidden, const CutLayer& visible);
void DrawLayer(Cpu backend, const LayerDraw& draw, const RandomSource& source);
void DrawSites(Cpu backend, const SitesDraw& draw, const RandomSource& source);

}  // namespace kaldi::internal::rbm
