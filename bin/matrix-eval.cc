#include "bin/support/formula-run.h"
#include "bin/support/output-names.h"
#include "cudamatrix/expr/text/syntax.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Evaluates a formula in NumPy's notation, on files or on each entry of tables. A NAME stands\n"
    "for a file, a table or a number. Results that commas separate need an OUT each.\n"
    "\n"
    "Usage: matrix-eval [options] FORMULA NAME=IN... OUT...\n"
    "  e.g. printf '1,4\\n9,-2\\n' >in.csv\n"
    "       matrix-eval 'where(x > 0, sqrt(x), 0) - mean(x, axis=0)' x=in.csv out.npy\n"
    "       matrix-eval --seed=7 'x + s * normal()' x=in.csv s=0.1 noisy.csv\n"
    "       matrix-eval 'm = mean(x, axis=0); m, x - m' x=in.csv means.csv centred.csv\n";

bool Uses(const expr::Formula& formula, std::string_view name) {
  return std::ranges::count(formula.FreeNames(), name) > 0;
}

bool Draws(const expr::Formula& formula) {
  return std::ranges::any_of(SyntaxOf(formula).items, [](const fusion::Item& item) {
    return item.builtin != nullptr && item.builtin->kind == fusion::Builtin::kDraw;
  });
}

void AddOperand(const expr::Formula& formula, const std::string& argument, FormulaRun* run) {
  const size_t sign = argument.find('=');
  if (sign == std::string::npos || sign + 1 == argument.size()) {
    CUMATRIX_THROW << Quoted(argument) << " is not NAME=IN; the formula must be one argument, in "
                   << "quotes, and has " << Counted(std::ssize(run->outputs), "result");
  }
  const std::string name = argument.substr(0, sign), source = argument.substr(sign + 1);
  if (!Uses(formula, name)) CUMATRIX_THROW << "the formula takes no operand " << Quoted(name);
  if (run->numbers.contains(name) || std::ranges::count(run->inputs, name, &NamedInput::name) > 0)
    CUMATRIX_THROW << Quoted(name) << " is given twice";
  if (const std::optional<double> number = ParseNumber<double>(source)) {
    run->numbers[name] = *number;
  } else {
    run->inputs.push_back({name, source});
  }
}

FormulaRun RunOfArguments(const expr::Formula& formula, const ParseOptions& options) {
  FormulaRun run;
  const int first_output = options.NumArgs() + 1 - static_cast<int>(formula.NumResults());
  for (int i = first_output; i <= options.NumArgs(); ++i) {
    const std::string output = i < 2 ? "" : options.GetArg(i);
    const size_t sign = output.find('=');
    if (i < 2 || (sign != std::string::npos && Uses(formula, output.substr(0, sign)))) {
      CUMATRIX_THROW << "an OUT is missing: the formula has "
                     << Counted(static_cast<int64>(formula.NumResults()), "result");
    }
    run.outputs.push_back(output);
  }
  CheckPrintsOnce(run.outputs, false);
  for (int i = 2; i < first_output; ++i) AddOperand(formula, options.GetArg(i), &run);
  return run;
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  FileOptions files = FileOptions::ForRewriting(ArrayReadOptions::kAny);
  uint64 seed = 0;
  std::string engine = "tausworthe", rounding = "nearest", use_gpu = "no";
  RegisterSeed(&options, &seed, "The same seed gives the same output");
  options.Register("engine", &engine, "tausworthe or philox");
  options.Register("rounding", &rounding, "How to round to an --npy-type: nearest or stochastic");
  options.Register("use-gpu", &use_gpu, "yes, no, optional or wait; the output is the same");
  files.Register(&options);
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 2, /*allows_more=*/true, /*texts=*/1)) return 1;
  CheckChoice("rounding", rounding, {"nearest", "stochastic"});
  const bool rounds_at_random = rounding == "stochastic";
  if (rounds_at_random && files.write.npy_type == "auto")
    CUMATRIX_THROW << "--rounding=stochastic needs an --npy-type to round to";

  const expr::Formula formula(options.GetArg(1));
  FormulaRun run = RunOfArguments(formula, options);
  if (rounds_at_random) run.rounding = expr::Rounding::kStochastic;
  if (rounds_at_random || Draws(formula)) SettleSeed(options, &seed);
  CuRand<float>().Seed(seed, RandEngineFromName(engine));
  CuDevice::Instantiate().SelectGpuId(use_gpu);
  const int64 count = RunFormula(formula, run, files);
  KALDI_LOG << "Wrote " << Counted(count * std::ssize(run.outputs), "result");
  return 0;
}

}  // namespace kaldi::tool
