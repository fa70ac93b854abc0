#include "cudamatrix/assignment/linear-assignment.h"
#include "cudamatrix/assignment/short-tracks.h"
#include "python/native/module.h"
#include "python/native/tensor.h"

namespace kaldi::python {
namespace {

/// For matrices one below the other, each row's column, or -1.
template <class Real>
std::vector<int32> Columns(const CuSubMatrix<Real>& costs, int32 rows_each, AssignmentGoal goal) {
  const std::vector<Assignment> answers = SolveAssignments(costs, rows_each, goal);
  std::vector<int32> columns;
  for (int32 n = 0; n < std::ssize(answers); ++n) {
    internal::WithContext(
        answers.size() > 1 ? "matrix " + std::to_string(n) : "the cost matrix", [&] {
          // Alone, an invalid matrix throws the place of its fault.
          if (answers[n].status == AssignmentStatus::kInvalid)
            SolveAssignment(costs.RowRange(n * rows_each, rows_each), goal);
          if (answers[n].status == AssignmentStatus::kInfeasible)
            CUMATRIX_THROW << "it is infeasible, since every matching has a forbidden pair";
          if (answers[n].status == AssignmentStatus::kOverflow)
            CUMATRIX_THROW << "its least total is too large for a double";
        });
    columns.insert(columns.end(), answers[n].columns.begin(), answers[n].columns.end());
  }
  return columns;
}

nb::object Assign(const Tensor& costs, int32 rows_each, bool maximizes) {
  const auto goal = maximizes ? AssignmentGoal::kMaximize : AssignmentGoal::kMinimize;
  return ToNumPy(Run(costs.ItsPlace(), [&] {
    return WithRealOf(costs, [&]<class Real>(Real) {
      return Columns(CuSubMatrix<Real>(costs.AsSpan<Real>()), rows_each, goal);
    });
  }));
}

nb::object Track(const Place& place,
                 const nb::ndarray<const int64, nb::ndim<1>, nb::c_contig>& frames,
                 const Tensor& positions, const nb::dict& given) {
  const Settings settings(given);
  TrackingOptions options;
  int32 min_length = 1;
  settings.Take("closed", &options.closed);
  settings.Take("scale", &options.scale);
  settings.Take("birth_cost", &options.birth_cost);
  settings.Take("death_cost", &options.death_cost);
  settings.Take("miss_cost", &options.miss_cost);
  settings.Take("distance_weight", &options.distance_weight);
  settings.Take("memory", &options.max_missed);
  settings.Take("gap", &options.solver.gap);
  settings.Take("max_passes", &options.solver.max_passes);
  settings.Take("time_limit", &options.solver.time_limit);
  settings.Take("min_length", &min_length);
  options.solver.progress = [](const MultiframeBounds&) { internal::ThrowIfInterrupted(); };
  const Matrix<double> points =
      Run(kHost, [&] { return Matrix<double>(SubMatrix<double>(positions.AsSpan<double>())); });
  return ToNumPy(Run(place, [&] {
    Tracking tracking =
        TrackPoints({frames.data(), frames.data() + frames.size()}, points, options);
    DropShortTracks(min_length, &tracking);
    return tracking.tracks;
  }));
}

}  // namespace

void BindAssignment(nb::module_& module) {
  module.def("assign", Assign);
  module.def("track", Track);
}

}  // namespace kaldi::python
