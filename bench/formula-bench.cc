// Formulas from real use. formulas_peer.py has the same ones.
#include <deque>
#include <map>
#include <memory>

#include "bench/cases.h"
#include "cudamatrix/expr/expr-lib.h"

namespace kaldi::bench {
namespace {

using internal::Extent;

struct Work {
  const char *name, *formula;
  /// The operands that take the results. `rows` has one element for each row.
  std::vector<std::string> targets;
};

const Work kWorks[] = {
    {"noisy gate", "sigmoid(x + bias) * z + 0.1 * normal()", {"y"}},
    {"GELU with bias and dropout",
     "h = x + bias; 0.5 * h * (1 + tanh(0.7978845608 * (h + 0.044715 * h^3))) * dropout_mask(0.1)",
     {"y"}},
    {"Adam step",
     "m1 = 0.9 * m + 0.1 * z; v1 = 0.999 * v + 0.001 * z^2\n"
     "m1, v1, x - 0.001 * (m1 / 0.65) / (sqrt(v1 / 0.01) + 1e-8)",
     {"m", "v", "x"}},
    {"layer norm",
     "d = x - mean(x, axis=1, keepdims=True)\n"
     "d / sqrt(mean(d^2, axis=1, keepdims=True) + 1e-5) * gain + bias",
     {"y"}},
    {"softmax with a temperature",
     "s = x / 0.7; w = exp(s - max(s, axis=1, keepdims=True)); w / sum(w, axis=1, keepdims=True)",
     {"y"}},
    {"Langevin step", "x - 0.01 * (x^3 - x) + sqrt(2 * 0.01) * normal()", {"x"}},
    {"Monte Carlo payoff",
     "mean(maximum(100 * exp(0.03 + 0.2 * normal(size=x.shape)) - 105, 0))",
     {"total"}},
    {"cross-entropy of logits", "mean(maximum(x, 0) - x * v + log1p(exp(-abs(x))))", {"total"}},
    {"great-circle distance",
     "12742 * arcsin(sqrt(sin((v - 0.9) / 2)^2 + cos(0.9) * cos(v) * sin((z - 0.2) / 2)^2))",
     {"y"}},
    {"standardised columns", "(x - mean(x, axis=0)) / std(x, axis=0)", {"y"}},
    {"Gaussian log-density of rows",
     "-0.5 * sum(((x - bias) / gain)^2 + log(2 * pi * gain^2), axis=1)",
     {"rows"}}};

struct Operands {
  Operands(int32 rows, int32 cols) {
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

  CuRand<float> rand{1};
  std::deque<CuMatrix<float>> matrices;
  std::deque<CuVector<float>> vectors;
  std::map<std::string, expr::View> views;
};

Call Prepared(const Work& work, int32 rows, int32 cols, int32 threads) {
  CuDevice::Instantiate().SelectGpuId("no");
  const auto operands = std::make_shared<Operands>(rows, cols);
  const expr::Formula formula(work.formula);
  expr::Bindings bindings;
  for (const std::string& name : formula.FreeNames()) {
    if (operands->views.contains(name)) bindings[name] = operands->views[name];
  }
  return [=, &work] {
    const int32 usual = GetNumCpuThreads();
    SetNumCpuThreads(threads);
    std::vector<expr::Assignment> assignments;
    for (const expr::Expr& result : formula.Results(bindings))
      assignments.push_back({operands->views[work.targets[assignments.size()]], result});
    expr::Evaluate(assignments, &operands->rand);
    SetNumCpuThreads(usual);
  };
}

const bool kAdded = [] {
  for (const Work& work : kWorks) {
    for (const Extent shape : {Extent{4096, 4096}, {200003, 13}, {300, 1001}}) {
      for (const bool is_alone : {true, false}) {
        const std::string name = std::string("cpu formulas/") + work.name + ", " +
                                 std::to_string(shape.rows) + 'x' + std::to_string(shape.cols) +
                                 (is_alone ? "/cumatrix" : "/cumatrix, all cores");
        AddCase(name, 1, [=, &work] {
          return Prepared(work, static_cast<int32>(shape.rows), static_cast<int32>(shape.cols),
                          is_alone ? 1 : GetNumCpuThreads());
        });
      }
    }
  }
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
