// A problem's formulas as functions of a point, with their exact derivatives.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cudamatrix/expr/formula.h"
#include "cudamatrix/swarm/swarm-objective.h"

namespace kaldi::internal::swarm {

struct FormulaText {
  /// Either may be empty. Constraints are comparisons with ";" between, such as "a + b <= 1".
  std::string objective, constraints;
  /// One for each dimension. With none, the variables are the vector x.
  std::vector<std::string> variables;
  int32 dim = 0;
  expr::Bindings data;  ///< Numbers and vectors, on any device.
};

/// What a sum over data compares at each datum.
struct FitSeries {
  std::string measured_name, across_name;
  std::vector<double> across, measured, fitted;
};

/// It keeps a copy of the data. Results are the same on any device and any number of threads.
class FormulaModel {
 public:
  explicit FormulaModel(const FormulaText& text);

  bool HasObjective() const;
  /// For the selected device, and fused into a swarm's loop.
  template <class Real>
  SwarmObjective<Real> Objective() const;
  /// The most terms in one of the objective's totals, or the dimensions if they are more.
  int64 Weight() const;

  /// A comparison of vectors counts once for each element.
  int32 NumInequalities() const;
  int32 NumEqualities() const;
  /// A row for each point: those that must be at most 0, and then those that must be 0.
  void Constraints(const MatrixBase<double>& points, MatrixBase<double>* values) const;
  /// A row for each constraint.
  void ConstraintGradients(const VectorBase<double>& point, MatrixBase<double>* gradients) const;

  /// Whether the objective rises with a sum of squares that has weights of 0 or more.
  bool IsSumOfSquares() const;
  /// `curvature` may be null. For a sum of squares it is set to Gauss and Newton's estimate of the
  /// Hessian, such as 2 J'J.
  void Gradient(const VectorBase<double>& point, VectorBase<double>* gradient,
                MatrixBase<double>* curvature = nullptr) const;

  /// Throws, with the cause, unless the objective compares data with a model.
  FitSeries FitAt(const VectorBase<double>& point) const;
  /// Of the data that the formulas use.
  uint64 DataDigest() const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace kaldi::internal::swarm
