// Every use of Draw, as its functor and operands.
#pragma once

#include "kernels/ops/operands.h"
#include "kernels/ops/transforms.h"
#include "kernels/random/distribution-list.h"
#include "kernels/random/source.h"

#define CUMATRIX_DRAWS(X, Real)                \
  X(op::DrawUniform<Real>, Out<Real>)          \
  X(op::DrawNormal<Real>, Out<Real>)           \
  X(op::DrawStretchedUniform<Real>, Out<Real>) \
  X(op::DrawScaledNormal<Real>, Out<Real>)     \
  X(op::AddNoise<Real>, InOut<Real>)           \
  X(op::Binarize<Real>, Out<Real>, In<Real>)   \
  X(op::SigmoidBinarize<Real>, Out<Real>, OptionalOut<Real>, In<Real>, In<Real>)

// A source file defines CUMATRIX_COMPILE_DRAW(functor, operands...), and expands the last of these.
#define CUMATRIX_COMPILE_DRAWN(Name, Type, Real, count, ...) \
  CUMATRIX_COMPILE_DRAW(Type, Out<Real>, CUMATRIX_PARAMETERS_##count(Real))
#define CUMATRIX_COMPILE_DRAWS_OF(Real)       \
  CUMATRIX_DRAWS(CUMATRIX_COMPILE_DRAW, Real) \
  CUMATRIX_DRAWN_DISTRIBUTIONS(CUMATRIX_COMPILE_DRAWN, Real)
#define CUMATRIX_COMPILE_DRAWS     \
  CUMATRIX_COMPILE_DRAWS_OF(float) \
  CUMATRIX_COMPILE_DRAWS_OF(double) CUMATRIX_COMPILE_DRAW(op::DrawWord, Out<uint32>)
