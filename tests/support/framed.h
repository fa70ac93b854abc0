#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "tests/support/support.h"

namespace kaldi::test {

/// Columns to the left and right of a view.
struct Margins {
  int32 left, right;
};

/// Contiguous, aligned with a gap, and unaligned with an odd stride.
constexpr Margins kMargins[] = {{0, 0}, {4, 4}, {1, 2}};

/// A view within a larger matrix of NaN, which shows any write outside it and spoils any read.
template <class Real>
class Framed {
 public:
  Framed(int32 rows, int32 cols, Margins margins)
      : whole_(rows + 2 * kBorderRows, margins.left + cols + margins.right, kUndefined),
        view(whole_.Range(kBorderRows, rows, margins.left, cols)) {
    whole_.Set(std::numeric_limits<Real>::quiet_NaN());
  }
  Framed(const std::vector<Real>& values, int32 cols, Margins margins)
      : Framed(static_cast<int32>(values.size()) / cols, cols, margins) {
    view.CopyFromMat(AsMatrix(values, cols));
  }

  /// The view's values, after checking that the frame is untouched.
  std::vector<Real> Values() const {
    const auto numbers = [](const std::vector<Real>& values) {
      return std::count_if(values.begin(), values.end(), [](Real x) { return !std::isnan(x); });
    };
    std::vector<Real> inside = ValuesOf(view);
    EXPECT_EQ(numbers(ValuesOf(whole_)), numbers(inside)) << "the frame was written to";
    return inside;
  }

 private:
  static constexpr int32 kBorderRows = 4;  // Keeps the view's first row aligned.
  CuMatrix<Real> whole_;

 public:
  CuSubMatrix<Real> view;
};

inline std::string Describe(int32 rows, int32 cols, Margins margins) {
  return std::to_string(rows) + " x " + std::to_string(cols) + " at column " +
         std::to_string(margins.left);
}

}  // namespace kaldi::test
