/// Include `cudamatrix/expr/expr-lib.h`. This is the C++ side of [formulas](docs/formulas.md). It
/// needs C++17, and its names are in `kaldi::expr`. Here an Adam step updates three matrices in one
/// pass, and the weights are then stored in 16 bits:
///
/// ```cpp
/// #include "cudamatrix/expr/expr-lib.h"
/// using namespace kaldi::expr;
///
/// Matrix<float> weights(30, 40), gradient(30, 40), m(30, 40), v(30, 40);
/// gradient.Set(2);
/// const Expr new_m = 0.9 * m + 0.1 * gradient, new_v = 0.999 * v + 0.001 * Square(gradient);
/// const Expr step = 0.01 * (new_m / 0.1) / (Sqrt(new_v / 0.001) + 1e-8);
/// Evaluate({{&m, new_m}, {&v, new_v}, {&weights, weights - step}});
///
/// std::vector<BFloat16> stored(30 * 40);
/// Options options;
/// options.rounding = Rounding::kStochastic;
/// Evaluate(View(stored).Reshaped({30, 40}), weights, options);
/// KALDI_ASSERT(ApproxEqual(EvaluateNumber(Mean(stored)), -0.01));
/// ```
#pragma once

#include "cudamatrix/cu-matrix-lib.h"
#include "cudamatrix/expr/draws.h"
#include "cudamatrix/expr/evaluate.h"
#include "cudamatrix/expr/formula.h"
#include "cudamatrix/expr/functions.h"
