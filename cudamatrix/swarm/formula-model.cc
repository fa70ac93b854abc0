#include "cudamatrix/swarm/formula-model.h"

#include "cudamatrix/swarm/formula-compiler.h"
#include "cudamatrix/swarm/formula-derivatives.h"
#include "cudamatrix/swarm/formula-fit.h"
#include "cudamatrix/swarm/formula-gpu.h"
#include "kernels/random/stream.h"
#include "util/checkpoint-file.h"

namespace kaldi::internal::swarm {
namespace {

int32 NumElementsIn(const std::vector<expr::Expr>& all) {
  int64 count = 0;
  for (const expr::Expr& x : all) count += x.ItsShape().Size();
  return static_cast<int32>(count);
}

std::vector<expr::Expr> ConstraintsIn(const FormulaTrees& trees) {
  std::vector<expr::Expr> all = trees.inequalities;
  all.insert(all.end(), trees.equalities.begin(), trees.equalities.end());
  return all;
}

void CheckFormulaResult(const char* what, Extent given, Extent wanted) {
  const bool are_empty = given.rows * given.cols == 0 && wanted.rows * wanted.cols == 0;
  if (are_empty || (given.rows == wanted.rows && given.cols == wanted.cols)) return;
  CUMATRIX_THROW << "FormulaModel: the " << what << " must be " << wanted.rows << " x "
                 << wanted.cols << ", not " << given.rows << " x " << given.cols;
}

}  // namespace

struct FormulaModel::Parts {
  explicit Parts(const FormulaText& text)
      : trees(text),
        objective(CompileFormulas(
            trees, trees.objective ? std::vector{*trees.objective} : std::vector<expr::Expr>())),
        constraints(CompileFormulas(trees, ConstraintsIn(trees))),
        squares(trees.objective ? FindSumOfSquares(objective, objective.results[0])
                                : std::nullopt) {}

  void CheckDim(int32 dim) const {
    if (dim != trees.Dim())
      CUMATRIX_THROW << "the formula has " << trees.Dim() << " dimensions, and the points have "
                     << dim;
  }
  void CheckHasObjective() const {
    if (!trees.objective) CUMATRIX_THROW << "the objective is not a formula";
  }

  const FormulaTrees trees;
  const FormulaProgram objective, constraints;
  const std::optional<SumOfSquares> squares;
  const int32 inequalities = NumElementsIn(trees.inequalities);
  const int32 equalities = NumElementsIn(trees.equalities);
  const CpuFormula<double> constraint_values{constraints};
  const FormulaDerivatives objective_derivatives{objective}, constraint_derivatives{constraints};
};

FormulaModel::FormulaModel(const FormulaText& text) : parts_(std::make_shared<const Parts>(text)) {}

bool FormulaModel::HasObjective() const { return parts_->trees.objective.has_value(); }
int64 FormulaModel::Weight() const { return parts_->objective.Weight(); }
int32 FormulaModel::NumInequalities() const { return parts_->inequalities; }
int32 FormulaModel::NumEqualities() const { return parts_->equalities; }
bool FormulaModel::IsSumOfSquares() const { return parts_->squares.has_value(); }

template <class Real>
SwarmObjective<Real> FormulaModel::Objective() const {
  parts_->CheckHasObjective();
  const auto on_cpu = std::make_shared<const CpuFormula<Real>>(parts_->objective);
  auto work = std::make_shared<FusedWork<Real>>();
  work->check = [parts = parts_](const Span<Real>& points) { parts->CheckDim(points.cols); };
  work->on_cpu.weight = [weight = Weight()](int32 /*dim*/) { return weight; };
  work->on_cpu.evaluate = [on_cpu, keeps_program = parts_](const Span<Real>& points, int64 begin,
                                                           int64 end, Real* values) {
    const auto rows = static_cast<int32>(end - begin);
    on_cpu->Evaluate({points.Row(begin), rows, points.cols, points.stride},
                     {values + begin, rows, 1, 1});
  };
  AddFormulaForGpu(parts_->objective, work.get());
  return SwarmObjective<Real>(std::move(work));
}
template SwarmObjective<float> FormulaModel::Objective() const;
template SwarmObjective<double> FormulaModel::Objective() const;

void FormulaModel::Constraints(const MatrixBase<double>& points, MatrixBase<double>* values) const {
  const Span<double>&from = SpanOf(points), &into = SpanOf(*values);
  const int32 count = NumInequalities() + NumEqualities();
  CheckFormulaResult("values", into.Shape(), {from.rows, count});
  if (into.Empty()) return;
  parts_->CheckDim(from.cols);
  const auto evaluate = [&](int64 begin, int64 end) {
    const auto rows = static_cast<int32>(end - begin);
    parts_->constraint_values.Evaluate({from.Row(begin), rows, from.cols, from.stride},
                                       {into.Row(begin), rows, count, into.stride});
  };
  cpu::ForEachChunk(from.rows, evaluate, std::max(count, parts_->constraints.Weight()));
}

void FormulaModel::ConstraintGradients(const VectorBase<double>& point,
                                       MatrixBase<double>* gradients) const {
  parts_->CheckDim(point.Dim());
  CheckFormulaResult("gradients", SpanOf(*gradients).Shape(),
                     {NumInequalities() + NumEqualities(), point.Dim()});
  parts_->constraint_derivatives.Jacobian(SpanOf(point), SpanOf(*gradients));
}

void FormulaModel::Gradient(const VectorBase<double>& point, VectorBase<double>* gradient,
                            MatrixBase<double>* curvature) const {
  parts_->CheckHasObjective();
  parts_->CheckDim(point.Dim());
  CheckFormulaResult("gradient", SpanOf(*gradient).Shape(), {1, point.Dim()});
  const FormulaDerivatives& derivatives = parts_->objective_derivatives;
  if (curvature == nullptr || !IsSumOfSquares())
    return derivatives.Jacobian(SpanOf(point), SpanOf(*gradient));
  CheckFormulaResult("curvature", SpanOf(*curvature).Shape(), {point.Dim(), point.Dim()});
  derivatives.GradientAndCurvature(SpanOf(point), *parts_->squares, gradient->Data(),
                                   SpanOf(*curvature));
}

FitSeries FormulaModel::FitAt(const VectorBase<double>& point) const {
  parts_->CheckHasObjective();
  parts_->CheckDim(point.Dim());
  return FitSeriesAt(parts_->trees, SpanOf(point));
}

uint64 FormulaModel::DataDigest() const {
  uint64 digest = 0;
  for (const auto& [name, elements] : parts_->trees.data) {
    const auto count = static_cast<int32>(elements.size());
    digest = SplitMix(digest ^ DigestOf(name),
                      DigestOf(SubMatrix<double>(elements.data(), 1, count, count)));
  }
  return digest;
}

}  // namespace kaldi::internal::swarm
