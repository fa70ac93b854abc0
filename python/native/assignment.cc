#include "cudamatrix/assignment/linear-assignment.h"
#include "cudamatrix/assignment/short-tracks.h"
#include "python/native/module.h"
#include "python/native/tensor.h"

namespace kaldi::python {
namespace {

AssignmentOptions OptionsOfAssignment(const nb::dict& given) {
  const Settings settings(given);
  AssignmentOptions options;
  bool maximizes = false;
  settings.Take("maximize", &maximizes);
  if (maximizes) options.goal = AssignmentGoal::kMaximize;
  settings.Take("cost_limit", &options.cost_limit.emplace(maximizes ? -INFINITY : INFINITY));
  settings.Take("time_limit", &options.time_limit);
  return options;
}

/// Each row's column or -1, for one matrix after another. None if time ran out. A matrix that is
/// invalid goes to `explain`, which throws.
std::vector<int32> Columns(const std::vector<Assignment>& answers,
                           const std::function<void(int32)>& explain) {
  std::vector<int32> columns;
  for (int32 n = 0; n < std::ssize(answers); ++n) {
    const Assignment& answer = answers[n];
    if (answer.status == AssignmentStatus::kTimeLimit) return {};
    internal::WithContext(
        answers.size() > 1 ? "matrix " + std::to_string(n) : "the cost matrix", [&] {
          if (answer.status == AssignmentStatus::kInvalid) explain(n);
          if (answer.status == AssignmentStatus::kInfeasible)
            CUMATRIX_THROW << "it is infeasible: counting from 0, " << answer.BottleneckText(0);
          if (answer.status == AssignmentStatus::kOverflow)
            CUMATRIX_THROW << "its least total is too large for a double";
        });
    columns.insert(columns.end(), answer.columns.begin(), answer.columns.end());
  }
  return columns;
}

nb::object Assign(const Tensor& costs, int32 rows_each, const nb::dict& given) {
  const AssignmentOptions options = OptionsOfAssignment(given);
  return ToNumPy(Run(costs.ItsPlace(), [&] {
    return WithRealOf(costs, [&]<class Real>(Real) {
      const CuSubMatrix<Real> all(costs.AsSpan<Real>());
      // Alone, an invalid matrix throws the place of its fault.
      return Columns(SolveAssignments(all, rows_each, options), [&](int32 n) {
        SolveAssignment(all.RowRange(n * rows_each, rows_each), options.goal);
      });
    });
  }));
}

template <class T>
using EntryField = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// The three arrays have one length.
nb::object AssignSparse(int32 height, int32 width, const EntryField<int32>& rows,
                        const EntryField<int32>& cols, const EntryField<double>& values,
                        const nb::dict& given) {
  const AssignmentOptions options = OptionsOfAssignment(given);
  return ToNumPy(Run(kHost, [&] {
    SparseEntries costs{height, width, {}};
    costs.entries.reserve(values.size());
    for (size_t n = 0; n < values.size(); ++n)
      costs.entries.push_back({rows.data()[n], cols.data()[n], values.data()[n]});
    return Columns({SolveAssignment(costs, options)}, nullptr);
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
  settings.Take("search_range", &options.max_distance);
  settings.Take("divisions", &options.divisions);
  settings.Take("memory", &options.max_missed);
  settings.Take("gap", &options.solver.gap);
  settings.Take("max_passes", &options.solver.max_passes);
  settings.Take("time_limit", &options.solver.time_limit);
  settings.Take("min_length", &min_length);
  options.solver.progress = [](const MultiframeBounds&) { internal::ThrowIfInterrupted(); };
  const Matrix<double> points =
      Run(kHost, [&] { return Matrix<double>(SubMatrix<double>(positions.AsSpan<double>())); });
  Tracking tracking = Run(place, [&] {
    Tracking found = TrackPoints({frames.data(), frames.data() + frames.size()}, points, options);
    DropShortTracks(min_length, &found);
    return found;
  });
  tracking.parents.push_back(-1);  // That of track -1, as NumPy counts.
  return nb::make_tuple(ToNumPy(std::move(tracking.tracks)), ToNumPy(std::move(tracking.parents)));
}

}  // namespace

void BindAssignment(nb::module_& module) {
  module.def("assign", Assign);
  module.def("assign_sparse", AssignSparse);
  module.def("track", Track);
}

}  // namespace kaldi::python
