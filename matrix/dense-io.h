// Kaldi's binary and text formats for matrices and vectors.
#pragma once

#include <iosfwd>
#include <vector>

#include "matrix/span.h"

namespace kaldi::internal {

/// A vector is one row.
template <class Real>
struct DenseValues {
  int32 rows = 0, cols = 0;
  std::vector<Real> values;
};

template <class Real>
DenseValues<Real> ReadDense(std::istream& is, bool binary, bool is_vector);

template <class Real>
DenseValues<Real> ReadDenseText(std::istream& is, bool is_vector);

/// Raw floats or doubles. Throws if one is too large for Real.
template <class Real>
std::vector<Real> ReadBinaryValues(std::istream& is, int64 count, bool are_doubles);

template <class Real>
void WriteDense(std::ostream& os, bool binary, const Span<Real>& span);

}  // namespace kaldi::internal
