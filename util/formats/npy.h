// NumPy's .npy, under the options of files.
#pragma once

#include <iosfwd>

#include "matrix/formats/npy-codec.h"
#include "util/formats/elements.h"

namespace kaldi::internal {

inline RawArray ReadNpy(std::istream& is, Precision precision) {
  const ArrayHeader header = ReadNpyHeader(is);
  return ReadInPrecision(header.type, header.shape, precision, [&]<class Real>(Real, int64 count) {
    return ReadNpyValues<Real>(is, header, count);
  });
}

template <class Real>
void WriteNpy(std::ostream& os, const Span<Real>& span, const std::vector<int64>& shape,
              const ArrayWriteOptions& options) {
  const ElementType type =
      options.npy_type == "auto" ? ElementType::Of<Real>() : ElementType::Named(options.npy_type);
  WriteNpy(os, span, {type, options.npy_order == "F" && shape.size() > 1, shape});
}

}  // namespace kaldi::internal
