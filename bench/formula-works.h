// Formulas from real use. formulas_peer.py and formulas_gpu_peer.py have the same ones.
#pragma once

#include <deque>
#include <map>

#include "cudamatrix/cu-matrix-lib.h"
#include "cudamatrix/expr/expr-lib.h"

namespace kaldi::bench {

struct Work {
  const char *name, *formula;
  /// The operands that take the results. `rows` has one element for each row.
  std::vector<std::string> targets;
  /// The matrices that it must read or write.
  int moves;
};

inline const Work kWorks[] = {
    {"noisy gate", "sigmoid(x + bias) * z + 0.1 * normal()", {"y"}, 3},
    {"GELU with bias and dropout",
     "h = x + bias; 0.5 * h * (1 + tanh(0.7978845608 * (h + 0.044715 * h^3))) * dropout_mask(0.1)",
     {"y"},
     2},
    {"Adam step",
     "m1 = 0.9 * m + 0.1 * z; v1 = 0.999 * v + 0.001 * z^2\n"
     "m1, v1, x - 0.001 * (m1 / 0.65) / (sqrt(v1 / 0.01) + 1e-8)",
     {"m", "v", "x"},
     7},
    {"layer norm",
     "d = x - mean(x, axis=1, keepdims=True)\n"
     "d / sqrt(mean(d^2, axis=1, keepdims=True) + 1e-5) * gain + bias",
     {"y"},
     2},
    {"softmax with a temperature",
     "s = x / 0.7; w = exp(s - max(s, axis=1, keepdims=True)); w / sum(w, axis=1, keepdims=True)",
     {"y"},
     2},
    {"Langevin step", "x - 0.01 * (x^3 - x) + sqrt(2 * 0.01) * normal()", {"x"}, 2},
    {"Monte Carlo payoff",
     "mean(maximum(100 * exp(0.03 + 0.2 * normal(size=x.shape)) - 105, 0))",
     {"total"},
     0},
    {"cross-entropy of logits", "mean(maximum(x, 0) - x * v + log1p(exp(-abs(x))))", {"total"}, 2},
    {"great-circle distance",
     "12742 * arcsin(sqrt(sin((v - 0.9) / 2)^2 + cos(0.9) * cos(v) * sin((z - 0.2) / 2)^2))",
     {"y"},
     3},
    {"standardised columns", "(x - mean(x, axis=0)) / std(x, axis=0)", {"y"}, 3},
    {"Gaussian log-density of rows",
     "-0.5 * sum(((x - bias) / gain)^2 + log(2 * pi * gain^2), axis=1)",
     {"rows"},
     1}};

struct FormulaOperands {
  FormulaOperands(int32 rows, int32 cols, RandEngine engine = RandEngine::kTausworthe)
      : rand(1, engine) {
    for (const char* name : {"x", "y", "z", "m", "v"}) {
      CuMatrix<float>& matrix = matrices.emplace_back(rows, cols, kUndefined);
      *name == 'v' ? rand.RandUniform(&matrix) : rand.RandGaussian(&matrix);
      views[name] = matrix;
    }
    for (const auto& [name, length] :
         {std::pair{"bias", cols}, {"gain", cols}, {"rows", rows}, {"total", 1}}) {
      rand.RandUniform(&vectors.emplace_back(length), 0.5, 1.5);
      views[name] = vectors.back();
    }
  }

  std::vector<expr::Assignment> AssignmentsOf(const Work& work,
                                              const expr::Formula& formula) const {
    expr::Bindings bindings;
    for (const std::string& name : formula.FreeNames()) {
      if (views.contains(name)) bindings[name] = views.at(name);
    }
    std::vector<expr::Assignment> assignments;
    for (const expr::Expr& result : formula.Results(bindings))
      assignments.push_back({views.at(work.targets[assignments.size()]), result});
    return assignments;
  }

  CuRand<float> rand;
  std::deque<CuMatrix<float>> matrices;
  std::deque<CuVector<float>> vectors;
  std::map<std::string, expr::View> views;
};

}  // namespace kaldi::bench
