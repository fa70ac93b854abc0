// The feature files of HTK, which hold big-endian floats, and of Sphinx, which are written
// little-endian and read in either order.
#pragma once

#include <iosfwd>
#include <string_view>

#include "matrix/matrix-fwd.h"

namespace kaldi {

/// # HTK and Sphinx feature files
///
/// These read and write plain float features in host matrices. On failure they log the cause and
/// return false, and the reader leaves its outputs as they were.

/// The header of an HTK file.
struct HtkHeader {
  int32 mNSamples;      ///< The number of rows.
  int32 mSamplePeriod;  ///< The time between rows, in units of 100 ns.
  int16 mSampleSize;    ///< The number of bytes in a row.
  uint16 mSampleKind;   ///< HTK's code for the kind of features.
};

/// Reads an HTK file. It refuses one that holds integers or is compressed. `header` may be null.
template <class Real>
bool ReadHtk(std::istream& is, Matrix<Real>* matrix, HtkHeader* header);
/// Writes an HTK file, which is big-endian. It throws unless the header has the matrix's size.
template <class Real>
bool WriteHtk(std::ostream& os, const MatrixBase<Real>& matrix, HtkHeader header);
/// Writes a Sphinx file, in little-endian order.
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
