// Chooses the arithmetic and the plan for some assignments, and runs them.
#pragma once

#include "cudamatrix/expr/evaluate.h"
#include "cudamatrix/expr/plan.h"

namespace kaldi::internal::fusion {

/// It refers to the memory of the operands and the targets, and to nothing else. So it can run
/// again for as long as the same arrays are there.
class Evaluation {
 public:
  Evaluation(std::span<const expr::Assignment> assignments, const expr::Options& options,
             bool gives_number = false);

  /// Whether the generator of these options is of the kind that the plan is for.
  bool Suits(const expr::Options& options) const;
  void Run(const expr::Options& options);

 private:
  void PlanIn(bool is_double, const expr::Options& options);
  /// Null if nothing is drawn.
  Generator* GeneratorIn(const expr::Options& options) const;

  Graph graph_;
  std::shared_ptr<const Plan> plan_;
  RandOptions planned_for_;
};

}  // namespace kaldi::internal::fusion
