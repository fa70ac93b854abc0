// Matrices and vectors as text.
#pragma once

#include <cmath>
#include <iosfwd>
#include <limits>
#include <string>
#include <string_view>

#include "matrix/host-values.h"

namespace kaldi::internal {

/// Reads "[ 1 2 \n 3 4 ]". A line end or ';' ends a row, and blank rows are ignored.
template <class Real>
DenseValues<Real> ReadDenseText(std::istream& is, bool is_vector);

/// Takes the text of one number, up to white space, ';' or ']'. One that is too long is cut short,
/// and ends in "...".
std::string TakeNumberText(std::streambuf& input);
/// Takes the ']' that is next, and the line end that belongs to it.
void TakeClosingBracket(std::streambuf& input);

/// The text around the numbers of each row. Each part has at most 4 bytes.
struct RowLayout {
  std::string_view start, between, end;
  bool spells_out_counts = false;  ///< 100000 in place of 1e+05, where IsExactInteger holds.
};

/// Whether x is whole, and small enough that a Real holds its neighbours too.
template <class Real>
bool IsExactInteger(Real x) {
  constexpr auto kLargest = static_cast<Real>(uint64{1} << std::numeric_limits<Real>::digits);
  return std::abs(x) <= kLargest && static_cast<Real>(static_cast<int64>(x)) == x;
}

/// Each number gets the fewest digits that read back exactly.
template <class Real>
void WriteTextRows(std::ostream& os, const Span<Real>& span, const RowLayout& layout);

}  // namespace kaldi::internal
