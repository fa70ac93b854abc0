#include "cudamatrix/assignment/tracking.h"

#include <cmath>
#include <memory>
#include <numeric>

#include "base/timer.h"
#include "cudamatrix/assignment/cost-source.h"
#include "cudamatrix/assignment/links/joins.h"
#include "cudamatrix/assignment/links/learning.h"
#include "cudamatrix/assignment/links/length-model.h"
#include "cudamatrix/assignment/links/sparse-solver.h"

namespace kaldi {
namespace internal::assign {
namespace {

void CheckTracking(const std::vector<int64>& frames, const MatrixBase<double>& positions,
                   const TrackingOptions& options) {
  if (std::ssize(frames) != positions.NumRows()) {
    CUMATRIX_THROW << "TrackPoints: there are " << frames.size() << " frame numbers, but "
                   << positions.NumRows() << " positions";
  }
  CheckPositions(positions);
  for (const int64 frame : frames) {
    if (std::abs(static_cast<double>(frame)) > 1e18)
      CUMATRIX_THROW << "frame " << frame << " is not between -1e18 and 1e18";
  }
  const auto check = [](const char* name, double value, double least, double most) {
    if (!(value >= least && value <= most))
      CUMATRIX_THROW << "the " << name << " must be from " << least << " to " << most << ", not "
                     << value;
  };
  check("scale", options.scale.value_or(1), 1e-15, 1e15);
  check("birth cost", options.birth_cost.value_or(0), 0, 1e6);
  check("death cost", options.death_cost.value_or(0), 0, 1e6);
  check("miss cost", options.miss_cost.value_or(0), 0, 1e6);
  check("distance weight", options.distance_weight.value_or(0), 0, 1e6);
  check("most missed frames", options.max_missed, 0, 1e6);
  check("largest distance", options.max_distance.value_or(1), 1e-15, 1e16);
  options.solver.Check();
  if (options.closed && (options.divisions || options.max_distance))
    CUMATRIX_THROW << "closed tracking has no divisions and no largest distance";
}

void CheckClosed(const Scene& scene) {
  const int32 points = scene.frames[0].nodes.Size();
  for (int64 time = 0; const Frame& frame : scene.frames) {
    const int32 count = frame.time == time ? frame.nodes.Size() : 0;
    if (count != points) {
      CUMATRIX_THROW << "in closed tracking every target is in every frame, but frame "
                     << scene.first_frame << " has " << points << " and frame "
                     << scene.first_frame + time * scene.frame_step << " has " << count;
    }
    ++time;
  }
}

template <class Real>
Linking LinkClosed(const Scene& scene, int32 axes, const TrackingOptions& options) {
  CheckClosed(scene);
  const int32 points = scene.frames[0].nodes.Size();
  std::vector<int32> nodes(scene.Size());
  std::iota(nodes.begin(), nodes.end(), 0);
  for (auto first = nodes.begin(); first != nodes.end(); first += points)
    std::sort(first, first + points, [&](int32 a, int32 b) { return scene.IsBefore(a, b); });
  Matrix<double> positions(scene.Size(), axes, kUndefined);
  for (int32 n = 0; n < scene.Size(); ++n)
    std::copy_n(scene.places[nodes[n]].at, axes, positions.RowData(n));
  const double weight = options.distance_weight.value_or(0);
  // Two frames have no second difference, so every linking is free, and the shortest is taken.
  const bool is_free = scene.NumFrames() == 2 && weight == 0;
  MultiframeSolution solution = SolveMultiframe(
      WeightedPointCosts<Real>(positions, points, is_free ? 1 : weight), options.solver);
  if (is_free) solution.lower_bound = solution.upper_bound = 0;
  Linking linking{Successors(scene.Size(), -1), solution, solution.stopped_by};
  for (int32 n = 0; const std::vector<int32>& links : solution.permutations) {
    for (const int32 later = n + points; const int32 link : links)
      linking.next[nodes[n++]] = nodes[later + link];
  }
  return linking;
}

Linking LinkOpen(const Scene& scene, const TrackingOptions& options, const Timer& timer,
                 Tracking* tracking, std::vector<Division>* divisions) {
  const double limit = options.solver.time_limit;
  std::optional<Learning> learning;
  if (!options.scale) learning = LearnMotion(scene, options, limit / 4 - timer.Elapsed());
  tracking->scale = learning ? learning->scale : options.scale.value_or(0);
  std::unique_ptr<LinkModel> model;
  if (learning && options.LearnsCosts()) {
    tracking->motion = learning->lesson;
    model = std::make_unique<LearntModel>(scene, options, learning->lesson);
  } else {
    model = std::make_unique<LengthModel>(scene, options, tracking->scale);
  }
  MultiframeOptions solver = options.solver;
  solver.time_limit = 0.95 * limit - timer.Elapsed();
  Linking linking = SolveLinks(*model, solver, true);
  if (std::isinf(linking.bounds.lower_bound)) {
    KALDI_WARN << "The time limit was too short to link every frame";
    return linking;
  }
  if (options.divisions) *divisions = FindDivisions(*model, &linking.next);
  JoinGaps(*model, *divisions, &linking.next);
  return linking;
}

void NumberTracks(const Scene& scene, const Successors& next, Tracking* tracking) {
  std::vector<int32> of_nodes(scene.Size(), -1), starts;
  tracking->tracks.resize(scene.Size());
  for (const Frame& frame : scene.frames) {
    starts.clear();
    for (int32 n = frame.nodes.begin; n < frame.nodes.end; ++n) {
      if (of_nodes[n] < 0) starts.push_back(n);
    }
    std::ranges::sort(starts, [&](int32 a, int32 b) { return scene.IsBefore(a, b); });
    for (const int32 n : starts) of_nodes[n] = tracking->num_tracks++;
    for (int32 n = frame.nodes.begin; n < frame.nodes.end; ++n) {
      if (next[n] >= 0) of_nodes[next[n]] = of_nodes[n];
      tracking->tracks[scene.rows[n]] = of_nodes[n];
    }
  }
}

}  // namespace
}  // namespace internal::assign

template <class Real>
Tracking TrackPoints(const std::vector<int64>& frames, const MatrixBase<double>& positions,
                     const TrackingOptions& options) {
  using namespace internal::assign;
  const Timer timer;
  CheckTracking(frames, positions, options);
  Tracking tracking;
  tracking.bounds = {0, 0, 0};
  if (frames.empty()) return tracking;
  const Scene scene(frames, positions);
  std::vector<Division> divisions;
  const Linking linking = options.closed ? LinkClosed<Real>(scene, positions.NumCols(), options)
                                         : LinkOpen(scene, options, timer, &tracking, &divisions);
  tracking.bounds = linking.bounds;
  tracking.stopped_by = linking.stopped_by;
  NumberTracks(scene, linking.next, &tracking);
  if (options.divisions) tracking.parents.assign(tracking.num_tracks, -1);
  for (const Division& division : divisions) {
    for (const int32 daughter : division.daughters)
      tracking.parents[tracking.tracks[scene.rows[daughter]]] =
          tracking.tracks[scene.rows[division.parent]];
  }
  return tracking;
}

template Tracking TrackPoints<float>(const std::vector<int64>&, const MatrixBase<double>&,
                                     const TrackingOptions&);
template Tracking TrackPoints<double>(const std::vector<int64>&, const MatrixBase<double>&,
                                      const TrackingOptions&);

}  // namespace kaldi
