// The arrays of pso-minimize's problem, from numbers, lists and files.
#include <cmath>

#include "base/number-text.h"
#include "bin/support/swarm-plan.h"
#include "bin/support/swarm-variables.h"
#include "util/array-files.h"
#include "util/array-names.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr int32 kMaxDimensions = 1 << 30, kMaxRandomRotation = 2000;

/// An option's value: nothing, "random", numbers with commas between, or the name of a file.
class GivenArray {
 public:
  GivenArray(const char* option, const std::string& text, ArrayReadOptions::Wanted wanted,
             ArrayReadOptions reading, Names* names, bool may_be_random = false)
      : option_(option), is_random_(may_be_random && text == "random") {
    if (text.empty() || is_random_ || TakeList(text)) return;
    try {
      reading.wanted = wanted;
      StoredArray array = ReadArray(text, reading);
      WithContext(Quoted(text),
                  [&] { FollowNames(&array, names, nullptr, OtherNames::kGoByPlace); });
      values_ = std::move(array.As<double>());
    } catch (const KaldiFatalError& error) {
      CUMATRIX_THROW << "--" << option
                     << " is not numbers with commas between, and as a file: " << error.what();
    }
    if (values_.NumRows() == 0)
      CUMATRIX_THROW << "--" << option << ": " << Quoted(text) << " is empty";
  }

  bool IsRandom() const { return is_random_; }

  /// Makes `dim` its number of columns. Throws if `source` has set another.
  void SettleDim(int32* dim, const char** source) const {
    if (values_.NumRows() == 0 || is_one_number_) return;
    if (*dim != 0 && *dim != values_.NumCols()) {
      CUMATRIX_THROW << "--" << option_ << " has " << Counted(values_.NumCols(), "dimension")
                     << ", and --" << *source << " has " << *dim;
    }
    if (*dim == 0) *source = option_;
    *dim = values_.NumCols();
  }

  /// Each number is the nearest Real, unless that would print as one on the wrong side of it:
  /// lower if `side` is 1, or higher if it is -1.
  template <class Real>
  Matrix<Real> Rows(int32 dim, int side = 0) const {
    if (values_.NumRows() == 0) return {};
    Matrix<Real> rows(values_.NumRows(), dim, kUndefined);
    if (is_one_number_) rows.Set(Narrowed<Real>(values_(0, 0), side));
    for (int32 r = 0; r < rows.NumRows() && !is_one_number_; ++r) {
      for (int32 c = 0; c < dim; ++c) rows(r, c) = Narrowed<Real>(values_(r, c), side);
    }
    return rows;
  }

  template <class Real>
  Vector<Real> Row(int32 dim, int side = 0) const {
    return values_.NumRows() == 0 ? Vector<Real>() : Vector<Real>(Rows<Real>(dim, side).Row(0));
  }

 private:
  bool TakeList(const std::string& text) {
    std::vector<double> numbers;
    for (const std::string_view word : Split(text, ',')) {
      const auto number = ParseNumber<double>(word);
      if (!number) return false;
      numbers.push_back(*number);
    }
    const auto count = static_cast<int32>(numbers.size());
    values_ = SubMatrix<double>(numbers.data(), 1, count, count);
    is_one_number_ = count == 1;
    return true;
  }

  template <class Real>
  Real Narrowed(double value, int side) const {
    const Real nearest = FiniteOption<Real>(option_, value);
    if (side == 0 || nearest == value) return nearest;
    const bool is_outside = (*ParseNumber<double>(NumberText(nearest)) - value) * side < 0;
    return is_outside ? std::nextafter(nearest, static_cast<Real>(side * HUGE_VAL)) : nearest;
  }

  const char* option_;
  bool is_random_, is_one_number_ = false;
  Matrix<double> values_;
};

}  // namespace

template <class Real>
MinimizeProblem<Real> SwarmPlan::Problem() const {
  const NamedVariables named(variables_);
  Names names = named.names;
  const GivenArray lows("lower", lower_, ArrayReadOptions::kVector, files.read, &names),
      highs("upper", upper_, ArrayReadOptions::kVector, files.read, &names),
      shifts("shift", shift_, ArrayReadOptions::kVector, files.read, &names, true),
      turns("rotation", rotation_, ArrayReadOptions::kAny, files.read, &names, true),
      starts("start", start_, ArrayReadOptions::kAny, files.read, &names);
  if (dim_ > 0 && !named.names.empty() && dim_ != std::ssize(named.names)) {
    CUMATRIX_THROW << "--variables has " << Counted(std::ssize(named.names), "name")
                   << ", and --dim has " << dim_;
  }
  int32 size = named.names.empty() ? dim_ : static_cast<int32>(named.names.size());
  const char* source = named.names.empty() ? "dim" : "variables";
  for (const GivenArray* given : {&lows, &highs, &shifts, &turns, &starts})
    given->SettleDim(&size, &source);
  if (size == 0) CUMATRIX_THROW << "give --dim, or a bound for each dimension";
  if (size > kMaxDimensions) CUMATRIX_THROW << "--dim must be at most 2^30, not " << size;

  MinimizeProblem<Real> problem;
  problem.lower = lows.Row<Real>(size, 1);
  problem.upper = highs.Row<Real>(size, -1);
  problem.shift = shifts.Row<Real>(size);
  problem.rotation = turns.Rows<Real>(size);
  problem.start = starts.Rows<Real>(size);
  problem.objective_name = command;
  if (!function_.empty()) problem.function = ParseSwarmFunction(function_);
  problem.formula = formula;
  problem.variables = named.names;
  problem.integers = named.Among(integers_, size);
  problem.constraints = constraints;
  problem.num_equalities = equalities_;
  if (has_tolerance_) problem.constraint_tolerance = tolerance_;
  const Vector<double> exact_lows = lows.Row<double>(size), exact_highs = highs.Row<double>(size);
  for (int32 i = 0; i < size; ++i) {
    if (problem.lower(i) <= problem.upper(i) || exact_lows(i) > exact_highs(i)) continue;
    CUMATRIX_THROW << "no float lies within the bounds of dimension " << i + 1
                   << "; leave out --double=false";
  }
  if (shifts.IsRandom())
    problem.shift = RandomSwarmShift(problem.lower, problem.upper, problem_seed_);
  if (turns.IsRandom() && size > kMaxRandomRotation) {
    CUMATRIX_THROW << "--rotation=random takes at most " << kMaxRandomRotation
                   << " dimensions, not " << size;
  }
  if (turns.IsRandom()) problem.rotation = Matrix<Real>(RandomSwarmRotation(size, problem_seed_));
  return problem;
}
template MinimizeProblem<float> SwarmPlan::Problem() const;
template MinimizeProblem<double> SwarmPlan::Problem() const;

}  // namespace kaldi::tool
