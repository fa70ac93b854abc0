// The execution patterns on the GPU. matrix/patterns.h describes them. Each queues its work on
// the calling thread's stream.
#pragma once

#include "matrix/device.h"
#include "matrix/patterns.h"

namespace kaldi::internal {

struct Gpu {
  template <class Functor, class... Operands>
  static void Map(Extent, Functor, Operands...);
  template <class Functor, class... Operands>
  static void Draw(const RandomSource&, Extent, Functor, Operands...);
  template <class Sampler, class T, class... Parameters>
  static void Sample(const RandomSource&, Extent, Out<T>, Parameters...);
  template <class Reducer, class... Operands>
  static typename Reducer::Total ReduceAll(Extent, Reducer, Operands...);
  template <class Reducer, class Sink, class... Operands>
  static void ReduceEachRow(Extent, Reducer, Sink, Operands...);
  template <class Reducer, class Sink, class... Operands>
  static void ReduceEachColumn(Extent, Reducer, Sink, Operands...);
  template <class Program, class Output, class... Inputs>
  static void RowWise(Extent, Program, Output, Inputs...);
  template <class Program, class Input>
  static void SearchEachRow(Extent, Program, Input);
  template <class Real>
  static void Gemm(const Product<Real>&);
  template <class Real>
  static void Syrk(const Product<Real>&);
  template <class Real>
  static void GemmBatch(const std::vector<Product<Real>>&);
};

}  // namespace kaldi::internal
