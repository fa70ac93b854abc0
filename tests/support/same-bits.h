#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <iomanip>
#include <vector>

namespace kaldi::test {

/// Zeros of different signs differ, and all NaNs are alike.
template <class T>
testing::AssertionResult HaveSameBits(const std::vector<T>& got, const std::vector<T>& wanted) {
  if (got.size() != wanted.size()) return testing::AssertionFailure() << "the sizes differ";
  for (size_t i = 0; i < got.size(); ++i) {
    if (std::isnan(wanted[i])
            ? std::isnan(got[i])
            : got[i] == wanted[i] && std::signbit(got[i]) == std::signbit(wanted[i]))
      continue;
    return testing::AssertionFailure() << "element " << i << " of " << got.size() << " is "
                                       << std::setprecision(17) << got[i] << ", not " << wanted[i];
  }
  return testing::AssertionSuccess();
}

}  // namespace kaldi::test
