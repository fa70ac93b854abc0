#include <nanobind/stl/map.h>

#include <deque>

#include "cudamatrix/expr/text/syntax.h"
#include "cudamatrix/swarm/minimize.h"
#include "python/native/module.h"
#include "python/native/tensor.h"
#include "util/streams/output.h"

namespace kaldi::python {
namespace {

std::optional<SwarmOptions> SwarmOptionsOf(const Settings& settings) {
  std::optional<int32> particles, swarms;
  std::optional<std::string> topology, wall;
  settings.Take("particles", &particles);
  settings.Take("swarms", &swarms);
  settings.Take("topology", &topology);
  settings.Take("wall", &wall);
  if (!particles && !swarms && !topology && !wall) return std::nullopt;
  SwarmOptions swarm;
  if (particles) swarm.num_particles = *particles;
  if (swarms) swarm.num_swarms = *swarms;
  if (topology) swarm.topology = ParseSwarmTopology(*topology);
  if (wall) swarm.wall = ParseSwarmWall(*wall);
  return swarm;
}

MinimizeOptions MinimizeOptionsOf(const Settings& settings) {
  MinimizeOptions options;
  std::optional<std::string> method;
  settings.Take("method", &method);
  if (method) options.method = ParseMinimizeMethod(*method);
  options.swarm = SwarmOptionsOf(settings);
  settings.Take("runs", &options.runs);
  settings.Take("population", &options.population);
  settings.Take("iterations", &options.limits.iterations);
  settings.Take("evaluations", &options.limits.evaluations);
  settings.Take("time_limit", &options.limits.seconds);
  settings.Take("target", &options.limits.target);
  settings.Take("stall_iterations", &options.limits.stall_iterations);
  settings.Take("stall_tolerance", &options.limits.stall_tolerance);
  settings.Take("seed", &options.seed);
  settings.Take("checkpoint", &options.checkpoint.path);
  settings.Take("ranks", &options.ranks);
  return options;
}

/// values_of() takes the bytes of the points, and gives those of a double for each. Batches are
/// small, and lending an array each way would cost several times as much.
template <class Real>
SwarmObjective<Real> ObjectiveOnHost(nb::handle values_of) {
  return [=](const CuMatrixBase<Real>& points, CuVectorBase<Real>* values) {
    internal::ThrowIfInterrupted();
    const int32 count = points.NumRows(), dim = points.NumCols();
    const WithGil gil;
    nb::bytearray rows(nullptr, sizeof(Real) * count * dim);
    SubMatrix<Real>(static_cast<Real*>(rows.data()), count, dim, dim).CopyFromMat(points.Mat());
    const auto found = nb::cast<nb::bytes>(IntoPython([&] { return values_of(rows); }));
    KALDI_ASSERT(found.size() == sizeof(double) * count);
    std::copy_n(static_cast<const double*>(found.data()), count, values->Data());
  };
}

/// new_points(rows) gives a Tensor to copy the points to, and values_of() then one of their values.
template <class Real>
SwarmObjective<Real> ObjectiveOnDevice(nb::handle new_points, nb::handle values_of) {
  return [=](const CuMatrixBase<Real>& points, CuVectorBase<Real>* values) {
    internal::ThrowIfInterrupted();
    const WithGil gil;
    const Tensor room = nb::cast<Tensor>(IntoPython([&] { return new_points(points.NumRows()); }));
    Run(room.ItsPlace(), [&] { CuSubMatrix<Real>(room.AsSpan<Real>()).CopyFromMat(points); });
    const Tensor found = nb::cast<Tensor>(IntoPython(values_of));
    Run(found.ItsPlace(), [&] {
      values->CopyFromVec(CuSubMatrix<Real>(found.AsSpan<Real>()).Row(0));
      SpanOf(points).device->Synchronize();  // Python may now use that memory again.
    });
  };
}

/// misses_at(point) gives both kinds at once. The library asks for the inequalities of a whole
/// batch and then for its equalities, in the same order, so those wait in a queue.
template <class Real>
void SetConstraints(nb::handle misses_at, MinimizeProblem<Real>* problem) {
  using Misses = std::vector<double>;
  const auto waiting = std::make_shared<std::deque<Misses>>();
  problem->inequalities = [=](const VectorBase<Real>& point) {
    internal::ThrowIfInterrupted();
    const WithGil gil;
    const nb::object x = ToNumPy(std::vector<Real>(point.Data(), point.Data() + point.Dim()));
    auto both = nb::cast<std::pair<Misses, Misses>>(IntoPython([&] { return misses_at(x); }));
    waiting->push_back(std::move(both.second));
    return std::move(both.first);
  };
  problem->equalities = [=](const VectorBase<Real>& /*point*/) {
    KALDI_ASSERT(!waiting->empty());
    Misses equalities = std::move(waiting->front());
    waiting->pop_front();
    return equalities;
  };
}

/// It borrows what `given` holds.
template <class Real>
MinimizeProblem<Real> ProblemOf(const Tensor& box, const Settings& given) {
  MinimizeProblem<Real> problem;
  std::optional<std::string> function;
  nb::handle new_points, values_of, misses_at;
  std::map<std::string, std::optional<Tensor>> data;
  given.Take("function", &function);
  given.Take("formula", &problem.formula);
  given.Take("new_points", &new_points);
  given.Take("values_of", &values_of);
  given.Take("variables", &problem.variables);
  given.Take("integers", &problem.integers);
  given.Take("data", &data);
  given.Take("constraints", &problem.constraints);
  given.Take("misses_at", &misses_at);
  given.Take("constraint_tolerance", &problem.constraint_tolerance);
  if (function) problem.function = ParseSwarmFunction(*function);
  if (values_of) {
    problem.objective = new_points ? ObjectiveOnDevice<Real>(new_points, values_of)
                                   : ObjectiveOnHost<Real>(values_of);
  }
  if (misses_at) SetConstraints(misses_at, &problem);
  Run(kHost, [&] {
    const SubMatrix<Real> rows(box.AsSpan<Real>());
    problem.lower = Vector<Real>(rows.Row(0));
    problem.upper = Vector<Real>(rows.Row(1));
    problem.start = Matrix<Real>(rows.RowRange(2, rows.NumRows() - 2));
    for (const auto& [name, column] : data)
      problem.data.emplace(name, column ? column->AsOperand() : expr::Expr());
  });
  return problem;
}

template <class Real>
nb::dict OutcomeOf(const MinimizeResult<Real>& result) {
  const Real* const best = result.best_position.Data();
  nb::dict outcome;
  outcome["x"] = ToNumPy(std::vector<double>(best, best + result.best_position.Dim()));
  outcome["fun"] = result.best_value;
  outcome["nit"] = result.iterations;
  outcome["nfev"] = result.evaluations;
  outcome["feasible"] = result.feasible;
  outcome["constr_violation"] = result.violation;
  outcome["converged"] = result.converged;
  outcome["starts"] = result.starts;
  outcome["agreeing_starts"] = result.agreeing_starts;
  outcome["method"] = MinimizeMethodName(result.method);
  outcome["seed"] = result.seed;
  return outcome;
}

template <class Real>
bool GoesOn(const Minimizer<Real>& search, nb::handle observe) {
  if (internal::IsInterrupted()) return false;
  if (observe.is_none() || !search.HasResult()) return true;
  const MinimizeResult<Real> result = search.Result();
  const WithGil gil;
  const nb::dict so_far = OutcomeOf(result);
  return nb::cast<bool>(IntoPython([&] { return observe(so_far); }));
}

template <class Real>
nb::tuple MinimizeIn(const Place& place, const MinimizeProblem<Real>& problem, nb::handle observe,
                     const Settings& settings) {
  const MinimizeOptions options = MinimizeOptionsOf(settings);
  std::optional<nb::bytes> plot_name;
  settings.Take("plot", &plot_name);
  const std::optional<std::string> plot_file =
      plot_name ? std::optional(StringOf(*plot_name)) : std::nullopt;
  const MinimizeResult<Real> result = Run(place, [&] {
    Minimizer<Real> search(problem, options);
    Output plot;
    if (plot_file) {
      search.CheckHasFit();
      if (options.ranks.Rank() == 0) plot.OpenOrThrow(*plot_file, false, false);
    }
    search.Run([&](const Minimizer<Real>& so_far) { return GoesOn(so_far, observe); });
    internal::ThrowIfInterrupted();
    if (plot.IsOpen()) search.WriteFit(plot.Stream());
    return search.Result();
  });
  return nb::make_tuple(OutcomeOf(result), SwarmStopName(result.stop));
}

/// `box` has the lower bounds, the upper ones, and then any starting points.
nb::tuple MinimizeInBox(const Place& place, const Tensor& box, const nb::dict& problem,
                        nb::handle observe, const nb::dict& settings) {
  return WithRealOf(box, [&]<class Real>(Real) {
    return MinimizeIn(place, ProblemOf<Real>(box, Settings(problem)), observe, Settings(settings));
  });
}

/// The names that a problem's texts use and do not define.
std::vector<std::string> NamesInProblem(const std::string& formula,
                                        const std::string& constraints) {
  namespace fusion = internal::fusion;
  fusion::Syntax objective = formula.empty() ? fusion::Syntax() : fusion::Parse(formula);
  const fusion::Syntax comparisons = fusion::Parse(constraints, fusion::TextKind::kConstraints);
  for (const std::string& name : comparisons.names) {
    if (std::ranges::count(objective.definitions, name, &fusion::Definition::name) == 0)
      objective.names.push_back(name);
  }
  return objective.names;
}

}  // namespace

void BindSwarm(nb::module_& module) {
  module.def("minimize", MinimizeInBox, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg());
  module.def("names_in_problem", NamesInProblem);
}

}  // namespace kaldi::python
