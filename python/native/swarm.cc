#include "cudamatrix/swarm/swarm-lib.h"
#include "python/native/module.h"
#include "python/native/tensor.h"

namespace kaldi::python {
namespace {

SwarmSearchOptions SearchOptionsOf(const Settings& settings) {
  SwarmSearchOptions options;
  SwarmOptions& swarm = options.swarm;
  std::string topology = SwarmTopologyName(swarm.topology), wall = SwarmWallName(swarm.wall);
  settings.Take("particles", &swarm.num_particles);
  settings.Take("swarms", &swarm.num_swarms);
  settings.Take("topology", &topology);
  settings.Take("wall", &wall);
  swarm.topology = ParseSwarmTopology(topology);
  swarm.wall = ParseSwarmWall(wall);
  settings.Take("iterations", &options.limits.iterations);
  settings.Take("evaluations", &options.limits.evaluations);
  settings.Take("time_limit", &options.limits.seconds);
  settings.Take("target", &options.limits.target);
  settings.Take("stall_iterations", &options.limits.stall_iterations);
  settings.Take("stall_tolerance", &options.limits.stall_tolerance);
  settings.Take("seed", &options.seed);
  settings.Take("checkpoint", &options.checkpoint.path);
  return options;
}

/// new_points(rows) gives a Tensor to copy the points to, and values_of() then one of their values.
template <class Real>
SwarmObjective<Real> ObjectiveOf(nb::handle new_points, nb::handle values_of) {
  return [=](const CuMatrixBase<Real>& points, CuVectorBase<Real>* values) {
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

template <class Real>
nb::dict OutcomeOf(const Swarm<Real>& swarm) {
  const SwarmResult<Real> result = swarm.Result();
  const Real* const best = result.best_position.Data();
  nb::dict outcome;
  outcome["x"] = ToNumPy(std::vector<double>(best, best + result.best_position.Dim()));
  outcome["fun"] = result.best_value;
  outcome["nit"] = result.iterations;
  outcome["nfev"] = result.evaluations;
  outcome["seed"] = swarm.Options().seed;
  outcome["stopped_by"] = SwarmStopName(result.stop);
  return outcome;
}

/// `box` has the lower bounds, the upper ones, and then any starting points.
template <class Real>
nb::dict MinimizeIn(const Place& place, const Tensor& box, nb::handle new_points, nb::handle fun,
                    nb::handle observe, const SwarmSearchOptions& options) {
  SwarmProblem<Real> problem;
  if (nb::isinstance<nb::str>(fun)) {
    problem.function = ParseSwarmFunction(nb::cast<std::string>(fun));
  } else {
    problem.objective = ObjectiveOf<Real>(new_points, fun);
  }
  Run(kHost, [&] {
    const SubMatrix<Real> rows(box.AsSpan<Real>());
    problem.lower = Vector<Real>(rows.Row(0));
    problem.upper = Vector<Real>(rows.Row(1));
    problem.start = Matrix<Real>(rows.RowRange(2, rows.NumRows() - 2));
  });
  nb::dict outcome;
  Run(place, [&] {
    SwarmSearch<Real> search(problem, options);
    search.Run([&](const Swarm<Real>& swarm) {
      if (internal::IsInterrupted()) return false;
      if (observe.is_none() || !std::isfinite(swarm.BestValue())) return true;
      const WithGil gil;
      const nb::dict so_far = OutcomeOf(swarm);
      return nb::cast<bool>(IntoPython([&] { return observe(so_far); }));
    });
    internal::ThrowIfInterrupted();
    const WithGil gil;
    outcome = OutcomeOf(search.State());
  });
  return outcome;
}

nb::dict Minimize(const Place& place, const Tensor& box, nb::handle new_points, nb::handle fun,
                  nb::handle observe, const nb::dict& given) {
  return WithRealOf(box, [&]<class Real>(Real) {
    return MinimizeIn<Real>(place, box, new_points, fun, observe, SearchOptionsOf(Settings(given)));
  });
}

}  // namespace

void BindSwarm(nb::module_& module) {
  module.def("minimize", Minimize, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg());
}

}  // namespace kaldi::python
