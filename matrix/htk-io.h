// The feature files of HTK, which hold big-endian floats, and of Sphinx, which are written
// little-endian and read in either order.
#pragma once

#include <iosfwd>
#include <string_view>

#include "matrix/matrix-fwd.h"

namespace kaldi {

struct HtkHeader {
  int32 mNSamples;      ///< Rows.
  int32 mSamplePeriod;  ///< In units of 100 ns.
  int16 mSampleSize;    ///< Bytes per row.
  uint16 mSampleKind;
};

// On failure each logs the cause and returns false. The reader then leaves its outputs as they
// were.
/// It refuses files that hold integers or are compressed. `header` may be null.
template <class Real>
bool ReadHtk(std::istream& is, Matrix<Real>* matrix, HtkHeader* header);
/// Throws unless the header has the matrix's size.
template <class Real>
bool WriteHtk(std::ostream& os, const MatrixBase<Real>& matrix, HtkHeader header);
template <class Real>
bool WriteSphinx(std::ostream& os, const MatrixBase<Real>& matrix);

namespace internal {

/// Whether the bytes would be a usual header of HTK features, which have no signature.
bool StartsLikeHtk(std::string_view start, bool is_big_endian);

// These throw on failure.
template <class Real>
HtkHeader ReadHtkOrThrow(std::istream& is, Matrix<Real>* matrix);
/// The file does not say how wide its rows are.
template <class Real>
void ReadSphinx(std::istream& is, int32 cols, Matrix<Real>* matrix);

}  // namespace internal
}  // namespace kaldi
