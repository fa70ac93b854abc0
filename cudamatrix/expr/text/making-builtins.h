// What the files that define builtins share.
#pragma once

#include "base/number-text.h"
#include "cudamatrix/expr/node.h"
#include "cudamatrix/expr/text/builtins.h"

namespace kaldi::internal::fusion {

inline bool IsAbsent(const Meaning* given) {
  return given == nullptr || (!given->value && !given->shape);
}

inline Expr ExprOr(const Meaning* given, double otherwise) {
  return IsAbsent(given) ? Expr(otherwise) : given->AsExpr();
}

inline double NumberIn(const Meaning& given, const char* what) {
  const double* number = given.value ? AsNumber(*given.value) : nullptr;
  if (number == nullptr) CUMATRIX_THROW << what << " must be one number, known beforehand";
  return *number;
}

inline int64 WholeIn(const Meaning& given, const char* what, int64 least, int64 most) {
  const double number = NumberIn(given, what);
  if (std::floor(number) != number || number < static_cast<double>(least) ||
      number > static_cast<double>(most)) {
    CUMATRIX_THROW << what << " must be a whole number from " << least << " to " << most << ", not "
                   << NumberText(number);
  }
  return static_cast<int64>(number);
}

inline int64 LengthIn(const Meaning& given) { return WholeIn(given, "a length", 0, kMostElements); }

// The body of a builtin, where x(i) is a parameter that is required.
#define CUMATRIX_GIVES(...)                                                 \
  []([[maybe_unused]] const Passed& g) -> Meaning {                         \
    [[maybe_unused]] const auto x = [&g](int i) { return g[i]->AsExpr(); }; \
    return __VA_ARGS__;                                                     \
  }

std::vector<Builtin> DrawBuiltins();

}  // namespace kaldi::internal::fusion
