// Runs a formula's program for a swarm that is on a GPU.
#pragma once

#include "cudamatrix/swarm/formula-program.h"
#include "cudamatrix/swarm/fused-work.h"

namespace kaldi::internal::swarm {

/// The work's part for the CPU is set, and is used where no kernel can be had. That part keeps the
/// program alive. The data goes to the selected GPU now, and to any other when that needs it.
template <class Real>
void AddFormulaForGpu(const FormulaProgram& program, FusedWork<Real>* work);

}  // namespace kaldi::internal::swarm
