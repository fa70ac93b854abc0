// Every use of Draw, as its functor and operands. The C interface is built on the same list.
#pragma once

#include "matrix/ops/draws.h"
#include "matrix/ops/operands.h"
#include "matrix/random/source.h"

#define CUMATRIX_DRAWS(X, Real)              \
  X(op::DrawUniform<Real>, Out<Real>)        \
  X(op::DrawNormal<Real>, Out<Real>)         \
  X(op::AddNoise<Real>, InOut<Real>)         \
  X(op::Binarize<Real>, Out<Real>, In<Real>) \
  X(op::SigmoidBinarize<Real>, Out<Real>, OptionalOut<Real>, In<Real>, In<Real>)

#define CUMATRIX_IN_BOTH_PRECISIONS(LIST, X) LIST(X, float) LIST(X, double)

// A backend's source file names its class `Backend`, and expands the second of these.
#define CUMATRIX_COMPILE_DRAW(...) \
  template void Backend::Draw(const RandomSource&, Extent, __VA_ARGS__);
#define CUMATRIX_COMPILE_DRAWS CUMATRIX_IN_BOTH_PRECISIONS(CUMATRIX_DRAWS, CUMATRIX_COMPILE_DRAW)
