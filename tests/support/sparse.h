// What the tests of sparse, compressed and general matrices share.
#pragma once

#include <random>

#include "cudamatrix/cu-sparse-matrix.h"
#include "tests/support/support.h"

namespace kaldi::test {

/// Values from -4 to 4, of which about the share `density` are not 0.
template <class Real>
Matrix<Real> Scattered(int32 rows, int32 cols, double density, int seed = 1) {
  std::mt19937 twister(seed);
  std::uniform_real_distribution<double> uniform;
  Matrix<Real> matrix(rows, cols);
  for (int64 i = 0; i < int64{rows} * cols; ++i) {
    if (uniform(twister) < density) matrix.Data()[i] = static_cast<Real>(8 * uniform(twister) - 4);
  }
  return matrix;
}

template <class Object>
std::string Written(const Object& object, bool binary = false) {
  std::ostringstream stream;
  object.Write(stream, binary);
  return stream.str();
}

template <class Object>
Object Parsed(const std::string& bytes, bool binary = false) {
  std::istringstream stream(bytes);
  Object object;
  object.Read(stream, binary);
  return object;
}

/// Whether reading `bytes` fails with all the parts, and leaves `object` as it was.
template <class Object>
testing::AssertionResult Refuses(Object object, const std::string& bytes, bool binary,
                                 std::initializer_list<std::string> parts) {
  const std::string before = Written(object, true);
  std::istringstream stream(bytes);
  testing::AssertionResult failed = FailsWith([&] { object.Read(stream, binary); }, parts);
  if (Written(object, true) != before) return testing::AssertionFailure() << "the object changed";
  return failed;
}

}  // namespace kaldi::test
