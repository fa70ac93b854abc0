/// Include `cudamatrix/cu-matrix-lib.h`, or `matrix/matrix-lib.h` for the host classes alone.
///
/// Host classes (`Matrix`, `Vector`) always live in host memory. Cu classes (`CuMatrix`,
/// `CuVector`) live on the [selected device](docs/devices.md), which is a GPU or the CPU. The two
/// kinds share nearly all of their members, and each section below names the classes that it
/// applies to. [Matrices and vectors](docs/matrices.md) has the rules for sizes, errors and
/// aliasing.
///
/// ```cpp
/// CuMatrix<float> x(100, 40), weights(10, 40), y(100, 10);
/// x.Set(1);
/// weights.Set(0.5);
/// y.AddMatMat(1, x, kNoTrans, weights, kTrans, 0);  // Y = X * W'
/// y.ColRange(0, 5).Scale(2);                        // A view of the first five columns.
/// const Matrix<float> on_host(y);
/// KALDI_ASSERT(on_host(0, 0) == 40 && on_host(0, 9) == 20);
/// ```
///
/// In the formulas, Y or y is the object whose member is called, `'` is a transpose, and `.*` and
/// `./` work element by element. An operand that is passed with `kTrans` stands for its transpose.
/// Wherever there is a `beta`, a value of 0 ignores the old contents of Y, even NaN.
#pragma once

#include "cudamatrix/cu-block-matrix.h"
#include "cudamatrix/cu-compressed-matrix.h"
#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/distribution-checks.h"
#include "cudamatrix/distributions.h"
#include "cudamatrix/host-mirror.h"
#include "matrix/matrix-lib.h"
