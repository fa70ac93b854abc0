// Matrices of long double with plain loops, as a reference for products and decompositions.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "cudamatrix/cu-sp-matrix.h"
#include "cudamatrix/cu-tp-matrix.h"
#include "tests/support/support.h"

namespace kaldi::test {

struct ExactMatrix {
  template <class At>
  ExactMatrix(int32 row_count, int32 col_count, const At& at) : rows(row_count), cols(col_count) {
    values.reserve(rows * cols);
    for (int32 i = 0; i < rows * cols; ++i) values.push_back(at(i / cols, i % cols));
  }
  /// A vector is a column.
  template <class Traits, class Real, class Self>
  ExactMatrix(const internal::DenseMembers<Traits, Real, Self>& dense)
      : rows(SpanOf(dense).rows), cols(SpanOf(dense).cols) {
    const std::vector<Real> elements = ValuesOf(dense);
    values.assign(elements.begin(), elements.end());
    if (SpanOf(dense).is_vector) std::swap(rows, cols);
  }
  template <class Traits, class Real>
  ExactMatrix(const internal::SymmetricMembers<Traits, Real>& s)
      : ExactMatrix(FromPacked(PackedMatrix<Real>(s), true)) {}
  template <class Traits, class Real>
  ExactMatrix(const internal::TriangularMembers<Traits, Real>& t)
      : ExactMatrix(FromPacked(PackedMatrix<Real>(t), false)) {}

  /// Uniform in (-1, 1), and exact as floats.
  static ExactMatrix Random(int32 rows, int32 cols, int seed) {
    std::mt19937 twister(seed);
    std::uniform_real_distribution<float> uniform(-1, 1);
    return {rows, cols, [&](int32, int32) { return uniform(twister); }};
  }
  static ExactMatrix Unit(int32 rows) {
    return {rows, rows, [](int32 r, int32 c) { return r == c; }};
  }
  /// Eigenvalues from about 1 to 4.
  static ExactMatrix PosDef(int32 rows, int seed) {
    return Unit(rows) * 2.5 + Random(rows, rows, seed).Mirrored() * (1 / std::sqrt(rows + 1.0));
  }

  long double operator()(int32 r, int32 c) const { return values.data()[r * cols + c]; }

  ExactMatrix Transposed(MatrixTransposeType trans = kTrans) const {
    if (trans == kNoTrans) return *this;
    return {cols, rows, [&](int32 r, int32 c) { return (*this)(c, r); }};
  }
  ExactMatrix Lower() const {
    return {rows, cols, [&](int32 r, int32 c) { return c > r ? 0 : (*this)(r, c); }};
  }
  /// The symmetric matrix with this one's lower triangle.
  ExactMatrix Mirrored() const {
    return {rows, cols, [&](int32 r, int32 c) { return (*this)(std::max(r, c), std::min(r, c)); }};
  }
  /// The diagonal matrix of this column.
  ExactMatrix Diag() const {
    return {rows, rows, [&](int32 r, int32 c) { return r == c ? (*this)(r, 0) : 0; }};
  }
  long double Trace() const {
    long double sum = 0;
    for (int32 i = 0; i < rows; ++i) sum += (*this)(i, i);
    return sum;
  }

  ExactMatrix operator+(const ExactMatrix& b) const {
    return {rows, cols, [&](int32 r, int32 c) { return (*this)(r, c) + b(r, c); }};
  }
  ExactMatrix operator*(long double scale) const {
    return {rows, cols, [&](int32 r, int32 c) { return scale * (*this)(r, c); }};
  }
  ExactMatrix operator*(const ExactMatrix& b) const {
    EXPECT_EQ(cols, b.rows);
    const ExactMatrix columns = b.Transposed();
    return {rows, b.cols, [&](int32 r, int32 c) {
              const long double *x = &values[r * cols], *y = &columns.values[c * cols];
              long double sum = 0;
              for (int32 i = 0; i < cols; ++i) sum += x[i] * y[i];
              return sum;
            }};
  }

  template <class Real>
  std::vector<Real> As() const {
    return {values.begin(), values.end()};
  }
  template <class Real>
  Matrix<Real> AsDense() const {
    return Matrix<Real>(AsMatrix(As<Real>(), cols));
  }
  template <class Real>
  Vector<Real> AsVector() const {
    return SubVector<Real>(As<Real>().data(), rows * cols);
  }
  /// The lower triangle, in any of the packed classes.
  template <class Packed>
  Packed AsPacked() const {
    std::vector<double> lower;
    for (int32 i = 0; i < rows * cols; ++i) {
      if (i % cols <= i / cols) lower.push_back(static_cast<double>(values[i]));
    }
    Packed result(rows);
    result.CopyFromVec(SubVector<double>(lower.data(), static_cast<int32>(lower.size())));
    return result;
  }

  int32 rows, cols;
  std::vector<long double> values;

 private:
  template <class Real>
  static ExactMatrix FromPacked(const PackedMatrix<Real>& x, bool symmetric) {
    const ExactMatrix lower(x.NumRows(), x.NumRows(), [&](int32 r, int32 c) {
      return c > r ? 0 : x.Data()[r * (r + 1) / 2 + c];
    });
    return symmetric ? lower.Mirrored() : lower;
  }
};

/// Whether no element is further from `expected` than `epsilons` roundings of its largest.
template <class Real>
testing::AssertionResult IsClose(const ExactMatrix& actual, const ExactMatrix& expected,
                                 double epsilons = 64) {
  if (actual.values.size() != expected.values.size() || actual.rows != expected.rows) {
    return testing::AssertionFailure() << "the shapes differ";
  }
  long double largest = 0;
  for (const long double value : expected.values) largest = std::max(largest, std::abs(value));
  const long double tolerance = epsilons * std::numeric_limits<Real>::epsilon() * largest;
  for (size_t i = 0; i < actual.values.size(); ++i) {
    if (!(std::abs(actual.values[i] - expected.values[i]) <= tolerance)) {
      return testing::AssertionFailure()
             << "element " << i << " of " << actual.rows << " x " << actual.cols << " is "
             << actual.values[i] << ", off by " << actual.values[i] - expected.values[i];
    }
  }
  return testing::AssertionSuccess();
}

template <class Object>
Object FromText(const std::string& text) {
  std::istringstream input(text);
  Object object;
  object.Read(input, false);
  return object;
}

}  // namespace kaldi::test
