// From a Type to what it stands for.
#pragma once

#include "cudamatrix/expr/view.h"

namespace kaldi::internal::fusion {

using expr::Shape;
using expr::Type;
using expr::View;

/// No shape has more elements, so that no index or count of bytes overflows.
constexpr int64 kMostElements = int64{1} << 48;
void CheckShape(const Shape& shape);

/// Returns use(a value of the C++ type).
template <class Use>
auto WithType(Type type, const Use& use) {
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

inline int64 BytesOf(Type type) {
  return WithType(type, [](auto element) { return int64{sizeof element}; });
}
inline bool IsInteger(Type type) { return type >= Type::kInt8 && type <= Type::kUint64; }
/// Whether a float holds every value exactly.
inline bool FitsFloat(Type type) { return type == Type::kFloat || BytesOf(type) <= 2; }

}  // namespace kaldi::internal::fusion
