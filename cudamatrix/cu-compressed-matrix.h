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

/// The interface of CuCompressedMatrix, for an integer type that is chosen at run time.
class CuCompressedMatrixBase {
 public:
  virtual ~CuCompressedMatrixBase() = default;

  /// Compresses X, and takes its size and its device.
  virtual void CopyFromMat(const CuMatrixBase<BaseFloat>& x) = 0;
  /// Decodes into `y`, which must have this matrix's size and device.
  virtual void CopyToMat(CuMatrixBase<BaseFloat>* y) const = 0;
  /// The shape of the matrix.
  virtual int32 NumRows() const = 0;
  virtual int32 NumCols() const = 0;
};

/// Keeps a Cu matrix in fixed point, to save memory. `I` is `int8`, `uint8`, `int16` or `uint16`.
/// It works on either device, and has no file format. Include `cudamatrix/cu-compressed-matrix.h`.
///
/// ```cpp
/// CuMatrix<float> activations(100, 50);
/// activations.SetRandUniform();
/// CuCompressedMatrix<uint8> stored(/*range=*/1);
/// stored.CopyFromMat(activations);
/// stored.CopyToMat(&activations);  // Each is now a multiple of 1 / 255.
/// ```
///
/// One step is `range` divided by the largest `I`. Each value goes to the nearest step that an `I`
/// can hold, and NaN becomes 0. A range of 0 keeps only the sign: 1 or 0, or for a signed `I` also
/// -1.
template <class I>
class CuCompressedMatrix : public CuCompressedMatrixBase {
 public:
  /// Kaldi's `truncate` is ignored: a value outside the range always takes the nearer limit.
  CuCompressedMatrix(BaseFloat range, bool /*truncate*/ = true) : stored_(range) {}

  void CopyFromMat(const CuMatrixBase<BaseFloat>& x) override { stored_.CopyFrom(SpanOf(x)); }
  void CopyToMat(CuMatrixBase<BaseFloat>* y) const override { stored_.CopyTo(SpanOf(*y)); }
  int32 NumRows() const override { return stored_.Steps().rows; }
  int32 NumCols() const override { return stored_.Steps().cols; }

 private:
  internal::FixedPointMatrix<I> stored_;
};

/// # Choosing the integer type at run time

/// The integer type of a CuCompressedMatrix. The numbers are those that Kaldi's computations store.
enum CuCompressedMatrixType : int32 {
  kCompressedMatrixInt8 = 1,
  kCompressedMatrixUint8 = 2,
  kCompressedMatrixInt16 = 3,
  kCompressedMatrixUint16 = 4
};

/// Makes a CuCompressedMatrix of that type, which you must delete.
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
