// An expression as text, in NumPy's notation.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cudamatrix/expr/expr.h"

namespace kaldi {
namespace internal::fusion {
struct Syntax;
}

namespace expr {

/// The operand that each name in a Formula stands for.
using Bindings = std::map<std::string, Expr, std::less<>>;

/// An expression that is written as text, in NumPy's notation. It is parsed once, and then gives an
/// Expr for any operands, as in `formula({{"x", x}, {"rate", 0.1}})`. Every error points at its
/// place in the text.
class Formula {
 public:
  explicit Formula(std::string_view text);
  explicit Formula(internal::fusion::Syntax syntax);

  /// The expression of a formula that has one result.
  Expr operator()(const Bindings& names = {}) const;
  /// The expressions of a formula that has any number of results.
  std::vector<Expr> Results(const Bindings& names = {}) const;

  /// The number of results.
  size_t NumResults() const;
  /// The names that the text uses without defining them, such as `x` and `pi`, in the order in
  /// which they appear.
  const std::vector<std::string>& FreeNames() const;

  friend const internal::fusion::Syntax& SyntaxOf(const Formula& formula) {
    return *formula.syntax_;
  }

 private:
  std::shared_ptr<const internal::fusion::Syntax> syntax_;
};

}  // namespace expr
}  // namespace kaldi
