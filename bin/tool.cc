#include "bin/tool.h"

#include <cmath>
#include <csignal>
#include <new>
#include <type_traits>

#include "base/number-text.h"

namespace kaldi::tool {
namespace {

// Kaldi's tools exit with 1 when they had no items.
class EmptyInput : public KaldiFatalError {
 public:
  using KaldiFatalError::KaldiFatalError;
};

void LogFailure(const char* message) {
  internal::Log{{LogMessageEnvelope::kError, "main", __FILE__, __LINE__}} &= internal::Message()
                                                                             << message;
}

}  // namespace

bool HasArguments(const ParseOptions& options, int count) {
  std::string problem;
  if (options.NumArgs() != count) {
    problem = "expected " + std::to_string(count) + (count == 1 ? " argument" : " arguments") +
              ", found " + std::to_string(options.NumArgs());
  }
  for (int i = options.NumArgs(); i >= 1; --i) {
    if (const std::string word = options.GetArg(i); word.size() > 1 && word[0] == '-') {
      problem = internal::Quoted(word) +
                " is misplaced: options are written --name=value, before the arguments; for a file "
                "of that name, put ./ in front";
    }
  }
  if (problem.empty()) return true;
  options.PrintUsage();
  LogFailure(problem.c_str());
  return false;
}

void CheckNotNegative(const char* name, double value) {
  if (!(value >= 0)) CUMATRIX_THROW << "--" << name << " must be 0 or more, not " << value;
}

template <class Real>
Real FiniteOption(const char* name, double value) {
  const auto rounded = static_cast<Real>(value);
  if (!std::isfinite(rounded)) {
    CUMATRIX_THROW << "--" << name << " must be a finite "
                   << (std::is_same_v<Real, float> ? "float" : "number") << ", not " << value;
  }
  return rounded;
}
template float FiniteOption(const char*, double);
template double FiniteOption(const char*, double);

void DrawOptions::Register(ParseOptions* options) {
  options->Register("use-gpu", &use_gpu, "yes, no, optional or wait; the output is the same");
  options->Register("seed", &seed, "The same seed gives the same output");
  options->Register("engine", &engine, "tausworthe or philox");
  options->Register("binary", &binary,
                    "Write a single file in binary; for a text table use ark,t:");
  options->Register("double", &use_double, "Work and write in double precision");
}

void DrawOptions::SeedGenerator() const { CuRand<float>().Seed(seed, RandEngineFromName(engine)); }

void TransformMatrices(
    const DrawOptions& options, const std::string& input, const std::string& output,
    const std::function<void(const std::string&, internal::StoredMatrix*)>& change) {
  if (IsTableSpecifier(input) != IsTableSpecifier(output)) {
    CUMATRIX_THROW << "the input and the output must both be tables (ark:FILE), or both be files";
  }
  options.SeedGenerator();
  internal::MatrixOutput writer(output, options.binary);
  int64 count = 0;
  internal::ForEachMatrix(
      input, options.use_double, [&](const std::string& key, internal::StoredMatrix& stored) {
        if (count++ == 0)
          options.SelectDevice();  // A GPU is slow to start, so bad names fail first.
        change(key, &stored);
        std::visit([&](const auto& matrix) { writer.Write(key, matrix); }, stored);
      });
  if (count == 0) {
    CUMATRIX_THROW_AS(EmptyInput) << "the table " << PrintableRxfilename(input)
                                  << " has no entries";
  }
  writer.Close();
  KALDI_LOG << "Wrote " << count << (count == 1 ? " matrix" : " matrices");
}

}  // namespace kaldi::tool

int main(int argc, char** argv) {
  using kaldi::tool::LogFailure;
  // A closed pipe or a limit on file size then fails a write, which has a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return kaldi::tool::Main(argc, argv);
  } catch (const kaldi::tool::EmptyInput& error) {
    LogFailure(error.what());
    return 1;
  } catch (const std::bad_alloc&) {
    LogFailure("out of memory on the host");
  } catch (const std::exception& error) {
    LogFailure(error.what());
  }
  return 255;
}
