// What the tests of expressions share.
#pragma once

#include "cudamatrix/expr/expr-lib.h"
#include "tests/support/same-bits.h"
#include "tests/support/support.h"

namespace kaldi::test {

/// The elements of `value`, row by row, in a target of its own shape.
template <class T>
std::vector<T> Evaluated(const expr::Expr& value, const expr::Options& options = {}) {
  std::vector<T> elements(value.ItsShape().Size());
  expr::Evaluate(expr::View(elements).Reshaped(value.ItsShape()), value, options);
  return elements;
}

}  // namespace kaldi::test
