// Takes the place of the GPU's patterns in a build without the toolkit. No object can be on a GPU
// there, so none of this is reached.
#pragma once

#include "base/kaldi-error.h"
#include "cudamatrix/gpu/patterns.h"

namespace kaldi::internal {

constexpr const char* kNoCuda = "this build has no CUDA support";

[[noreturn]] inline void Refuse() { CUMATRIX_THROW << kNoCuda; }

template <class Functor, class... Operands>
void Gpu::Map(Extent, Functor, Operands...) {
  Refuse();
}
template <class Reducer, class... Operands>
typename Reducer::Total Gpu::ReduceAll(Extent, Reducer, Operands...) {
  Refuse();
}
template <class Reducer, class Sink, class... Operands>
void Gpu::ReduceEachRow(Extent, Reducer, Sink, Operands...) {
  Refuse();
}
template <class Reducer, class Sink, class... Operands>
void Gpu::ReduceEachColumn(Extent, Reducer, Sink, Operands...) {
  Refuse();
}
template <class Program, class Output, class... Inputs>
void Gpu::RowWise(Extent, Program, Output, Inputs...) {
  Refuse();
}
template <class Program, class Input>
void Gpu::SearchEachRow(Extent, Program, Input) {
  Refuse();
}
template <class Sampler, class T, class... Parameters>
void Gpu::Sample(const RandomSource&, Extent, Out<T>, Parameters...) {
  Refuse();
}

}  // namespace kaldi::internal
