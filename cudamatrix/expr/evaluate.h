// Carries out expressions.
#pragma once

#include <vector>

#include "cudamatrix/cu-rand-class.h"
#include "cudamatrix/expr/expr.h"

namespace kaldi::internal::fusion {
class Evaluation;
}

namespace kaldi::expr {

/// # Evaluating

/// Where a result goes: a pointer to a matrix, a vector, a CuArray or a `std::vector`, or else a
/// View. Its `view` is never resized.
///
/// A real target gets the nearest value, with ties to even, and every NaN has the same bits. An
/// integer target gets the nearest whole number, with ties to even; it saturates at the ends of its
/// range, and NaN gives 0. A `bool` target gets whether the value is nonzero.
struct Target {
  template <class Object, class = std::enable_if_t<!std::is_const_v<Object> &&
                                                   std::is_convertible_v<const Object&, View>>>
  Target(Object* object) : view(*object) {}
  Target(const View& elements) : view(elements) {}

  View view;
};

/// A `target`, and the `value` to store in it.
struct Assignment {
  Target target;
  Expr value;
};

/// The precision of the arithmetic, and of the random draws.
enum class Arithmetic {
  /// Double if an operand or a target holds doubles or integers of 32 or 64 bits, or if an index
  /// can exceed 2^24. Otherwise float.
  kAuto,
  kFloat,  ///< Always float.
  kDouble  ///< Always double.
};

/// How a result is stored in a type that has fewer digits.
enum class Rounding {
  kNearest,
  /// Up or down at random, so that the mean is the exact result. Each target that is rounded takes
  /// one more uniform fill, after the expression's own draws.
  kStochastic
};

/// How an expression is evaluated.
class Options {
 public:
  /// Draws come from the calling thread's generator.
  Options() = default;
  /// Draws come from `rand`, which may have either precision.
  template <class Real>
  Options(CuRand<Real>* rand)
      : generator_(&GeneratorOf(rand)), has_float_generator_(std::is_same_v<Real, float>) {}

  Arithmetic arithmetic = Arithmetic::kAuto;  ///< The precision to work in.
  Rounding rounding = Rounding::kNearest;     ///< How to store the results.

 private:
  friend class internal::fusion::Evaluation;

  internal::Generator* generator_ = nullptr;
  bool has_float_generator_ = false;
};

/// Stores `value` in `target`. The value must broadcast to the target's shape, except that a vector
/// and a single column can take each other's place. The target may overlap any operand, and all
/// must be on one device.
void Evaluate(const Target& target, const Expr& value, const Options& options = {});
/// Makes several assignments at once. Each value sees the operands as they were before the call. No
/// target may overlap another.
void Evaluate(const std::vector<Assignment>& assignments, const Options& options = {});
/// Returns the one element of `value`. The operands decide the precision and the device. With none,
/// it runs on the selected device, and in double unless the generator is a `CuRand<float>`.
double EvaluateNumber(const Expr& value, const Options& options = {});

}  // namespace kaldi::expr
