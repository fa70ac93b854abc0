// For tests of how a process ends.
#pragma once

#include <string>

#include "tests/support/support.h"

namespace kaldi::test {

/// Its death tests start a fresh process, which has seen no error and has no threads.
class EndingTest : public testing::Test {
 protected:
  void SetUp() override { testing::GTEST_FLAG(death_test_style) = "threadsafe"; }

  /// The pattern of a line of Kaldi's log for an error.
  static std::string ErrorLine(const std::string& cause) {
    return "ERROR \\([^ ]*\\(\\):[^ ]*:[0-9]+\\) " + cause + "\n";
  }
  /// The pattern of all that an aborted process prints, if that has just this error.
  static std::string OnlyError(const std::string& cause) {
    return "^\n?" + ErrorLine(cause) + "([^E]|E[^R])*$";
  }
};

}  // namespace kaldi::test
