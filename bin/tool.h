// What the tools share.
#pragma once

#include <functional>
#include <string>

#include "cudamatrix/cu-matrix-lib.h"
#include "util/common-utils.h"
#include "util/matrix-files.h"

namespace kaldi::tool {

/// Each tool defines this. An exception becomes one line on standard error, and status 255.
int Main(int argc, char** argv);

/// If `options` has another number of arguments, or an option among them, prints what is wrong and
/// returns false.
bool HasArguments(const ParseOptions& options, int count);

void CheckNotNegative(const char* name, double value);

/// `value` as a Real. Throws, naming the option, unless that is finite.
template <class Real>
Real FiniteOption(const char* name, double value);

/// The options of a tool that draws.
struct DrawOptions {
  void Register(ParseOptions* options);
  /// Seeds the thread's generator, so that one stream serves matrices of either precision.
  void SeedGenerator() const;
  void SelectDevice() const { CuDevice::Instantiate().SelectGpuId(use_gpu); }

  std::string use_gpu = "optional";
  uint64 seed = 0;
  std::string engine = "tausworthe";
  bool binary = true;
  bool use_double = false;
};

/// Reads each matrix of `input`, calls change(key, &matrix), and writes the result to `output`.
void TransformMatrices(
    const DrawOptions& options, const std::string& input, const std::string& output,
    const std::function<void(const std::string&, internal::StoredMatrix*)>& change);

}  // namespace kaldi::tool
