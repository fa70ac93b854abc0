// NumPy's .npy: a signature, a version, a Python dict of the type, order and shape, then the
// values.
#pragma once

#include <iosfwd>
#include <string_view>

#include "matrix/formats/element-type.h"

namespace kaldi::internal {

constexpr std::string_view kNpySignature = "\x93NUMPY";

/// Versions 1 to 3.
ArrayHeader ReadNpyHeader(std::istream& is);

/// The `count` values that follow the header, with the last axis running fastest.
template <class Real>
HostValues<Real> ReadNpyValues(std::istream& is, const ArrayHeader& header, int64 count);

/// Version 1, byte for byte as NumPy writes it.
template <class Real>
void WriteNpy(std::ostream& os, const Span<Real>& span, const ArrayHeader& header);

}  // namespace kaldi::internal
