// Draws on the CPU. A tile is a small fill of its own, by the same patterns as CuRand's.
#pragma once

#include <functional>

#include "cudamatrix/expr/cpu/functions.h"
#include "cudamatrix/expr/plan.h"
#include "matrix/random/generator.h"

namespace kaldi::internal::fusion::cpu {

/// Moves the generator past the plan's fills, and calls run(a source for each of Plan::draws). The
/// sources are independent, so passes may use them in any order.
void WithSources(const Plan& plan, bool is_double, Generator* generator,
                 const std::function<void(const std::vector<RandomSource>&)>& run);

/// The elements from `first` on. Tausworthe's states must not wrap around within them, and each
/// state's elements must be drawn once and in order.
template <class Real>
void DrawTile(Law law, RandomSource source, int64 first, int64 count,
              const Values<Real>* parameters, Real* results);

/// All of a draw of whole rows.
template <class Real>
void DrawRows(Law law, const RandomSource& source, const std::vector<Span<Real>>& parameters,
              const Span<Real>& results);

}  // namespace kaldi::internal::fusion::cpu
