// The members that matrices and vectors have in common, on the host and as Cu classes.
#pragma once

#include <cstddef>
#include <cstring>
#include <iosfwd>

#include "matrix/device.h"
#include "matrix/matrix-fwd.h"
#include "matrix/views.h"

namespace kaldi::internal {

/// y = x or its transpose, between any devices.
template <class Traits, class Real>
void CopyEither(const char* call, const Span<Real>& y, const EitherSpan& x,
                MatrixTransposeType trans = kNoTrans);

/// Whether y = x is one run of host memory, which needs no more checks and is too short for
/// threads.
template <class Real>
bool IsShortHostCopy(const Span<Real>& y, const Span<Real>& x) {
  constexpr int32 kLongest = 1 << 16;
  return y.rows == 1 && HaveOneShapeAndDevice(y, x) && y.cols > 0 && y.cols <= kLongest &&
         !y.device->IsGpu() && AreFarApart(y, x);
}

/// Self is Traits::MatrixBase or Traits::VectorBase. A source may be this very object. In the
/// formulas y is an element of this object, and x the same element of the source.
template <class Traits, class Real, class Self>
class DenseMembers {
 public:
  /// # Storage

  /// A pointer to the first element, in the memory of the object's device.
  Real* Data() { return span_.data; }
  const Real* Data() const { return span_.data; }
  /// The number of rows, times the stride, times the size of an element.
  size_t SizeInBytes() const { return sizeof(Real) * span_.rows * span_.stride; }
  /// Whether the elements are in GPU memory.
  bool IsOnGpu() const { return internal::IsOnGpu(span_.device); }
  /// The number of the GPU that holds the elements, or -1 for the CPU.
  int32 GpuId() const { return GpuIdOf(span_.device); }

  /// # Elementwise arithmetic
  ///
  /// Here y is an element of this object, and x is the same element of the source. The source may
  /// be this object itself.

  /// y = 0
  void SetZero() { Set(0); }
  /// y = value
  void Set(Real value);
  /// y += value
  void Add(Real value);
  /// y *= alpha
  void Scale(Real alpha);
  /// y *= x
  /// The source may have either precision.
  template <class OtherReal, class Other>
  void MulElements(const DenseMembers<Traits, OtherReal, Other>& x) {
    Multiply(SpanOf(x));
  }
  /// y /= x
  /// The source may have either precision.
  template <class OtherReal, class Other>
  void DivElements(const DenseMembers<Traits, OtherReal, Other>& x) {
    Divide(SpanOf(x));
  }
  /// y = 1 / y
  void InvertElements();
  /// Replaces each element that equals `from` with `to`.
  void ReplaceValue(Real from, Real to);
  /// y = max(y, x)
  void Max(const Self& x);
  /// y = min(y, x)
  void Min(const Self& x);

  /// # Elementwise functions
  ///
  /// Here y is an element of this object, and x is the same element of the source. All of these
  /// give the same bits on the CPU and on a GPU.

  /// y = max(x, floor)
  void Floor(const Self& x, Real floor);
  /// y = min(x, ceiling)
  void Ceiling(const Self& x, Real ceiling);
  /// y = 1 if x > 0, else 0
  void Heaviside(const Self& x);
  /// y = exp(x)
  void Exp(const Self& x);
  /// y = exp(min(max(x, lower_limit), upper_limit))
  void ExpLimited(const Self& x, Real lower_limit, Real upper_limit);
  /// y = exp(x) if x < 0, else x + 1
  void ExpSpecial(const Self& x);
  /// y = log(x)
  /// The logarithm of a negative number is NaN.
  void Log(const Self& x);
  /// y = x^power
  /// Powers of 2, 1, 0.5 and -1 are correctly rounded. A cube, and any other power between -4 and 4
  /// that is not a whole number, has a relative error under 4 epsilon. All other powers are within
  /// one unit in the last place.
  void Pow(const Self& x, Real power);
  /// y = |x|^power
  /// With `include_sign` the result has the sign of x. Zero to a negative power gives 0.
  void PowAbs(const Self& x, Real power, bool include_sign = false);
  /// y = 1 / (1 + exp(-x))
  void Sigmoid(const Self& x);
  /// y = tanh(x)
  void Tanh(const Self& x);
  /// y = log(1 + exp(x))
  void SoftHinge(const Self& x);

  /// The functions above, applied in place. ApplyAbs takes the absolute value.
  void ApplyFloor(Real floor) { Floor(This(), floor); }
  void ApplyCeiling(Real ceiling) { Ceiling(This(), ceiling); }
  void ApplyHeaviside() { Heaviside(This()); }
  void ApplyExp() { Exp(This()); }
  void ApplyExpLimited(Real lower_limit, Real upper_limit) {
    ExpLimited(This(), lower_limit, upper_limit);
  }
  void ApplyExpSpecial() { ExpSpecial(This()); }
  void ApplyLog() { Log(This()); }
  void ApplyPow(Real power) { Pow(This(), power); }
  void ApplyPowAbs(Real power, bool include_sign = false) { PowAbs(This(), power, include_sign); }
  void ApplyAbs() { PowAbs(This(), 1); }
  /// y = exp(y) / sum(exp(y))
  /// The sum is over all elements, and its logarithm is returned. A Cu vector's version returns
  /// nothing.
  Real ApplySoftMax();

  /// # Fills from the thread's generator
  ///
  /// These draw from the calling thread's generator, which `CuRand<float>().Seed(seed)` seeds.

  /// Fills with uniform values, strictly between 0 and 1.
  void SetRandUniform();
  /// Fills with standard normal values.
  void SetRandn();
  /// Sets each element to 1 with the probability that `p` has in its place, and otherwise to 0.
  void BinarizeProbs(const Self& p);
  /// The same in place: each element is its own probability.
  void BinarizeProbs();

  /// # Reductions and comparisons
  ///
  /// Each of these waits for the GPU.

  /// The sum of all elements, accumulated in double. It is NaN if any element is.
  Real Sum() const;
  /// The largest or smallest element. They skip NaN, and if no element is left they return minus
  /// infinity and plus infinity respectively.
  Real Max() const;
  Real Min() const;
  /// The largest magnitude of an element, or NaN if any element is NaN.
  Real LargestAbsElem() const;
  /// The square root of the sum of squares, or NaN if any element is NaN.
  Real FrobeniusNorm() const;
  /// Returns `log(sum(exp(y)))`. If `prune` is positive, elements that are more than `prune` below
  /// the maximum are left out.
  Real LogSumExp(Real prune = -1) const;
  /// Whether every element equals that of `x`.
  bool Equal(const Self& x) const;
  /// Whether `|Y - X| <= tolerance * |Y|`, in the Frobenius norm.
  bool ApproxEqual(const Self& x, double tolerance = 0.01) const;

  /// # Reading and writing
  ///
  /// `os << y` and `is >> y` do the same in the text format.

  /// Reads Kaldi's format, in either precision. What is read must have this object's size, unless
  /// the object is a Matrix, Vector, CuMatrix or CuVector. With `add`, it is added to this object.
  void Read(std::istream& is, bool binary, bool add = false);
  /// Writes Kaldi's format. Text has enough digits to read back exactly.
  void Write(std::ostream& os, bool binary) const;

  friend const Span<Real>& SpanOf(const DenseMembers& object) { return object.span_; }

  DenseMembers& operator=(const DenseMembers&) = delete;

 protected:
  explicit DenseMembers(const Span<Real>& span) : span_(span) {}
  DenseMembers(const DenseMembers&) = default;
  ~DenseMembers() = default;

  /// The source may be on any device.
  template <class Other>
  void CopyFrom(const char* call, const Span<Other>& source, MatrixTransposeType trans) {
    if constexpr (std::is_same_v<Real, Other>) {
      if (trans == kNoTrans && IsShortHostCopy(span_, source)) {
        std::memcpy(span_.data, source.data, span_.cols * sizeof(Real));
        return;
      }
    }
    CopyEither<Traits>(call, span_, source, trans);
  }

  Span<Real> span_;

 private:
  const Self& This() const { return static_cast<const Self&>(*this); }
  template <class Other>
  void Multiply(const Span<Other>& x);
  void Divide(const EitherSpan& x);
};

template <class Traits, class Real, class Self>
std::ostream& operator<<(std::ostream& os, const DenseMembers<Traits, Real, Self>& object) {
  object.Write(os, false);
  return os;
}

template <class Traits, class Real, class Self>
std::istream& operator>>(std::istream& is, DenseMembers<Traits, Real, Self>& object) {
  object.Read(is, false);
  return is;
}

}  // namespace kaldi::internal
