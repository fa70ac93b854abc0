#include "cudamatrix/expr/evaluation.h"

#include <algorithm>

#include "cudamatrix/expr/cpu/run.h"
#include "cudamatrix/expr/draw-nodes.h"
#include "cudamatrix/expr/gpu/run.h"
#include "cudamatrix/expr/narrowing.h"
#include "cudamatrix/on-device.h"
#include "matrix/random/generator.h"

namespace kaldi::internal::fusion {

using expr::Arithmetic, expr::Assignment, expr::Options;

namespace {

/// Whether a column goes to a row of the same length, or the reverse. Throws if it does not fit.
bool IsTurned(const Shape& value, const View& target) {
  const Shape& shape = target.ItsShape();
  if (shape.rows > 1 && target.Stride() < shape.cols)
    CUMATRIX_THROW << "Evaluate: the rows of the target share elements";
  if (BroadcastsTo(value, shape)) return false;
  if (std::min(value.rank, shape.rank) == 1 && value.rows == shape.cols && value.cols == shape.rows)
    return true;
  CUMATRIX_THROW << "Evaluate: a result of the shape " << value
                 << " does not fit a target of the shape " << shape;
}

bool AnyNeedsDouble(const std::vector<View>& views) {
  return std::ranges::any_of(views, [](const View& view) { return !FitsFloat(view.ItsType()); });
}

/// Floats need narrowing only if the arithmetic is double. The graph points into `narrowed`.
void Build(std::span<const Assignment> assignments, expr::Rounding rounding, bool narrows_floats,
           std::vector<Expr>* narrowed, Graph* graph) {
  for (const auto& [target, value] : assignments) {
    const bool is_turned = IsTurned(value.ItsShape(), target.view);
    const Type type = target.view.ItsType();
    if (type == Type::kDouble || (type == Type::kFloat && !narrows_floats)) {
      graph->Add(value, target.view, is_turned);
    } else {
      const Shape& shape = is_turned ? value.ItsShape() : target.view.ItsShape();
      narrowed->push_back(ReadyToNarrow(value, shape, type, rounding));
      graph->Add(narrowed->back(), target.view, is_turned);
    }
  }
  graph->Finish();
}

}  // namespace

Evaluation::Evaluation(std::span<const Assignment> assignments, const Options& options,
                       bool gives_number) {
  std::vector<Expr> narrowed;
  Build(assignments, options.rounding, false, &narrowed, &graph_);
  const auto plan_in = [&](bool is_double) {
    if (is_double && std::ranges::count(graph_.targets, Type::kFloat, &View::ItsType) > 0) {
      graph_ = {};
      Build(assignments, options.rounding, true, &narrowed, &graph_);
    }
    PlanIn(is_double, options);
  };
  bool is_double = options.arithmetic == Arithmetic::kDouble;
  if (options.arithmetic == Arithmetic::kAuto) {
    is_double = AnyNeedsDouble(graph_.inputs) ||
                (gives_number ? graph_.inputs.empty() && !options.has_float_generator_
                              : AnyNeedsDouble(graph_.targets));
  }
  plan_in(is_double);
  if (is_double || static_cast<double>(plan_->largest_index) <= kLargestCount<float>) return;
  if (options.arithmetic == Arithmetic::kFloat)
    CUMATRIX_THROW << "a float cannot number " << plan_->largest_index << " places; use double";
  plan_in(true);
}

bool Evaluation::Suits(const Options& options) const {
  const Generator* const generator = GeneratorIn(options);
  return generator == nullptr || (generator->Options().engine == planned_for_.engine &&
                                  generator->Options().max_states == planned_for_.max_states);
}

void Evaluation::Run(const Options& options) {
  Generator* const generator = GeneratorIn(options);
  if (!graph_.device->IsGpu()) return cpu::Run(*plan_, graph_, generator);
  const gpu::ActiveGpu active(*graph_.device);
  const ProfileScope profile(graph_.device, "Evaluate");
  if (TryKernels(*plan_, graph_, generator)) return;
  graph_.structure.setting.most_joined_cols = 0;
  plan_ = PlanFor(graph_.structure);
  if (!TryKernels(*plan_, graph_, generator)) RunStepwise(*plan_, graph_, generator);
}

void Evaluation::PlanIn(bool is_double, const Options& options) {
  Structure::Setting& setting = graph_.structure.setting;
  setting.is_double = is_double;
  setting.gpu_id = graph_.device->GpuId();
  setting.most_joined_cols =
      setting.IsOnGpu() ? MostHeldCols(*graph_.device, is_double) : cpu::kMostJoinedCols;
  for (const Node* draw : graph_.draws)
    is_double ? CheckNumbers<double>(*draw) : CheckNumbers<float>(*draw);
  if (const Generator* const generator = GeneratorIn(options)) {
    planned_for_ = generator->Options();
    setting.has_states = planned_for_.engine == RandEngine::kTausworthe;
    // A GPU's thread keeps the states of its lanes in registers.
    const int64 states = planned_for_.max_states;
    setting.has_long_steps |= states >= kLongStep;
    setting.totals_follow_states = setting.IsOnGpu() ? states == kLanes : states % kLanes == 0;
  }
  plan_ = PlanFor(graph_.structure);
}

Generator* Evaluation::GeneratorIn(const Options& options) const {
  if (graph_.draws.empty()) return nullptr;
  return options.generator_ != nullptr ? options.generator_ : &Generator::OfThisThread();
}

}  // namespace kaldi::internal::fusion
