// What the tests share.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "cudamatrix/cu-matrix-lib.h"

namespace kaldi::test {

constexpr RandEngine kEngines[] = {RandEngine::kTausworthe, RandEngine::kPhilox};

/// Selects the GPU. With none it skips the test, or fails it if CUMATRIX_REQUIRE_GPU is set.
/// The test needs "Gpu" in its name, since that is how ctest and the sanitizers pick such tests.
void SelectGpuOrSkip();
void SelectCpu();

class GpuTest : public testing::Test {
 protected:
  void SetUp() override { SelectGpuOrSkip(); }
  void TearDown() override { SelectCpu(); }
};

/// Runs once as ".../Cpu" and once as ".../Gpu".
class DeviceTest : public testing::TestWithParam<std::string> {
 protected:
  static bool OnGpu() { return GetParam() == "Gpu"; }
  void SetUp() override { OnGpu() ? SelectGpuOrSkip() : SelectCpu(); }
  void TearDown() override { SelectCpu(); }
};

#define CUMATRIX_DEVICE_SUITE(Suite)                               \
  using Suite = ::kaldi::test::DeviceTest;                         \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("Cpu", "Gpu"), \
                           [](const auto& named) { return named.param; })

/// Calls body(Real{}) for float and for double.
template <class Body>
void InBothPrecisions(const Body& body) {
  {
    SCOPED_TRACE("float");
    body(0.0F);
  }
  SCOPED_TRACE("double");
  body(0.0);
}

testing::AssertionResult Mentions(const std::string& text,
                                  std::initializer_list<std::string> parts);
/// Whether `call` throws a KaldiFatalError whose message has all the parts.
testing::AssertionResult FailsWith(const std::function<void()>& call,
                                   std::initializer_list<std::string> parts);

/// The elements of any matrix or vector, row by row.
template <class Traits, class Real, class Self>
std::vector<Real> ValuesOf(const internal::DenseMembers<Traits, Real, Self>& object) {
  const internal::Span<Real>& span = SpanOf(object);
  std::vector<Real> values(span.Size());
  internal::CopyBytes(
      internal::Span<Real>{values.data(), span.rows, span.cols, span.cols, &internal::CpuDevice()},
      span);
  return values;
}

template <class Real>
SubMatrix<Real> AsMatrix(const std::vector<Real>& values, int32 cols) {
  return {values.data(), cols == 0 ? 0 : static_cast<int32>(values.size()) / cols, cols, cols};
}

std::string FixturePath(const std::string& name);
/// Third-party data, which may be absent.
std::string TestDataPath(const std::string& name);
std::string ReadFile(const std::string& path);
void WriteFile(const std::string& path, const std::string& contents);

/// A new folder, removed with its contents.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  std::string operator/(const std::string& name) const { return path_ / name; }
  /// Sorted.
  std::vector<std::string> Names() const;

 private:
  std::filesystem::path path_;
};

}  // namespace kaldi::test
