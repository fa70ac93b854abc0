// Kaldi's binary and text formats for matrices and vectors.
#pragma once

#include <functional>
#include <iosfwd>

#include "kernels/span.h"
#include "matrix/host-values.h"

namespace kaldi::internal {

/// What stands before the values in the binary format. A vector has one row.
struct DenseHeader {
  bool is_double;
  int32 rows, cols;
};
DenseHeader ReadDenseHeader(std::istream& is, bool is_vector);

template <class Real>
DenseValues<Real> ReadDense(std::istream& is, bool binary, bool is_vector);

/// Raw floats or doubles. Throws if one is too large for Real.
template <class Real>
HostValues<Real> ReadBinaryValues(std::istream& is, int64 count, bool are_doubles);

/// Calls use(a block in host memory) for all of `span`, in order.
template <class Real>
void ForEachHostBlock(const Span<Real>& span, const std::function<void(const Span<Real>&)>& use);

/// The elements as they lie in memory, without padding.
template <class Real>
void WriteRawValues(std::ostream& os, const Span<Real>& span);

template <class Real>
void WriteDense(std::ostream& os, bool binary, const Span<Real>& span);

}  // namespace kaldi::internal
