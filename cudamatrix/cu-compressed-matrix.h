// Cu matrices kept as 8- or 16-bit integers, to save memory. This has nothing to do with the file
// format of CompressedMatrix.
#pragma once

#include "cudamatrix/cu-matrix.h"

namespace kaldi {
namespace internal {

/// I is int8, uint8, int16 or uint16.
template <class I>
class FixedPointMatrix {
 public:
  explicit FixedPointMatrix(double range);
  template <class Real>
  void CopyFrom(const Span<Real>& x);
  template <class Real>
  void CopyTo(const Span<Real>& y) const;
  const Span<I>& Steps() const { return steps_.span; }

 private:
  double range_;
  Storage<I> steps_;
};

}  // namespace internal

class CuCompressedMatrixBase {
 public:
  virtual ~CuCompressedMatrixBase() = default;

  /// Takes the size of X, and goes on its device.
  virtual void CopyFromMat(const CuMatrixBase<BaseFloat>& x) = 0;
  /// Y has this size and device.
  virtual void CopyToMat(CuMatrixBase<BaseFloat>* y) const = 0;
  virtual int32 NumRows() const = 0;
  virtual int32 NumCols() const = 0;
};

/// Each element is the nearest multiple of range / (the largest I) that an I can hold, and NaN is
/// 0. A range of 0 keeps only the sign: 1, 0, or for a signed I also -1.
template <class I>
class CuCompressedMatrix : public CuCompressedMatrixBase {
 public:
  /// Values past the range always take the nearer limit, since that costs no time.
  CuCompressedMatrix(BaseFloat range, bool /*truncate*/ = true) : stored_(range) {}

  void CopyFromMat(const CuMatrixBase<BaseFloat>& x) override { stored_.CopyFrom(SpanOf(x)); }
  void CopyToMat(CuMatrixBase<BaseFloat>* y) const override { stored_.CopyTo(SpanOf(*y)); }
  int32 NumRows() const override { return stored_.Steps().rows; }
  int32 NumCols() const override { return stored_.Steps().cols; }

 private:
  internal::FixedPointMatrix<I> stored_;
};

/// Kaldi's computations store these numbers.
enum CuCompressedMatrixType : int32 {
  kCompressedMatrixInt8 = 1,
  kCompressedMatrixUint8 = 2,
  kCompressedMatrixInt16 = 3,
  kCompressedMatrixUint16 = 4
};

/// The caller deletes the result.
inline CuCompressedMatrixBase* NewCuCompressedMatrix(CuCompressedMatrixType type, BaseFloat range,
                                                     bool truncate = true) {
  switch (type) {
    case kCompressedMatrixInt8:
      return new CuCompressedMatrix<int8>(range, truncate);
    case kCompressedMatrixUint8:
      return new CuCompressedMatrix<uint8>(range, truncate);
    case kCompressedMatrixInt16:
      return new CuCompressedMatrix<int16>(range, truncate);
    case kCompressedMatrixUint16:
      return new CuCompressedMatrix<uint16>(range, truncate);
  }
  CUMATRIX_THROW << "NewCuCompressedMatrix: the type must be from 1 to 4, not " << type;
}

}  // namespace kaldi
