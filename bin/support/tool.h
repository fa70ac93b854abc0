// What all tools share: main(), and checks of the command line.
#pragma once

#include <optional>

#include "util/parse-options.h"

namespace kaldi::tool {

using namespace internal;

/// Each tool defines this. An exception becomes one line on standard error, and status 255.
int Main(int argc, char** argv);

/// Gives status 1, as Kaldi's tools do when they had no items, or too few.
class TooFewItems : public KaldiFatalError {
 public:
  using KaldiFatalError::KaldiFatalError;
};

/// What --version prints.
std::string VersionText();

/// options->Read(), for a tool that computes. It adds --repeatable, whose scope lasts to the end.
void ReadWithRepeatable(ParseOptions* options, int argc, char** argv);

/// If `options` has another number of arguments, or an option among them, prints what is wrong and
/// returns false. A late --help, or -h, prints the usage and exits. The first `texts` arguments may
/// start with a minus.
bool HasArguments(const ParseOptions& options, int count, bool allows_more = false, int texts = 0);

/// Writes to standard output, and throws if that fails.
void Print(const std::string& text);

/// Registers --seed, which has no default.
void RegisterSeed(ParseOptions* options, uint64* seed, const std::string& help);
/// Unless --seed was given, draws a fresh one and logs it.
void SettleSeed(const ParseOptions& options, uint64* seed);
void LogSeed(uint64 seed);

void CheckNotNegative(const char* name, double value);
void CheckAtLeast(const char* name, int64 value, int64 least);

/// `value` as a Real. Throws, naming the option, unless that is finite.
template <class Real>
Real FiniteOption(const char* name, double value);

}  // namespace kaldi::tool
