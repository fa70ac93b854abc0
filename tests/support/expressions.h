// What the tests of expressions share.
#pragma once

#include "cudamatrix/expr/expr-lib.h"
#include "tests/support/support.h"

namespace kaldi::test {

/// The elements of `value`, row by row, in a target of its own shape.
template <class T>
std::vector<T> Evaluated(const expr::Expr& value, const expr::Options& options = {}) {
  std::vector<T> elements(value.ItsShape().Size());
  expr::Evaluate(expr::View(elements).Reshaped(value.ItsShape()), value, options);
  return elements;
}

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
