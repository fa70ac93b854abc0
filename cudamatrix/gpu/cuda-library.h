// NVIDIA's libraries are loaded on first use, because linking one costs every process over 100 ms.
#pragma once

#include <string>
#include <type_traits>

namespace kaldi::internal::gpu {

/// It stays loaded until the process ends.
class CudaLibrary {
 public:
  /// Loads lib<name>.so.<major_version>, or throws an error that says `needed_by` needs it.
  CudaLibrary(const std::string& name, int major_version, const char* needed_by)
      : CudaLibrary("lib" + name + ".so." + std::to_string(major_version), needed_by) {}
  CudaLibrary(std::string file, const char* needed_by);
  void* Symbol(const char* name) const;

 private:
  std::string file_;
  void* handle_;
};

template <class Real, class ForFloat, class ForDouble>
auto InPrecision([[maybe_unused]] ForFloat for_float, [[maybe_unused]] ForDouble for_double) {
  if constexpr (std::is_same_v<Real, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

}  // namespace kaldi::internal::gpu

/// Declares `member` as the function `name` of a CudaLibrary called `library`.
#define CUMATRIX_LIBRARY_FUNCTION(member, name) \
  decltype(&(name)) member = reinterpret_cast<decltype(&(name))>(library.Symbol(#name))
