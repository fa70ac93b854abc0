// The element types of NumPy and IDX files.
#pragma once

#include <bit>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "matrix/host-values.h"

namespace kaldi::internal {

struct ElementType {
  /// Takes a name such as "uint8", or NumPy's code, such as ">f4". Throws if it is not supported.
  static ElementType Named(std::string_view name);
  /// That of a Real here.
  template <class Real>
  static ElementType Of() {
    return {'f', sizeof(Real), std::endian::native == std::endian::big};
  }

  std::string Name() const;
  std::string Code() const;
  /// Whether a float holds every value exactly.
  bool FitsFloat() const { return bytes <= (kind == 'f' ? 4 : 2); }
  /// For float16 and float32: the nearest value that it holds.
  double Rounded(double value) const;
  /// Whether its bytes are those of a Real here.
  template <class Real>
  bool IsHeldAs() const {
    return kind == 'f' && bytes == sizeof(Real) &&
           is_big_endian == (std::endian::native == std::endian::big);
  }

  char kind;  ///< f, i, u or b: real, signed, unsigned or bool.
  int bytes;
  bool is_big_endian;
};

/// What a file says before its elements.
struct ArrayHeader {
  ElementType type;
  bool is_fortran;
  std::vector<int64> shape;
};

/// Throws if an integer would be rounded in a double, or a value is too large for a float.
template <class Real>
HostValues<Real> ReadElementsAs(std::istream& is, const ElementType& type, int64 count);

/// Reals are rounded. Throws if one would overflow, or if an integer type cannot hold a value
/// exactly.
template <class Real>
void WriteElements(std::ostream& os, const Span<Real>& span, const ElementType& type);

}  // namespace kaldi::internal
