#include <memory>

#include "bench/cases.h"
#include "bench/formula-works.h"

namespace kaldi::bench {
namespace {

using Shape = std::pair<int32, int32>;

std::string NameOf(const Work& work, Shape shape) {
  return std::string(work.name) + ", " + std::to_string(shape.first) + 'x' +
         std::to_string(shape.second);
}

Call Prepared(const Work& work, Shape shape, RandEngine engine = RandEngine::kTausworthe) {
  const auto operands = std::make_shared<FormulaOperands>(shape.first, shape.second, engine);
  const expr::Formula formula(work.formula);
  return [=, &work] { expr::Evaluate(operands->AssignmentsOf(work, formula), &operands->rand); };
}

void AddCpuCases(const Work& work, Shape shape) {
  for (const bool is_alone : {true, false}) {
    const char* who = is_alone ? "/cumatrix" : "/cumatrix, all cores";
    AddCase("cpu formulas/" + NameOf(work, shape) + who, 1, [=, &work] {
      CuDevice::Instantiate().SelectGpuId("no");
      return [=, call = Prepared(work, shape), usual = GetNumCpuThreads()] {
        SetNumCpuThreads(is_alone ? 1 : usual);
        call();
        SetNumCpuThreads(usual);
      };
    });
  }
}

void AddGpuCases(const Work& work, Shape shape) {
  constexpr int kCalls = 10, kRounds = 3;
  const std::string name = "gpu formulas/" + NameOf(work, shape);
  const auto add = [&](const char* who, RandEngine engine) {
    AddCase(
        name + who, kCalls, [=, &work] { return SelectGpu(), Prepared(work, shape, engine); },
        kRounds);
  };
  add("/cumatrix", RandEngine::kTausworthe);
  const std::string_view text = work.formula;
  if (text.find("normal") != text.npos || text.find("dropout") != text.npos)
    add("/Philox", RandEngine::kPhilox);
  if (work.moves == 0) return;
  const auto copy = [=, &work] {
    SelectGpu();
    const auto halves = std::make_shared<CuMatrix<float>>(
        2, shape.first * shape.second / 8 * 4 * work.moves, kUndefined);
    CuRand<float>(1).RandUniform(halves.get());
    return [halves] { halves->Row(0).CopyFromVec(halves->Row(1)); };
  };
  AddCase(name + "/limit", kCalls, copy, kRounds);
}

/// The host's cost, with operators, beside that of a plain call.
void AddSmallGpuCases() {
  for (const bool is_plain : {true, false}) {
    AddSmallCase(std::string("gpu formulas/noisy gate/") + (is_plain ? "plain" : "cumatrix"), 500,
                 [=] {
                   SelectGpu();
                   return [=, operands = std::make_shared<FormulaOperands>(32, 32)] {
                     auto& m = operands->matrices;
                     if (is_plain) return operands->rand.AddGaussNoise(&m[1], 0.1F);
                     using namespace expr;
                     Evaluate(&m[1], Sigmoid(m[0] + operands->vectors[0]) * m[2] + 0.1 * Normal(),
                              &operands->rand);
                   };
                 });
  }
}

const bool kAdded = [] {
  for (const Work& work : kWorks) {
    for (const Shape& shape : {Shape{4096, 4096}, {200003, 13}, {300, 1001}})
      AddCpuCases(work, shape);
    for (const Shape& shape : {Shape{8192, 8192}, {50001, 1001}, {4000037, 13}, {1024, 50257}})
      AddGpuCases(work, shape);
  }
  AddSmallGpuCases();
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
