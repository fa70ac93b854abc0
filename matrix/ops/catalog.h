// Every use of a pattern, as its functor and operands. Each backend compiles these lists, so the
// classes that call the patterns need neither nvcc nor the patterns' code.
#pragma once

#include "matrix/ops/draws.h"
#include "matrix/ops/elementwise.h"
#include "matrix/ops/operands.h"
#include "matrix/ops/reductions.h"
#include "matrix/ops/row-wise.h"
#include "matrix/random/source.h"

#define CUMATRIX_MAPS(X, Real)                             \
  X(op::Copy, Out<Real>, In<float>)                        \
  X(op::Copy, Out<Real>, In<double>)                       \
  X(op::Copy, Out<Real>, Transposed<float>)                \
  X(op::Copy, Out<Real>, Transposed<double>)               \
  X(op::Copy, Out<Real>, GatheredRows<Real>)               \
  X(op::Set<Real>, Out<Real>)                              \
  X(op::Add<Real>, InOut<Real>)                            \
  X(op::Scale<Real>, InOut<Real>)                          \
  X(op::AddScaled<Real>, Blended<Real>, In<Real>)          \
  X(op::AddScaled<Real>, Blended<Real>, PerRow<Real>)      \
  X(op::AddScaled<Real>, InOut<Real>, Transposed<Real>)    \
  X(op::AddScaled<Real>, ScatteredRows<Real>, In<Real>)    \
  X(op::Multiply<Real>, InOut<Real>, In<Real>)             \
  X(op::Sigmoid<Real>, Out<Real>, In<Real>)                \
  X(op::ZeroAboveDiagonal<Real>, InOut<Real>, Coordinates) \
  X(op::StretchUnitInterval<Real>, InOut<Real>)

#define CUMATRIX_DRAWS(X, Real)              \
  X(op::DrawUniform<Real>, Out<Real>)        \
  X(op::DrawNormal<Real>, Out<Real>)         \
  X(op::AddNoise<Real>, InOut<Real>)         \
  X(op::Binarize<Real>, Out<Real>, In<Real>) \
  X(op::SigmoidBinarize<Real>, Out<Real>, OptionalOut<Real>, In<Real>, In<Real>)

#define CUMATRIX_TOTALS(X, Real) \
  X(op::Sum, In<Real>)           \
  X(op::Dot, In<Real>, In<Real>)

#define CUMATRIX_AXIS_TOTALS(X, Real) X(op::Sum, op::BlendTotal<Real>, In<Real>)

#define CUMATRIX_ROW_PROGRAMS(X, Real) X(op::SoftMax<Real>, Out<Real>, In<Real>)

// A backend's source file names its class `Backend` and expands the ones it implements.
#define CUMATRIX_COMPILE_MAP(...) template void Backend::Map(Extent, __VA_ARGS__);
#define CUMATRIX_COMPILE_DRAW(...) \
  template void Backend::Draw(const RandomSource&, Extent, __VA_ARGS__);
#define CUMATRIX_COMPILE_TOTAL(Reducer, ...) \
  template Reducer::Total Backend::ReduceAll(Extent, Reducer, __VA_ARGS__);
#define CUMATRIX_COMPILE_AXIS_TOTAL(...)                     \
  template void Backend::ReduceEachRow(Extent, __VA_ARGS__); \
  template void Backend::ReduceEachColumn(Extent, __VA_ARGS__);
#define CUMATRIX_COMPILE_ROW_PROGRAM(...) template void Backend::RowWise(Extent, __VA_ARGS__);
#define CUMATRIX_IN_BOTH_PRECISIONS(LIST, X) LIST(X, float) LIST(X, double)

#define CUMATRIX_COMPILE_MAPS CUMATRIX_IN_BOTH_PRECISIONS(CUMATRIX_MAPS, CUMATRIX_COMPILE_MAP)
#define CUMATRIX_COMPILE_DRAWS CUMATRIX_IN_BOTH_PRECISIONS(CUMATRIX_DRAWS, CUMATRIX_COMPILE_DRAW)
#define CUMATRIX_COMPILE_REDUCTIONS                                              \
  CUMATRIX_IN_BOTH_PRECISIONS(CUMATRIX_TOTALS, CUMATRIX_COMPILE_TOTAL)           \
  CUMATRIX_IN_BOTH_PRECISIONS(CUMATRIX_AXIS_TOTALS, CUMATRIX_COMPILE_AXIS_TOTAL) \
  CUMATRIX_IN_BOTH_PRECISIONS(CUMATRIX_ROW_PROGRAMS, CUMATRIX_COMPILE_ROW_PROGRAM)
