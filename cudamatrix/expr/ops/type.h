// What an element is stored as.
#pragma once

#include "kernels/functions/narrow-types.h"

namespace kaldi {
namespace expr {

/// The type in which an element is stored.
enum class Type : uint8 {
  kBool,
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kFloat16,
  kBFloat16,
  kFloat,
  kDouble
};

}  // namespace expr

namespace internal::fusion {

using expr::Type;

/// Returns use(a value of the C++ type).
CUMATRIX_CALLS_ONE_DEVICE
template <class Use>
CUMATRIX_HOST_DEVICE auto WithType(Type type, const Use& use) {
  switch (type) {
    case Type::kBool:
      return use(bool{});
    case Type::kInt8:
      return use(int8{});
    case Type::kUint8:
      return use(uint8{});
    case Type::kInt16:
      return use(int16{});
    case Type::kUint16:
      return use(uint16{});
    case Type::kInt32:
      return use(int32{});
    case Type::kUint32:
      return use(uint32{});
    case Type::kInt64:
      return use(int64{});
    case Type::kUint64:
      return use(uint64{});
    case Type::kFloat16:
      return use(Float16{});
    case Type::kBFloat16:
      return use(BFloat16{});
    case Type::kFloat:
      return use(float{});
    case Type::kDouble:
      break;
  }
  return use(double{});
}

/// A bool is read as a byte, since the caller's may hold anything.
template <class T>
using Held = std::conditional_t<std::is_same_v<T, bool>, uint8, T>;

template <class Real, class T>
CUMATRIX_HOST_DEVICE Real ValueOf(Held<T> element) {
  const Real value = portable::Widened<Real>(element);
  return std::is_same_v<T, bool> && value != 0 ? 1 : value;
}

}  // namespace internal::fusion
}  // namespace kaldi
