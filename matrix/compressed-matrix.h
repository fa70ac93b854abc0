// Lossy storage of a host matrix in one or two bytes per element.
#pragma once

#include <iosfwd>
#include <utility>
#include <vector>

#include "matrix/kaldi-matrix.h"
#include "matrix/sparse/codec.h"

namespace kaldi {

/// How a CompressedMatrix stores its elements. The three methods with a fixed range clamp values to
/// it. The others throw if the matrix's range is not a finite float.
enum CompressionMethod {
  kAutomaticMethod = 1,  ///< kSpeechFeature above 8 rows, otherwise kTwoByteAuto.
  /// One byte, with steps that follow each column's quartiles, and 8 more bytes per column.
  kSpeechFeature = 2,
  kTwoByteAuto = 3,             ///< Two bytes: equal steps from the minimum to the maximum.
  kTwoByteSignedInteger = 4,    ///< Two bytes: the integers from -32768 to 32767.
  kOneByteAuto = 5,             ///< One byte: equal steps from the minimum to the maximum.
  kOneByteUnsignedInteger = 6,  ///< One byte: the integers from 0 to 255.
  kOneByteZeroOne = 7           ///< One byte: equal steps from 0 to 1.
};

/// Lossy storage of a host matrix, in one or two bytes for each element. The codes and the decoded
/// values are Kaldi's, bit for bit. `CopyFromMat` on a dense matrix decodes one, to any device.
class CompressedMatrix {
 public:
  CompressedMatrix() = default;
  template <class Real>
  explicit CompressedMatrix(const MatrixBase<Real>& x,
                            CompressionMethod method = kAutomaticMethod) {
    CopyFromMat(x, method);
  }
  /// Takes a block of X without decoding it. The exception is a block of `kSpeechFeature` with
  /// fewer than 8 rows, which becomes `kTwoByteAuto` because that is smaller. With `allow_padding`,
  /// rows outside X repeat its first or last row.
  CompressedMatrix(const CompressedMatrix& x, MatrixIndexT row_offset, MatrixIndexT num_rows,
                   MatrixIndexT col_offset, MatrixIndexT num_cols, bool allow_padding = false);

  template <class Real>
  CompressedMatrix& operator=(const MatrixBase<Real>& x) {
    CopyFromMat(x);
    return *this;
  }
  /// Compresses X, and takes its size. NaN is an error.
  template <class Real>
  void CopyFromMat(const MatrixBase<Real>& x, CompressionMethod method = kAutomaticMethod);

  /// The shape of the matrix.
  MatrixIndexT NumRows() const { return codes_.bytes.empty() ? 0 : codes_.header.rows; }
  MatrixIndexT NumCols() const { return codes_.bytes.empty() ? 0 : codes_.header.cols; }
  /// The bytes that follow the header in a file, or null if the matrix is empty.
  void* Data() const { return NumRows() == 0 ? nullptr : const_cast<uint8*>(codes_.bytes.data()); }

  /// Decodes the matrix, or its transpose, into `y`.
  template <class Real>
  void CopyToMat(MatrixBase<Real>* y, MatrixTransposeType trans = kNoTrans) const;
  /// Decodes the block that starts at these offsets and has the size of `y`.
  template <class Real>
  void CopyToMat(int32 row_offset, int32 col_offset, MatrixBase<Real>* y) const;
  /// Decodes one row or one column.
  template <class Real>
  void CopyRowToVec(MatrixIndexT row, VectorBase<Real>* y) const;
  template <class Real>
  void CopyColToVec(MatrixIndexT col, VectorBase<Real>* y) const;

  /// Multiplies every element by `alpha`, with no further loss.
  void Scale(float alpha);
  /// Makes the matrix empty.
  void Clear() { codes_ = {}; }
  /// Exchanges contents.
  void Swap(CompressedMatrix* other) { std::swap(codes_, other->codes_); }

  /// Writes Kaldi's format. Text holds the decoded matrix, and an empty matrix is written as a
  /// plain one.
  void Write(std::ostream& os, bool binary) const;
  /// Reads Kaldi's format. A matrix that is not compressed is compressed with `kAutomaticMethod`.
  void Read(std::istream& is, bool binary);

 private:
  internal::Codes codes_;
};

}  // namespace kaldi
