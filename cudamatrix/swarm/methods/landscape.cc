#include "cudamatrix/swarm/methods/landscape.h"

#include "base/number-text.h"
#include "cudamatrix/comm/buffers.h"
#include "cudamatrix/cu-device.h"
#include "cudamatrix/swarm/sharing.h"
#include "util/words.h"

namespace kaldi::internal::swarm {
namespace {

/// Fewer terms than this are worked out on the host sooner than a GPU could answer.
constexpr int64 kLeastTermsForGpu = 20000;
constexpr int32 kMostCurvatureDim = 200;

template <class Real>
void CheckHasOneObjective(const MinimizeProblem<Real>& problem) {
  const int given = problem.objective.has_value() + problem.function.has_value() +
                    !problem.formula.empty() + (problem.answers != nullptr);
  if (given != 1)
    CUMATRIX_THROW << "a problem needs one of a formula, an objective, a function and answers";
  if (!problem.function && (problem.shift.Dim() > 0 || problem.rotation.NumRows() > 0))
    CUMATRIX_THROW << "a shift or a rotation goes only with a built-in function";
  if (problem.num_equalities < 0 || (problem.num_equalities > 0 && !problem.answers))
    CUMATRIX_THROW << "num_equalities counts columns of the answers, and cannot be negative";
  if (!(problem.constraint_tolerance >= 0 && problem.constraint_tolerance < HUGE_VAL)) {
    CUMATRIX_THROW << "the constraint tolerance must be finite, and 0 or more, not "
                   << problem.constraint_tolerance;
  }
  if (!problem.variables.empty() && std::ssize(problem.variables) != problem.lower.Dim()) {
    CUMATRIX_THROW << "there are " << Counted(std::ssize(problem.variables), "variable")
                   << ", and bounds for " << problem.lower.Dim();
  }
}

template <class Real>
auto InDouble(const SwarmObjective<Real>& objective) {
  return [objective](const CuMatrixBase<double>& points, CuVectorBase<double>* values) {
    if constexpr (std::is_same_v<Real, double>) {
      objective.Evaluate(points, values);
    } else {
      const Device& device = *SpanOf(points).device;
      const Storage<float> narrow("Minimize", device, points.NumRows(), points.NumCols()),
          found("Minimize", device, 1, points.NumRows());
      CuSubMatrix<float> rows(narrow.span);
      rows.CopyFromMat(points);
      CuSubVector<float> results = CuSubMatrix<float>(found.span).Row(0);
      objective.Evaluate(rows, &results);
      values->CopyFromVec(results);
    }
  };
}

template <class Real, class Function>
auto OfEachPoint(const Function& function) {
  return [=](const MatrixBase<double>& points, Matrix<double>* columns) {
    for (int32 r = 0; r < points.NumRows(); ++r) {
      const Numbers values = function(Vector<Real>(points.Row(r)));
      const auto count = static_cast<int32>(values.size());
      if (r == 0 && count > 0) columns->Resize(points.NumRows(), count);
      if (count != columns->NumCols()) ThrowUnequalCounts(columns->NumCols(), count);
      if (count > 0) std::ranges::copy(values, columns->RowData(r));
    }
  };
}

}  // namespace

template <class Real>
SwarmObjective<Real> ObjectiveOf(const MinimizeProblem<Real>& problem, const FormulaModel* model) {
  if (problem.objective) return *problem.objective;
  if (problem.function) return BuiltInObjective(*problem.function, problem.shift, problem.rotation);
  return model->Objective<Real>();
}

template <class Real>
Landscape::Landscape(const MinimizeProblem<Real>& problem, bool keeps_fixed_variables,
                     const Communicator& ranks)
    : ranks_(ranks),
      terms_of_exchange_(TermsOfExchange(ranks)),
      selected_(&CuTraits::DeviceForNewObjects()),
      tolerance_(problem.constraint_tolerance) {
  CheckHasOneObjective(problem);
  TakeVariables(problem, keeps_fixed_variables);
  if (!problem.formula.empty() || !Trimmed(problem.constraints).empty()) {
    model_.emplace(FormulaText{problem.formula, problem.constraints, problem.variables,
                               problem.lower.Dim(), problem.data});
  }
  TakeObjective(problem);
  TakeConstraints(problem);
  is_formula_ =
      (!problem.formula.empty() || (problem.function && problem.rotation.NumRows() == 0)) &&
      !problem.inequalities && !problem.equalities;
}

template <class Real>
void Landscape::TakeVariables(const MinimizeProblem<Real>& problem, bool keeps_fixed_variables) {
  const int32 dim = problem.lower.Dim();
  {
    const CuScope host(CuScope::kCpu);
    SwarmBox<Real>(problem.lower, problem.upper).CheckHolds("starting point", problem.start);
  }
  whole_lower_ = Vector<double>(problem.lower);
  Vector<double> upper(problem.upper), is_integer(dim);
  for (const int32 i : problem.integers) {
    CheckIndex("integer dimension", i, dim);
    is_integer(i) = 1;
    whole_lower_(i) = std::ceil(whole_lower_(i)) + 0;
    upper(i) = std::floor(upper(i));
    if (whole_lower_(i) <= upper(i)) continue;
    CUMATRIX_THROW << "no integer lies within the bounds of "
                   << (problem.variables.empty() ? "dimension " + NumberText(i + 1)
                                                 : Quoted(problem.variables[i]));
  }
  space_.epsilon = std::numeric_limits<Real>::epsilon();
  for (int32 i = 0; i < dim; ++i) {
    if (whole_lower_(i) == upper(i) && !keeps_fixed_variables) continue;
    dimension_of_.push_back(i);
    space_.lower.push_back(whole_lower_(i) + 0);
    space_.upper.push_back(upper(i) + 0);
    space_.is_integer.push_back(is_integer(i));
  }
  for (int32 r = 0; r < problem.start.NumRows(); ++r) {
    Numbers& start = starts_.emplace_back();
    for (int32 i = 0; i < space_.Dim(); ++i)
      start.push_back(space_.Allowed(i, problem.start(r, dimension_of_[i])));
  }
}

template <class Real>
void Landscape::TakeObjective(const MinimizeProblem<Real>& problem) {
  weight_ = problem.lower.Dim();
  if (!problem.formula.empty()) weight_ = model_->Weight();
  if (problem.answers) return;
  const bool is_own = !problem.objective;
  if (is_own || !selected_->IsGpu() || problem.objective->RunsOnHost()) {
    const CuScope host(CuScope::kCpu);
    on_host_ = InDouble(ObjectiveOf(problem, Formulas()));
  }
  if (selected_->IsGpu() && (is_own || !on_host_))
    on_selected_ = InDouble(ObjectiveOf(problem, Formulas()));
  is_pure_ = is_own || problem.objective->Fused() != nullptr;
  has_derivatives_ = !problem.formula.empty() && !problem.inequalities && !problem.equalities;
}

template <class Real>
void Landscape::TakeConstraints(const MinimizeProblem<Real>& problem) {
  if (problem.answers) {
    with_value_ = {
        [answer = problem.answers](const MatrixBase<double>& points, Matrix<double>* columns) {
          answer(Matrix<Real>(points), columns);
        },
        problem.num_equalities};
  }
  if (model_ && model_->NumInequalities() + model_->NumEqualities() > 0) {
    const auto fill = [model = *model_](const MatrixBase<double>& points, Matrix<double>* columns) {
      columns->Resize(points.NumRows(), model.NumInequalities() + model.NumEqualities());
      model.Constraints(points, columns);
    };
    constraints_.push_back({fill, model_->NumEqualities()});
  }
  if (problem.inequalities) constraints_.push_back({OfEachPoint<Real>(problem.inequalities), 0});
  if (problem.equalities)
    constraints_.push_back({OfEachPoint<Real>(problem.equalities), INT32_MAX});
  is_pure_ &= constraints_.empty();
}

Vector<double> Landscape::WholePoint(const Numbers& x) const {
  Vector<double> whole(whole_lower_);
  for (int32 i = 0; i < space_.Dim(); ++i) whole(dimension_of_[i]) = space_.Allowed(i, x[i]);
  return whole;
}

Matrix<double> Landscape::WholePoints(const Span<double>& points) const {
  const Matrix<double> free =
      points.Empty() ? Matrix<double>() : Matrix<double>(CuSubMatrix<double>(points));
  Matrix<double> whole(points.rows, whole_lower_.Dim(), kUndefined);
  whole.CopyRowsFromVec(whole_lower_);
  for (int32 r = 0; r < free.NumRows(); ++r) {
    for (int32 i = 0; i < space_.Dim(); ++i)
      whole.RowData(r)[dimension_of_[i]] = space_.Allowed(i, free.RowData(r)[i]);
  }
  return whole;
}

void Landscape::Value(const Span<double>& points, const Span<double>& values) const {
  const bool is_worth_gpu = IsOnGpu(points.device) || points.rows * weight_ >= kLeastTermsForGpu;
  const bool on_host = !on_selected_ || (on_host_ && !is_worth_gpu);
  const Device& device = on_host ? CpuDevice() : *selected_;
  const auto evaluate = [&](const Span<double>& from, const Span<double>& to) {
    CuSubVector<double> results = CuSubMatrix<double>(to).Row(0);
    (on_host ? on_host_ : on_selected_)(CuSubMatrix<double>(from), &results);
  };
  const bool is_whole = points.cols == whole_lower_.Dim();
  if (is_whole && AreSameDevice(points.device, &device) && AreSameDevice(values.device, &device))
    return evaluate(points, values);
  const Storage<double> whole("Minimize", device, points.rows, whole_lower_.Dim()),
      results("Minimize", device, 1, points.rows);
  is_whole ? CopyBytes(whole.span, points) : CopyBytes(whole.span, SpanOf(WholePoints(points)));
  evaluate(whole.span, results.span);
  CopyBytes(values, results.span);
}

void Landscape::FindParts(const Span<double>& points, std::vector<Matrix<double>>* parts) const {
  const Matrix<double> whole = HasValueAlone() ? Matrix<double>() : WholePoints(points);
  // The value comes last, so that the answers of a call that throws have their constraints.
  for (size_t s = 0; s < constraints_.size(); ++s) constraints_[s].fill(whole, &(*parts)[s + 1]);
  Matrix<double>& first = parts->front();
  if (!with_value_.fill) {
    Matrix<double> values(points.rows, 1, kUndefined, kStrideEqualNumCols);
    Value(points, {values.Data(), 1, points.rows, points.rows, &CpuDevice()});
    return first.Swap(&values);
  }
  with_value_.fill(whole, &first);
  if (first.NumRows() == points.rows) return;
  CUMATRIX_THROW << "there are " << Counted(first.NumRows(), "row") << " of answers for "
                 << Counted(points.rows, "point");
}

void Landscape::FindPartsTogether(const Span<double>& points,
                                  std::vector<Matrix<double>>* parts) const {
  const Span<double> own = comm::PartOf(points, {ranks_.OwnStripe(points.rows), {0, points.cols}});
  std::exception_ptr failure;
  try {
    RunOnAllRanks(ranks_, [&] {
      if (own.rows > 0) FindParts(own, parts);
    });
  } catch (...) {
    failure = std::current_exception();
  }
  std::vector<Matrix<double>> found = std::exchange(*parts, std::vector<Matrix<double>>(1));
  if (found[0].NumRows() != own.rows) found.assign(found.size(), {});
  GatherAnswers(ranks_, points.rows, &found);
  *parts = std::move(found);
  if (failure) std::rethrow_exception(failure);
}

void Landscape::Answer(const Span<double>& points, Matrix<double>* answers) {
  answers->Resize(0, 0);
  std::vector<Matrix<double>> parts(1 + constraints_.size());
  try {
    AreShared(points.rows) && !points.Empty() ? FindPartsTogether(points, &parts)
                                              : FindParts(points, &parts);
  } catch (...) {
    if (parts[0].NumRows() == points.rows) *answers = Joined(parts);
    throw;
  }
  *answers = HasValueAlone() ? std::move(parts[0]) : Joined(parts);
}

Matrix<double> Landscape::Joined(const std::vector<Matrix<double>>& parts) {
  const int32 rows = parts[0].NumRows();
  bool has_value = false;
  for (int32 r = 0; r < rows; ++r) has_value |= std::isfinite(parts[0](r, 0));
  // A model that has no value at a point may give no constraints there either.
  if (has_value) SettleConstraints(parts);
  Matrix<double> joined(rows, 1 + NumConstraints(), kUndefined);
  joined.Set(portable::kNan<double>);
  for (int32 first = 0; const Matrix<double>& part : parts) {
    if (has_value && part.NumCols() > 0) joined.ColRange(first, part.NumCols()).CopyFromMat(part);
    first += part.NumCols();
  }
  return joined;
}

void Landscape::SettleConstraints(const std::vector<Matrix<double>>& parts) {
  if (with_value_.equalities >= parts[0].NumCols()) {
    CUMATRIX_THROW << "an answer has " << Counted(parts[0].NumCols(), "number")
                   << ", which is too few for a value and "
                   << Counted(with_value_.equalities, "equality", "equalities");
  }
  std::vector<bool> is_equality;
  for (size_t p = 0; p < parts.size(); ++p) {
    const Source& source = p == 0 ? with_value_ : constraints_[p - 1];
    for (int32 c = p == 0 ? 1 : 0; c < parts[p].NumCols(); ++c)
      is_equality.push_back(parts[p].NumCols() - c <= source.equalities);
  }
  if (!std::exchange(knows_constraints_, true)) is_equality_ = is_equality;
  if (is_equality != is_equality_) ThrowUnequalCounts(NumConstraints(), std::ssize(is_equality));
}

double Landscape::ViolationOf(const SubVector<double>& answer) const {
  const double* values = answer.Data();
  if (!std::isfinite(values[0])) return HUGE_VAL;
  double sum = 0;
  bool is_feasible = true;
  for (int32 c = 0; c < NumConstraints(); ++c) {
    const double miss = Miss(c, values[c + 1]);
    if (!(miss < HUGE_VAL)) return HUGE_VAL;
    sum += miss;
    is_feasible &= miss <= tolerance_;
  }
  return is_feasible ? 0 : std::min(sum, DBL_MAX);
}

bool Landscape::IsSumOfSquares() const {
  return has_derivatives_ && whole_lower_.Dim() <= kMostCurvatureDim && model_->IsSumOfSquares();
}

Derivatives Landscape::DerivativesAt(const Numbers& x) const {
  const Vector<double> point = WholePoint(x);
  const int32 dim = point.Dim(), curved = IsSumOfSquares() ? dim : 0;
  Vector<double> gradient(dim);
  Matrix<double> curvature(curved, curved),
      of_constraints(NumConstraints(), NumConstraints() > 0 ? dim : 0);
  model_->Gradient(point, &gradient, curved > 0 ? &curvature : nullptr);
  if (NumConstraints() > 0) model_->ConstraintGradients(point, &of_constraints);
  const auto of_variables = [&](const VectorBase<double>& row) {
    Numbers free;
    for (const int32 i : dimension_of_) free.push_back(row(i));
    return free;
  };
  Derivatives found{of_variables(gradient), {}, {}};
  for (int32 c = 0; c < NumConstraints(); ++c)
    found.of_constraints.push_back(of_variables(of_constraints.Row(c)));
  for (int32 i = 0; curved > 0 && i < space_.Dim(); ++i)
    found.curvature.push_back(of_variables(curvature.Row(dimension_of_[i])));
  return found;
}

template Landscape::Landscape(const MinimizeProblem<float>&, bool, const Communicator&);
template Landscape::Landscape(const MinimizeProblem<double>&, bool, const Communicator&);
template SwarmObjective<float> ObjectiveOf(const MinimizeProblem<float>&, const FormulaModel*);
template SwarmObjective<double> ObjectiveOf(const MinimizeProblem<double>&, const FormulaModel*);

}  // namespace kaldi::internal::swarm
