#include "cudamatrix/gpu/nvrtc.h"

#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/kaldi-error.h"
#include "cudamatrix/gpu/cuda-library.h"

namespace kaldi::internal::gpu {
namespace {

constexpr int kMajorVersion = CUDART_VERSION / 1000;
constexpr const char* kOptions[] = {"--std=c++20", "-default-device", "--fmad=false", "-w"};

struct Nvrtc {
  Nvrtc() {
    int major = 0, minor = 0, count = 0;
    version(&major, &minor);
    // NVRTC looks for this only where the system does, unless it is loaded already.
    const CudaLibrary builtins(
        "libnvrtc-builtins.so." + std::to_string(major) + '.' + std::to_string(minor), kPurpose);
    if (major > 12 || minor >= 4) options.push_back("-minimal");
    if (major > 12 || minor >= 9) options.push_back("-no-cache");  // Callers have their own.
    count_architectures(&count);
    architectures.resize(count);
    list_architectures(architectures.data());
  }

  static constexpr const char* kPurpose = "a formula in one pass";
  const CudaLibrary library{"nvrtc", kMajorVersion, kPurpose};
  CUMATRIX_LIBRARY_FUNCTION(version, nvrtcVersion);
  CUMATRIX_LIBRARY_FUNCTION(count_architectures, nvrtcGetNumSupportedArchs);
  CUMATRIX_LIBRARY_FUNCTION(list_architectures, nvrtcGetSupportedArchs);
  CUMATRIX_LIBRARY_FUNCTION(create, nvrtcCreateProgram);
  CUMATRIX_LIBRARY_FUNCTION(destroy, nvrtcDestroyProgram);
  CUMATRIX_LIBRARY_FUNCTION(add_instance, nvrtcAddNameExpression);
  CUMATRIX_LIBRARY_FUNCTION(name_instance, nvrtcGetLoweredName);
  CUMATRIX_LIBRARY_FUNCTION(compile, nvrtcCompileProgram);
  CUMATRIX_LIBRARY_FUNCTION(log_size, nvrtcGetProgramLogSize);
  CUMATRIX_LIBRARY_FUNCTION(log, nvrtcGetProgramLog);
  CUMATRIX_LIBRARY_FUNCTION(cubin_size, nvrtcGetCUBINSize);
  CUMATRIX_LIBRARY_FUNCTION(cubin, nvrtcGetCUBIN);
  CUMATRIX_LIBRARY_FUNCTION(ptx_size, nvrtcGetPTXSize);
  CUMATRIX_LIBRARY_FUNCTION(ptx, nvrtcGetPTX);
  std::vector<const char*> options{std::begin(kOptions), std::end(kOptions)};
  std::vector<int> architectures;
};

const Nvrtc* LoadedNvrtc() {
  static const Nvrtc* const nvrtc = []() -> const Nvrtc* {
    if (std::getenv("CUMATRIX_NO_NVRTC") != nullptr) return nullptr;
    try {
      return new Nvrtc;
    } catch (const KaldiFatalError& error) {
      error.Dismiss();
      KALDI_WARN << "Formulas will run one operation at a time, since " << error.what();
      return nullptr;
    }
  }();
  return nvrtc;
}

}  // namespace

std::optional<std::string> CompileForCard(const std::string& source, int architecture,
                                          std::string* instance) {
  const Nvrtc* nvrtc = LoadedNvrtc();
  if (nvrtc == nullptr) return std::nullopt;
  const auto later = std::ranges::upper_bound(nvrtc->architectures, architecture);
  if (later == nvrtc->architectures.begin()) return std::nullopt;
  // For a card that NVRTC does not know, the driver finishes the job.
  const bool is_known = later[-1] == architecture;
  const std::string target =
      (is_known ? "-arch=sm_" : "-arch=compute_") + std::to_string(later[-1]);
  std::vector<const char*> options = nvrtc->options;
  options.push_back(target.c_str());

  nvrtcProgram program = nullptr;
  nvrtc->create(&program, source.c_str(), "formula.cu", 0, nullptr, nullptr);
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc->destroy)> owner(&program, nvrtc->destroy);
  const auto text_from = [program](auto get_size, auto get) {
    size_t size = 0;
    get_size(program, &size);
    std::string text(size, 0);
    get(program, text.data());
    return text;
  };
  if (instance != nullptr) nvrtc->add_instance(program, instance->c_str());
  const nvrtcResult result =
      nvrtc->compile(program, static_cast<int>(options.size()), options.data());
  if (result != NVRTC_SUCCESS) {
    CUMATRIX_THROW_AS(GpuError) << "NVRTC failed with code " << result
                                << "; set CUMATRIX_NO_NVRTC=1 to do "
                                << "without it. It said: "
                                << text_from(nvrtc->log_size, nvrtc->log).c_str();
  }
  if (instance != nullptr) {
    const char* name = "";
    nvrtc->name_instance(program, instance->c_str(), &name);
    *instance = name;
  }
  return is_known ? text_from(nvrtc->cubin_size, nvrtc->cubin)
                  : text_from(nvrtc->ptx_size, nvrtc->ptx);
}

std::string CompilerSettings() {
  if (std::getenv("CUMATRIX_NO_NVRTC") != nullptr) return "no NVRTC";
  std::string settings = "NVRTC " + std::to_string(kMajorVersion);
  for (const char* option : kOptions) settings.append(" ").append(option);
  return settings;
}

}  // namespace kaldi::internal::gpu
