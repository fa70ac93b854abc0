// Formulas of a point as a list of steps, which every device's evaluator works from.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "cudamatrix/swarm/ops/tally.h"

namespace kaldi::internal::swarm {

using fusion::Function;

constexpr int32 kNoStep = -1;

/// For each point, one value or a vector of them. A vector's arguments are vectors or numbers.
struct FormulaStep {
  enum Kind : uint8 {
    kNumber,
    kColumn,    ///< A vector that is the same for all points.
    kVariable,  ///< The point's coordinates from `place` on, `spacing` apart.
    kSpread,    ///< Its argument's one value, throughout a vector.
    kFunction,
    kTotal  ///< Never a mean.
  };

  bool IsConstant() const { return kind <= kColumn; }
  bool Is(Function which) const { return kind == kFunction && function == which; }
  double Number() const { return portable::BitCast<double>(bits); }

  Kind kind = kNumber;
  Function function{};
  Reducer reducer{};
  int32 length = 1;
  std::array<int32, 3> arguments{kNoStep, kNoStep, kNoStep};
  /// For a column, its index among the program's.
  int32 place = 0, spacing = 1;
  uint64 bits = 0;  ///< Of a number.

  auto Key() const {
    return std::tie(kind, function, reducer, length, arguments, place, spacing, bits);
  }
  bool operator<(const FormulaStep& other) const { return Key() < other.Key(); }
};

/// Steps of one length, in their order.
struct FormulaPass {
  /// More would not fit a GPU's registers.
  static constexpr size_t kMostTotals = 4;

  int32 length = 1;
  std::vector<int32> steps, totals;
};

class FormulaProgram {
 public:
  explicit FormulaProgram(int32 dim) : dim_(dim) {}

  // Each returns a step, which is an earlier one if that does the same.
  int32 Number(double number);
  int32 Constant(std::vector<double> values);
  int32 Variable(int32 first, int32 length, int32 spacing);
  int32 Apply(Function function, std::array<int32, 3> arguments);
  int32 Total(Reducer reducer, int32 vector);

  int32 Dim() const { return dim_; }
  int32 NumSteps() const { return static_cast<int32>(steps_.size()); }
  const FormulaStep& operator[](int32 step) const { return steps_[step]; }
  const std::vector<double>& ColumnOf(int32 step) const { return *columns_[steps_[step].place]; }
  /// The most terms in a total, or the dimensions if they are more.
  int32 Weight() const { return weight_; }

  /// The passes that give every step of one value. Those of length 1 have no totals, and a vector
  /// is worked out in each pass that needs it.
  std::vector<FormulaPass> Schedule() const;
  /// The pass that gives these vectors, of one length, once the Schedule() has run.
  FormulaPass PassFor(int32 length, std::vector<int32> vectors) const;

  std::vector<int32> results;

 private:
  int32 Add(const FormulaStep& step);

  int32 dim_, weight_ = dim_;
  std::vector<FormulaStep> steps_;
  std::map<FormulaStep, int32> known_;
  std::vector<std::shared_ptr<const std::vector<double>>> columns_;
};

}  // namespace kaldi::internal::swarm
