// Binary chains on a GPU's integer tensor cores. cpu-packed.h has the same calls.
#pragma once

#include "cudamatrix/gpu/patterns.h"
#include "cudamatrix/rbm/ops/sites-draw.h"
#include "kernels/random/source.h"

namespace kaldi::internal::rbm {

/// How many numbers CutLayer::steps needs for a word of units and a word of their depth.
constexpr int32 StepsOfWordPair(Gpu /*backend*/) { return kWordUnits * kWordUnits * 3 / 4; }

void CutWeights(Gpu backend, const CutLayer& hidden, const CutLayer& visible);
void DrawLayer(Gpu backend, const LayerDraw& draw, const RandomSource& source);
void DrawSites(Gpu backend, const SitesDraw& draw, const RandomSource& source);

}  // namespace kaldi::internal::rbm
