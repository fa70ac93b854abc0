// Every use of Draw, as its functor and operands.
#pragma once

#include "kernels/ops/draws.h"
#include "kernels/ops/operands.h"
#include "kernels/random/source.h"

#define CUMATRIX_DRAWS(X, Real)                                             \
  X(op::DrawExponential<Real>, Out<Real>, InOrScalar<Real>)                 \
  X(op::DrawLogNormal<Real>, Out<Real>, InOrScalar<Real>, InOrScalar<Real>) \
  X(op::DrawDropoutMask<Real>, Out<Real>, InOrScalar<Real>)                 \
  X(op::DrawUniform<Real>, Out<Real>)                                       \
  X(op::DrawNormal<Real>, Out<Real>)                                        \
  X(op::AddNoise<Real>, InOut<Real>)                                        \
  X(op::Binarize<Real>, Out<Real>, In<Real>)                                \
  X(op::SigmoidBinarize<Real>, Out<Real>, OptionalOut<Real>, In<Real>, In<Real>)

#define CUMATRIX_ALL_DRAWS(X) \
  CUMATRIX_DRAWS(X, float) CUMATRIX_DRAWS(X, double) X(op::DrawWord, Out<uint32>)

// A backend's source file names its class `Backend`, and expands the second of these.
#define CUMATRIX_COMPILE_DRAW(...) \
  template void Backend::Draw(const RandomSource&, Extent, __VA_ARGS__);
#define CUMATRIX_COMPILE_DRAWS CUMATRIX_ALL_DRAWS(CUMATRIX_COMPILE_DRAW)
