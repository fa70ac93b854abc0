// Descends to the nearest minimum, with integers held. Each step minimises a quadratic model within
// the linearised constraints. The model is Levenberg and Marquardt's for a formula that is a sum of
// squares, and is otherwise learnt by BFGS.
#pragma once

#include "cudamatrix/swarm/methods/attempt.h"
#include "cudamatrix/swarm/methods/curvature.h"

namespace kaldi::internal::swarm {

class Polish : public Attempt {
 public:
  /// False if all variables are integers, or the constraints are too many for dense matrices.
  static bool Suits(const Landscape& landscape);

  /// How many times as long as another method it may take for each, with its dense matrices.
  static double CostOfEvaluation(const Landscape& landscape);

  /// It evaluates the start, unless that is finite already. It gives up if it gains too slowly to
  /// reach `record`.
  Polish(const Landscape& landscape, Point start, double record);

  void Advance(Ledger* ledger) override;
  bool IsOver() const override { return is_over_; }
  std::vector<Ending> Endings() const override;
  void Transfer(SearchArchive* archive) override;

 private:
  struct Trial {
    Numbers step, multipliers;
    double rung;  ///< The share of the model's step, or with a sum of squares its damping.
    Point point = {};
  };

  void Descend(Ledger* ledger);
  void LearnCurvature(const Derivatives& slopes);
  Numbers FreeVariables(const Numbers& gradient) const;
  std::optional<QuadraticStep> StepWith(const InverseCurvature& inverse,
                                        const Derivatives& slopes) const;
  /// Four that are tried side by side. Each round has shorter ones.
  std::vector<Trial> TrialsOf(int32 round, const Derivatives& slopes) const;
  void RaisePrices(const Numbers& multipliers, const Derivatives& slopes);
  double MeritOf(const Point& point) const;
  void Accept(const Trial& trial, const Derivatives& slopes);
  void JudgeProgress();
  /// A point that is lower by no more than `margin` is no better.
  void Finish(bool has_converged, double margin, Ledger* ledger);

  const Landscape* landscape_;
  Point point_;
  double record_;
  QuasiNewton quasi_newton_;
  /// Of the last step, until the next gradient is known. The gradient is the Lagrangian's.
  Numbers last_step_, last_gradient_, multipliers_;
  double last_rung_ = 1;
  Numbers prices_;          ///< Of missing each constraint.
  Numbers damping_scales_;  ///< The largest curvature that each variable has had.
  double damping_ = 1;
  /// What the last step was to gain, if rounding hid that.
  double hidden_gain_ = HUGE_VAL;
  Numbers gains_;  ///< In merit, by each step.
  bool is_central_ = false, has_forgotten_ = false, is_over_ = false, has_converged_ = false;
};

}  // namespace kaldi::internal::swarm
