// From a Type to what it stands for.
#pragma once

#include "cudamatrix/expr/view.h"

namespace kaldi::internal::fusion {

using expr::Shape;
using expr::View;

/// No shape has more elements, so that no index or count of bytes overflows.
constexpr int64 kMostElements = int64{1} << 48;
void CheckShape(const Shape& shape);

inline int64 BytesOf(Type type) {
  return WithType(type, [](auto element) { return int64{sizeof element}; });
}
inline bool IsInteger(Type type) { return type >= Type::kInt8 && type <= Type::kUint64; }
/// Whether a float holds every value exactly.
inline bool FitsFloat(Type type) { return type == Type::kFloat || BytesOf(type) <= 2; }

}  // namespace kaldi::internal::fusion
