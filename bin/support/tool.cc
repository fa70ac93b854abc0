#include "bin/support/tool.h"

#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <type_traits>

#include "base/number-text.h"
#include "base/repeatable.h"
#include "base/version.h"
#include "util/fresh-seed.h"
#include "util/streams/file-claims.h"
#include "util/streams/system.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

[[noreturn]] void ThrowCannotPrint() { ThrowSystemError("write to standard output"); }

void LogFromMain(LogMessageEnvelope::Severity severity, const std::string& message) {
  MessageLogger::Log() = MessageLogger(severity, "main", __FILE__, __LINE__) << message;
}

void LogFailure(const char* message) { LogFromMain(LogMessageEnvelope::kError, message); }

}  // namespace

std::string VersionText() { return std::string("cumatrix ") + CumatrixVersion() + '\n'; }

void ReadWithRepeatable(ParseOptions* options, int argc, char** argv) {
  static bool is_repeatable = false;
  options->Register("repeatable", &is_repeatable,
                    "Give the same bits on any CPU or GPU, with any number of threads");
  options->Read(argc, argv);
  static const CuRepeatable scope(is_repeatable);
}

bool HasArguments(const ParseOptions& options, int count, bool allows_more, int texts) {
  std::string problem;
  if (allows_more ? options.NumArgs() < count : options.NumArgs() != count) {
    problem = "expected " + Counted(count, "argument") + (allows_more ? " or more" : "") +
              ", found " + std::to_string(options.NumArgs());
  }
  for (int i = options.NumArgs(); i >= 1; --i) {
    const std::string word = options.GetArg(i);
    if (i <= texts && options.NumArgs() >= count) continue;
    if (word == "-h" || word == "--help") {
      options.PrintUsage();
      std::exit(0);
    }
    if (word.size() > 1 && word[0] == '-' && !ParseNumber<double>(word)) {
      problem = Quoted(word) +
                " is misplaced: options are written --name=value, before the arguments; for a file "
                "of that name, put ./ in front";
    }
  }
  if (problem.empty()) return true;
  options.PrintUsage();
  LogFailure(problem.c_str());
  return false;
}

void Print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) ThrowCannotPrint();
}

void RegisterSeed(ParseOptions* options, uint64* seed, const std::string& help) {
  options->Register("seed", seed, help + "; without one, a fresh one is drawn and logged");
  options->HideDefault("seed");
}

void SettleSeed(const ParseOptions& options, uint64* seed) {
  if (options.WasSet("seed")) return;
  *seed = FreshSeed();
  LogSeed(*seed);
}

void LogSeed(uint64 seed) {
  LogFromMain(LogMessageEnvelope::kInfo, "Using --seed=" + NumberText(seed));
}

void CheckNotNegative(const char* name, double value) {
  if (!(value >= 0)) CUMATRIX_THROW << "--" << name << " must be 0 or more, not " << value;
}

void CheckAtLeast(const char* name, int64 value, int64 least) {
  if (value < least)
    CUMATRIX_THROW << "--" << name << " must be " << least << " or more, not " << value;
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

}  // namespace kaldi::tool

int main(int argc, char** argv) {
  using kaldi::tool::LogFailure;
  // A closed pipe or a limit on file size then fails a write, which has a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  kaldi::internal::TreatProcessAsOneJob();
  try {
    const int status = kaldi::tool::Main(argc, argv);
    if (std::fflush(stdout) != 0) kaldi::tool::ThrowCannotPrint();
    return status;
  } catch (const kaldi::tool::TooFewItems& error) {
    LogFailure(error.what());
    return 1;
  } catch (const std::bad_alloc&) {
    LogFailure("out of memory on the host");
  } catch (const std::exception& error) {
    LogFailure(error.what());
  }
  return 255;
}
