#include "cudamatrix/expr/evaluate.h"

#include <algorithm>

#include "cudamatrix/expr/cpu/run.h"
#include "cudamatrix/expr/draw-nodes.h"
#include "cudamatrix/expr/gpu/run.h"
#include "cudamatrix/expr/narrowing.h"
#include "cudamatrix/on-device.h"
#include "matrix/random/generator.h"

namespace kaldi {
namespace internal::fusion {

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

const Device& DeviceFor(const Expr& value) {
  const Device* device = NodeOf(value)->device;
  return device != nullptr ? *device : CuFamily::DeviceForNewObjects();
}

}  // namespace

class Evaluation {
 public:
  Evaluation(std::span<const Assignment> assignments, const Options& options, bool gives_number)
      : assignments_(assignments), options_(options) {
    Build(false);
    bool is_double = options.arithmetic == Arithmetic::kDouble;
    if (options.arithmetic == Arithmetic::kAuto) {
      is_double = AnyNeedsDouble(graph_.inputs) ||
                  (gives_number ? graph_.inputs.empty() && !options.has_float_generator_
                                : AnyNeedsDouble(graph_.targets));
    }
    PlanIn(is_double);
    if (is_double || static_cast<double>(plan_->largest_index) <= kLargestCount<float>) return;
    if (options.arithmetic == Arithmetic::kFloat)
      CUMATRIX_THROW << "a float cannot number " << plan_->largest_index << " places; use double";
    PlanIn(true);
  }

  void Run() {
    if (!graph_.device->IsGpu()) return cpu::Run(*plan_, graph_, generator_);
    const gpu::ActiveGpu active(*graph_.device);
    const ProfileScope profile(graph_.device, "Evaluate");
    if (TryKernels(*plan_, graph_, generator_)) return;
    graph_.structure.setting.most_joined_cols = 0;
    plan_ = PlanFor(graph_.structure);
    if (!TryKernels(*plan_, graph_, generator_)) RunStepwise(*plan_, graph_, generator_);
  }

 private:
  /// Floats need narrowing only if the arithmetic is double.
  void Build(bool narrows_floats) {
    for (const auto& [target, value] : assignments_) {
      const bool is_turned = IsTurned(value.ItsShape(), target.view);
      const Type type = target.view.ItsType();
      if (type == Type::kDouble || (type == Type::kFloat && !narrows_floats)) {
        graph_.Add(value, target.view, is_turned);
      } else {
        const Shape& shape = is_turned ? value.ItsShape() : target.view.ItsShape();
        narrowed_.push_back(ReadyToNarrow(value, shape, type, options_.rounding));
        graph_.Add(narrowed_.back(), target.view, is_turned);
      }
    }
    graph_.Finish();
  }

  void PlanIn(bool is_double) {
    if (is_double && std::ranges::count(graph_.targets, Type::kFloat, &View::ItsType) > 0) {
      graph_ = {};
      Build(true);
    }
    Structure::Setting& setting = graph_.structure.setting;
    setting.is_double = is_double;
    setting.gpu_id = graph_.device->GpuId();
    setting.most_joined_cols =
        setting.IsOnGpu() ? MostHeldCols(*graph_.device, is_double) : cpu::kMostJoinedCols;
    for (const Node* draw : graph_.draws)
      is_double ? CheckNumbers<double>(*draw) : CheckNumbers<float>(*draw);
    if (!graph_.draws.empty()) {
      generator_ =
          options_.generator_ != nullptr ? options_.generator_ : &Generator::OfThisThread();
      setting.has_states = generator_->Options().engine == RandEngine::kTausworthe;
      // A GPU's thread keeps the states of its lanes in registers.
      const int64 states = generator_->Options().max_states;
      setting.has_long_steps |= states >= kLongStep;
      setting.totals_follow_states = setting.IsOnGpu() ? states == kLanes : states % kLanes == 0;
    }
    plan_ = PlanFor(graph_.structure);
  }

  const std::span<const Assignment> assignments_;
  const Options& options_;
  std::vector<Expr> narrowed_;
  Graph graph_;
  Generator* generator_ = nullptr;
  std::shared_ptr<const Plan> plan_;
};

}  // namespace internal::fusion

namespace expr {

using internal::fusion::Evaluation;

void Evaluate(const Target& target, const Expr& value, const Options& options) {
  const Assignment only{target, value};
  Evaluation({&only, 1}, options, false).Run();
}

void Evaluate(const std::vector<Assignment>& assignments, const Options& options) {
  Evaluation(assignments, options, false).Run();
}

double EvaluateNumber(const Expr& value, const Options& options) {
  if (value.ItsShape().Size() != 1)
    CUMATRIX_THROW << "EvaluateNumber: the shape " << value.ItsShape() << " is not one element";
  double number = 0;
  const internal::Span<double> on_host = internal::HostSpan(&number, 1);
  const internal::Device& device = internal::fusion::DeviceFor(value);
  const internal::Storage<double> room("EvaluateNumber", device, device.IsGpu() ? 1 : 0, 1);
  CheckNotCapturing(device, "EvaluateNumber");
  const Assignment only{View(device.IsGpu() ? room.span : on_host), value};
  Evaluation({&only, 1}, options, true).Run();
  if (device.IsGpu()) CopyBytes(on_host, room.span);
  return number;
}

}  // namespace expr
}  // namespace kaldi
