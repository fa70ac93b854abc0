// Lossy storage of a host matrix in one or two bytes per element.
#pragma once

#include <iosfwd>
#include <utility>
#include <vector>

#include "matrix/kaldi-matrix.h"
#include "matrix/sparse/codec.h"

namespace kaldi {

enum CompressionMethod {
  kAutomaticMethod = 1,         ///< kSpeechFeature above 8 rows, else kTwoByteAuto.
  kSpeechFeature = 2,           ///< One byte, with steps that follow each column's quartiles.
  kTwoByteAuto = 3,             ///< Equal steps from the least value to the greatest.
  kTwoByteSignedInteger = 4,    ///< The integers from -32768 to 32767.
  kOneByteAuto = 5,             ///< Equal steps from the least value to the greatest.
  kOneByteUnsignedInteger = 6,  ///< The integers from 0 to 255.
  kOneByteZeroOne = 7           ///< Equal steps from 0 to 1.
};

/// Whatever fails here leaves the object as it was.
class CompressedMatrix {
 public:
  CompressedMatrix() = default;
  template <class Real>
  explicit CompressedMatrix(const MatrixBase<Real>& x,
                            CompressionMethod method = kAutomaticMethod) {
    CopyFromMat(x, method);
  }
  /// A block of X, with its codes unchanged; but under 8 rows of kSpeechFeature become
  /// kTwoByteAuto, which is smaller. With `allow_padding`, rows outside X repeat its first or last.
  CompressedMatrix(const CompressedMatrix& x, MatrixIndexT row_offset, MatrixIndexT num_rows,
                   MatrixIndexT col_offset, MatrixIndexT num_cols, bool allow_padding = false);

  template <class Real>
  CompressedMatrix& operator=(const MatrixBase<Real>& x) {
    CopyFromMat(x);
    return *this;
  }
  /// Takes the size of X. A method with fixed ends clamps to them. NaN is an error, and so is
  /// infinity where the ends come from X.
  template <class Real>
  void CopyFromMat(const MatrixBase<Real>& x, CompressionMethod method = kAutomaticMethod);

  MatrixIndexT NumRows() const { return codes_.bytes.empty() ? 0 : codes_.header.rows; }
  MatrixIndexT NumCols() const { return codes_.bytes.empty() ? 0 : codes_.header.cols; }
  /// The bytes that follow the header in a file. Null if the matrix is empty.
  void* Data() const { return NumRows() == 0 ? nullptr : const_cast<uint8*>(codes_.bytes.data()); }

  /// Y = this or its transpose
  template <class Real>
  void CopyToMat(MatrixBase<Real>* y, MatrixTransposeType trans = kNoTrans) const;
  /// Y(r, c) = this(row_offset + r, col_offset + c)
  template <class Real>
  void CopyToMat(int32 row_offset, int32 col_offset, MatrixBase<Real>* y) const;
  /// y(c) = this(row, c)
  template <class Real>
  void CopyRowToVec(MatrixIndexT row, VectorBase<Real>* y) const;
  /// y(r) = this(r, col)
  template <class Real>
  void CopyColToVec(MatrixIndexT col, VectorBase<Real>* y) const;

  /// this *= alpha, with no further loss
  void Scale(float alpha);
  void Clear() { codes_ = {}; }
  void Swap(CompressedMatrix* other) { std::swap(codes_, other->codes_); }

  /// Text holds the decoded matrix.
  void Write(std::ostream& os, bool binary) const;
  /// A matrix that is not compressed gets kAutomaticMethod.
  void Read(std::istream& is, bool binary);

 private:
  internal::Codes codes_;
};

}  // namespace kaldi
