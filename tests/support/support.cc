#include "tests/support/support.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "base/repeatable.h"

namespace kaldi::test {

// With it, the usual tests judge the values of repeatable calls.
const CuRepeatable kScopeOfMainThread(std::getenv("CUMATRIX_TEST_REPEATABLE") != nullptr);
namespace {

void SelectQuietly(const char* use_gpu) {
  const LogHandler previous = SetLogHandler([](const LogMessageEnvelope&, const char*) {});
  CuDevice::Instantiate().SelectGpuId(use_gpu);
  SetLogHandler(previous);
}

}  // namespace

void SelectGpuOrSkip() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  ASSERT_TRUE(Mentions(test.test_suite_name() + std::string(".") + test.name(), {"Gpu"}))
      << "a test that needs a GPU must say so in its name";
  SelectQuietly("optional");
  if (CuDevice::Instantiate().Enabled()) return;
  ASSERT_EQ(std::getenv("CUMATRIX_REQUIRE_GPU"), nullptr) << "no GPU is usable";
  GTEST_SKIP() << "no GPU is usable";
}

void SelectCpu() { SelectQuietly("no"); }

testing::AssertionResult Mentions(const std::string& text,
                                  std::initializer_list<std::string> parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos) {
      return testing::AssertionFailure() << '"' << part << "\" is not in \"" << text << '"';
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult FailsWith(const std::function<void()>& call,
                                   std::initializer_list<std::string> parts) {
  try {
    call();
  } catch (const KaldiFatalError& error) {
    return Mentions(error.what(), parts);
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

std::string FixturePath(const std::string& name) {
  return CUMATRIX_SOURCE_DIR "/tests/fixtures/" + name;
}

std::string TestDataPath(const std::string& name) {
  const char* folder = std::getenv("CUMATRIX_TEST_DATA");
  return (folder != nullptr ? folder : CUMATRIX_SOURCE_DIR "/../shared/data") + ('/' + name);
}

std::string ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << path;
  return {std::istreambuf_iterator<char>(file), {}};
}

void WriteFile(const std::string& path, const std::string& contents) {
  EXPECT_TRUE(std::ofstream(path, std::ios::binary) << contents) << path;
}

TempFolder::TempFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "cumatrix-test-XXXXXX";
  KALDI_ASSERT(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> TempFolder::Names() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace kaldi::test
