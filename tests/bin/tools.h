// Runs the tools as a user would.
#pragma once

#include <sys/wait.h>

#include <cstdlib>

#include "tests/support/support.h"
#include "util/common-utils.h"

namespace kaldi::test {

inline std::string ToolFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

class Tools : public testing::Test {
 protected:
  /// Runs a shell command in the test's folder with the tools on the path, and returns its status.
  int Run(const std::string& command) {
    const TempFolder logs;
    const std::string line =
        "cd " + ParseOptions::Escape(folder / "") +
        " && export PATH=" + ParseOptions::Escape(ToolFolder()) + ":\"$PATH\" && (" + command +
        ") >" + ParseOptions::Escape(logs / "out") + " 2>" + ParseOptions::Escape(logs / "err");
    const int status = std::system(line.c_str());
    out = ReadFile(logs / "out");
    err = ReadFile(logs / "err");
    return WEXITSTATUS(status);
  }

  /// The standard output of a command that must succeed.
  std::string Printed(const std::string& command) {
    EXPECT_EQ(Run(command), 0) << command << '\n' << err;
    return out;
  }

  /// The command fails with one error line, and leaves the file "old" and its folder as they were.
  void ExpectFailure(const std::string& command, std::initializer_list<std::string> parts,
                     int status = 255) {
    SCOPED_TRACE(command);
    WriteFile(folder / "old", "precious");
    const std::vector<std::string> names = folder.Names();
    EXPECT_EQ(Run(command), status);
    const size_t error = err.find("ERROR (");
    ASSERT_NE(error, std::string::npos) << err;
    EXPECT_EQ(err.find('\n', error), err.size() - 1) << err;
    EXPECT_TRUE(Mentions(err.substr(error), parts));
    EXPECT_EQ(ReadFile(folder / "old"), "precious");
    EXPECT_EQ(folder.Names(), names);
  }

  template <class Real>
  std::vector<Real> Values(const std::string& name) const {
    Matrix<Real> matrix;
    ReadKaldiObject(folder / name, &matrix);
    return ValuesOf(matrix);
  }

  TempFolder folder;
  std::string out, err;
  const std::string features = ParseOptions::Escape("ark:" + FixturePath("fm.ark"));
};

class GpuTools : public Tools {
 protected:
  void SetUp() override { SelectGpuOrSkip(); }
  void TearDown() override { SelectCpu(); }

  /// This process holds the GPU too, so the tools also show that two can share a card.
  void ExpectSameOnBothDevices(const std::string& tool, const std::string& rest) {
    ASSERT_EQ(Run(tool + " --use-gpu=no " + rest), 0) << err;
    const std::string from_cpu = out;
    ASSERT_EQ(Run(tool + " --use-gpu=yes " + rest), 0) << err;
    EXPECT_TRUE(Mentions(err, {"Using GPU"}));
    EXPECT_TRUE(!out.empty() && out == from_cpu) << tool << ' ' << rest;
  }
};

}  // namespace kaldi::test
