#pragma once

#include "cudamatrix/cu-common.h"
#include "cudamatrix/cu-device.h"
#include "matrix/views.h"

namespace kaldi {

/// A reference to one element of a Cu object, as its `operator()` returns. It can be read,
/// assigned, and changed with `+=` or `-=`. On a GPU each use is a copy that waits for the device.
template <class Real>
class CuValue {
 public:
  CuValue(Real* address, const internal::Device& device)
      : element_(internal::VectorSpan(address, 1, &device)) {}
  CuValue(Real* address) : CuValue(address, internal::CuTraits::DeviceHolding(address)) {}
  CuValue(const CuValue&) = default;

  operator Real() const {
    Real value{};
    internal::CopyBytes(internal::HostSpan(&value, 1), element_);
    return value;
  }

  Real operator=(Real value) {
    internal::CopyBytes(element_, internal::HostSpan(&value, 1));
    return value;
  }
  CuValue& operator=(const CuValue& other) {
    if (this != &other) *this = static_cast<Real>(other);
    return *this;
  }
  Real operator+=(Real value) { return *this = *this + value; }
  Real operator-=(Real value) { return *this = *this - value; }

 private:
  internal::Span<Real> element_;
};

}  // namespace kaldi
