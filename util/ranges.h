// Ranges, as in "file[0:9]" and "file[:,2:3]". They count from 0, and include both ends.
#pragma once

#include <string>

#include "matrix/compressed-matrix.h"
#include "matrix/sparse-matrix.h"

namespace kaldi {
namespace internal {

struct Interval {
  int32 first = 0, count = 0;
};

struct Block {
  Interval rows, cols;
};

// As in Kaldi, rows and elements may run up to three too far, which is cut off with a warning.
Block ParseMatrixRange(const std::string& range, int32 rows, int32 cols);
Interval ParseVectorRange(const std::string& range, int32 length);

[[noreturn]] void ThrowTakesNoRange();

}  // namespace internal

/// Copies a range of `whole` into `part`. A range such as "0:9" or ":,2:3" counts from 0, and
/// includes both ends. Each overload returns true or throws, and the first always throws, for a
/// type that has no ranges. As in Kaldi, a range of rows or elements may run up to three past the
/// end, which is cut off with a warning.
template <class T>
bool ExtractObjectRange(const T& /*whole*/, const std::string& /*range*/, T* /*part*/) {
  internal::ThrowTakesNoRange();
}
template <class Real>
bool ExtractObjectRange(const Matrix<Real>& whole, const std::string& range, Matrix<Real>* part);
template <class Real>
bool ExtractObjectRange(const Vector<Real>& whole, const std::string& range, Vector<Real>* part);
template <class Real>
bool ExtractObjectRange(const CompressedMatrix& whole, const std::string& range,
                        Matrix<Real>* part);
bool ExtractObjectRange(const GeneralMatrix& whole, const std::string& range, GeneralMatrix* part);

}  // namespace kaldi
