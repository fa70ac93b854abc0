// A problem as the methods see it: in double, over the variables that are not fixed, and with its
// constraints from every source in one list.
#pragma once

#include "cudamatrix/swarm/formula-model.h"
#include "cudamatrix/swarm/methods/space.h"
#include "cudamatrix/swarm/minimize-problem.h"

namespace kaldi::internal::swarm {

struct Derivatives {
  Numbers gradient;
  std::vector<Numbers> of_constraints;
  std::vector<Numbers> curvature;  ///< Of a sum of squares, or empty.
};

class Landscape {
 public:
  /// Checks the problem. Its callbacks get their points on the device that is selected now.
  template <class Real>
  Landscape(const MinimizeProblem<Real>& problem, bool keeps_fixed_variables,
            const Communicator& ranks = {});

  const Communicator& Ranks() const { return ranks_; }
  /// Whether the ranks share that many evaluations. If not, each makes them all.
  bool AreShared(int64 points) const {
    return ranks_.Size() > 1 && (!is_formula_ || points * weight_ >= terms_of_exchange_);
  }

  const Space& Variables() const { return space_; }
  const std::vector<Numbers>& Starts() const { return starts_; }
  /// With the fixed variables in their places.
  Vector<double> WholePoint(const Numbers& x) const;
  const Device& SelectedDevice() const { return *selected_; }
  /// The work of one evaluation, in terms.
  int64 Weight() const { return weight_; }
  const FormulaModel* Formulas() const { return model_ ? &*model_ : nullptr; }

  /// Gives a row for each point, with its value and then its constraints. If a callback throws,
  /// the rows that are known are left there, and any others are NaN.
  void Answer(const Span<double>& points, Matrix<double>* answers);
  /// It is known once a value has been finite.
  int32 NumConstraints() const { return static_cast<int32>(is_equality_.size()); }
  bool IsEquality(int32 constraint) const { return is_equality_[constraint]; }
  double Tolerance() const { return tolerance_; }
  /// By how much a value of the constraint misses it.
  double Miss(int32 constraint, double value) const {
    return IsEquality(constraint) ? std::abs(value) : std::max(value, 0.0);
  }
  /// Of a row of answers, as Point has it.
  double ViolationOf(const SubVector<double>& answer) const;

  /// Whether the value is all there is, and no caller can tell that it was worked out.
  bool IsPure() const { return is_pure_; }
  bool HasValueAlone() const { return !with_value_.fill && constraints_.empty(); }
  /// The objective alone. Both spans are on one device, which it need not wait for.
  void Value(const Span<double>& points, const Span<double>& values) const;

  bool HasDerivatives() const { return has_derivatives_; }
  bool IsSumOfSquares() const;
  Derivatives DerivativesAt(const Numbers& x) const;

 private:
  using Values = std::function<void(const CuMatrixBase<double>&, CuVectorBase<double>*)>;
  struct Source {
    std::function<void(const MatrixBase<double>& points, Matrix<double>* columns)> fill;
    int32 equalities = 0;  ///< At most so many of the last columns are.
  };

  template <class Real>
  void TakeVariables(const MinimizeProblem<Real>& problem, bool keeps_fixed_variables);
  template <class Real>
  void TakeObjective(const MinimizeProblem<Real>& problem);
  template <class Real>
  void TakeConstraints(const MinimizeProblem<Real>& problem);
  Matrix<double> WholePoints(const Span<double>& points) const;
  /// The first part has the values, and each other the columns of a source of constraints.
  void FindParts(const Span<double>& points, std::vector<Matrix<double>>* parts) const;
  void FindPartsTogether(const Span<double>& points, std::vector<Matrix<double>>* parts) const;
  Matrix<double> Joined(const std::vector<Matrix<double>>& parts);
  void SettleConstraints(const std::vector<Matrix<double>>& parts);

  Communicator ranks_;
  int64 terms_of_exchange_;
  Space space_;
  std::vector<int32> dimension_of_;  ///< For each variable.
  Vector<double> whole_lower_;
  std::vector<Numbers> starts_;
  const Device* selected_;
  std::optional<FormulaModel> model_;
  /// Either may be null. Both are if the value comes with the answers.
  Values on_host_, on_selected_;
  Source with_value_;
  std::vector<Source> constraints_;
  std::vector<bool> is_equality_;
  double tolerance_;
  int64 weight_ = 0;
  bool is_formula_ = false;  ///< Whether Weight() is all the work of an answer.
  bool knows_constraints_ = false, is_pure_ = false, has_derivatives_ = false;
};

/// The objective of a problem that has no `answers`, for the selected device.
template <class Real>
SwarmObjective<Real> ObjectiveOf(const MinimizeProblem<Real>& problem, const FormulaModel* model);

}  // namespace kaldi::internal::swarm
