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

/// What each name stands for.
using Bindings = std::map<std::string, Expr, std::less<>>;

/// It is read once, and then gives an Expr for any operands. Every error points at its place in the
/// text.
class Formula {
 public:
  explicit Formula(std::string_view text);
  explicit Formula(internal::fusion::Syntax syntax);

  /// The one result.
  Expr operator()(const Bindings& names = {}) const;
  std::vector<Expr> Results(const Bindings& names = {}) const;

  size_t NumResults() const;
  /// Those that it uses and does not define, such as x and pi, in their order in the text.
  const std::vector<std::string>& FreeNames() const;

  friend const internal::fusion::Syntax& SyntaxOf(const Formula& formula) {
    return *formula.syntax_;
  }

 private:
  std::shared_ptr<const internal::fusion::Syntax> syntax_;
};

}  // namespace expr
}  // namespace kaldi
