// Carries out expressions.
#pragma once

#include <vector>

#include "cudamatrix/cu-rand-class.h"
#include "cudamatrix/expr/expr.h"

namespace kaldi::internal::fusion {
class Evaluation;
}

namespace kaldi::expr {

/// Where a result goes. It is never resized.
struct Target {
  template <class Object, class = std::enable_if_t<!std::is_const_v<Object> &&
                                                   std::is_convertible_v<const Object&, View>>>
  Target(Object* object) : view(*object) {}
  Target(const View& elements) : view(elements) {}

  View view;
};

struct Assignment {
  Target target;
  Expr value;
};

enum class Arithmetic {
  /// Double if an operand or a target has values that a float would round, and otherwise float.
  kAuto,
  kFloat,
  kDouble
};

/// How a result becomes a type that has fewer digits.
enum class Rounding {
  kNearest,
  /// Up or down at random, so that its mean is the result. Each target takes one more uniform fill.
  kStochastic
};

class Options {
 public:
  /// Draws come from the calling thread's generator.
  Options() = default;
  template <class Real>
  Options(CuRand<Real>* rand)
      : generator_(&GeneratorOf(rand)), has_float_generator_(std::is_same_v<Real, float>) {}

  Arithmetic arithmetic = Arithmetic::kAuto;
  Rounding rounding = Rounding::kNearest;

 private:
  friend class internal::fusion::Evaluation;

  internal::Generator* generator_ = nullptr;
  bool has_float_generator_ = false;
};

/// target = value, which must broadcast to it. The target may be any of the operands.
void Evaluate(const Target& target, const Expr& value, const Options& options = {});
/// All at once: each value sees the operands as they were before the call.
void Evaluate(const std::vector<Assignment>& assignments, const Options& options = {});
/// The one element of `value`. With no operands, the arithmetic is double unless the generator is
/// a CuRand<float>.
double EvaluateNumber(const Expr& value, const Options& options = {});

}  // namespace kaldi::expr
