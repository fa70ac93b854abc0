// The members that matrices and vectors have in common, on the host and as Cu classes.
#pragma once

#include <iosfwd>

#include "matrix/device.h"
#include "matrix/matrix-common.h"
#include "matrix/span.h"

namespace kaldi::internal {

/// Self is the family's MatrixBase or VectorBase. A source may be this very object.
template <class Family, class Real, class Self>
class DenseMembers {
 public:
  /// The first element, in the memory of the object's device.
  Real* Data() { return span_.data; }
  const Real* Data() const { return span_.data; }
  bool IsOnGpu() const { return internal::IsOnGpu(span_.device); }

  void SetZero() { Set(0); }
  /// y = value
  void Set(Real value);
  /// y += value
  void Add(Real value);
  /// y *= alpha
  void Scale(Real alpha);
  /// y *= x
  void MulElements(const Self& x);
  /// y = 1 / (1 + exp(-x))
  void Sigmoid(const Self& x);

  // These draw from the calling thread's generator, which CuRand can seed.
  /// y is uniform, strictly between 0 and 1.
  void SetRandUniform();
  /// y is standard normal.
  void SetRandn();
  /// y = 1 with probability p, else 0.
  void BinarizeProbs(const Self& p);
  /// y = 1 with probability y, else 0.
  void BinarizeProbs();

  /// The sum of all elements, accumulated in double.
  Real Sum() const;

  /// In Kaldi's format. Text reads back exactly.
  void Write(std::ostream& os, bool binary) const;

  friend const Span<Real>& SpanOf(const DenseMembers& object) { return object.span_; }

  DenseMembers& operator=(const DenseMembers&) = delete;

 protected:
  explicit DenseMembers(const Span<Real>& span) : span_(span) {}
  DenseMembers(const DenseMembers&) = default;
  ~DenseMembers() = default;

  /// The source may be on any device.
  void CopyFrom(const char* call, const Span<float>& source, MatrixTransposeType trans);
  void CopyFrom(const char* call, const Span<double>& source, MatrixTransposeType trans);

  Span<Real> span_;
};

template <class Family, class Real, class Self>
std::ostream& operator<<(std::ostream& os, const DenseMembers<Family, Real, Self>& object) {
  object.Write(os, false);
  return os;
}

}  // namespace kaldi::internal
