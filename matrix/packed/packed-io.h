// Kaldi's binary and text formats for packed matrices.
#pragma once

#include <iosfwd>

#include "matrix/host-values.h"

namespace kaldi::internal {

template <class Real>
struct PackedValues {
  int32 rows = 0;
  HostValues<Real> values;  ///< The lower triangle by rows.
};

template <class Real>
PackedValues<Real> ReadPacked(std::istream& is, bool binary);

/// `values` is in host memory.
template <class Real>
void WritePacked(std::ostream& os, bool binary, int32 rows, const Real* values);

}  // namespace kaldi::internal
