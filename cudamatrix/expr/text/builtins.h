// The functions, operators and attributes that a formula may use.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "cudamatrix/expr/draws.h"
#include "cudamatrix/expr/functions.h"

namespace kaldi::internal::fusion {

constexpr size_t kMostParameters = 5;

/// What an item of a formula comes to.
struct Meaning {
  Meaning() = default;
  Meaning(const expr::Expr& expression) : value(expression) {}
  Meaning(const expr::Shape& lengths) : shape(lengths) {}

  /// It throws unless it is one.
  const expr::Expr& AsExpr() const;

  /// None has neither.
  std::optional<expr::Expr> value;
  std::optional<expr::Shape> shape;
};

/// Null where none was given.
using Passed = std::array<const Meaning*, kMostParameters>;

struct Builtin {
  enum Kind {
    kPlain,
    kTotal,      ///< Its second parameter is an axis.
    kDraw,       ///< Each call has values of its own.
    kOfTwoAxes,  ///< It tells rows from columns.
  };

  std::string_view name;
  std::vector<std::string_view> parameters;
  size_t required;
  Meaning (*make)(const Passed& given);
  Kind kind = kPlain;
};

/// Operators have their symbols as names. Others that cannot be called by name start with a dot.
const std::vector<Builtin>& Builtins();
/// Null if there is none.
const Builtin* BuiltinNamed(std::string_view name);

}  // namespace kaldi::internal::fusion
