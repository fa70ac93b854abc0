// Inputs for the tests of statistics and sorts.
#pragma once

#include <random>

#include "tests/support/support.h"

namespace kaldi::test {

/// Integers from -most to most, whose sums are exact in any order.
template <class Real>
Matrix<Real> RandomIntegers(int32 rows, int32 cols, int32 most) {
  std::mt19937 engine(rows + 7 * cols);
  Matrix<Real> values(rows, cols);
  std::generate_n(values.Data(), int64{rows} * cols,
                  [&] { return static_cast<int32>(engine() % (2 * most + 1)) - most; });
  return values;
}

/// Calls use(a copy of the values), once with adjacent rows and once as a view among other values.
template <class Real, class Use>
void InBothLayouts(const Matrix<Real>& values, const Use& use) {
  SCOPED_TRACE(testing::Message() << values.NumRows() << " x " << values.NumCols());
  for (const int32 margin : {0, 1}) {
    CuMatrix<Real> whole(values.NumRows() + 2, values.NumCols() + 3 * margin);
    CuSubMatrix<Real> view = whole.Range(1, values.NumRows(), margin, values.NumCols());
    whole.Set(-7);
    view.CopyFromMat(values);
    use(view);
    view.Set(-7);
    EXPECT_TRUE(whole.Min() == -7 && whole.Max() == -7);
  }
}

}  // namespace kaldi::test
