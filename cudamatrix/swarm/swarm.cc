#include "cudamatrix/swarm/swarm.h"

#include <algorithm>

#include "base/number-text.h"
#include "cudamatrix/swarm/saved-search.h"
#include "cudamatrix/swarm/scoreboard.h"
#include "cudamatrix/swarm/swarm-steps.h"

namespace kaldi {

using namespace internal;
using namespace internal::swarm;

namespace {

/// Long enough to hide a launch, and short enough for an observer and a display's watchdog.
constexpr double kFlightSeconds = 0.05;
constexpr int64 kMaxFlightGrowth = 32;

/// The iterations that should take `wanted` seconds, if the last `flown` took `seconds`.
int64 NextFlightLength(int64 flown, double seconds, double wanted) {
  const double growth = std::min<double>(wanted / std::max(seconds, 1e-9), kMaxFlightGrowth);
  return std::max<int64>(1, static_cast<int64>(static_cast<double>(flown) * growth));
}

}  // namespace

template <class Real>
Swarm<Real>::Swarm() : board_(std::in_place) {}

template <class Real>
Swarm<Real>::Swarm(SwarmBox<Real> box, const SwarmOptions& options, const SwarmLimits& limits)
    : box_(std::move(box)), options_(options), board_(std::in_place) {
  options.Check();
  SetLimits(limits);
  positions_.Resize(options.NumRows(), box_.Dim(), kUndefined);
  velocities_.Resize(options.NumRows(), box_.Dim(), kUndefined);
  best_positions_.Resize(options.NumRows(), box_.Dim(), kUndefined);
  ScatterSwarm(options, box_, &positions_, &velocities_);
  best_positions_.CopyFromMat(positions_);
  best_values_.Resize(options.NumRows(), kUndefined);
  best_values_.Set(portable::kInfinity<Real>);
  MakeRoom();
}

template <class Real>
void Swarm<Real>::MakeRoom() {
  values_.Resize(options_.NumRows());
  leaders_.Resize(options_.NumRows());
  board_ = Hidden<Scoreboard>(std::in_place, options_.num_swarms);
}

template <class Real>
void Swarm<Real>::CheckNotEmpty() const {
  if (box_.Dim() == 0) CUMATRIX_THROW << "the swarm is empty, since it was given no bounds";
}

template <class Real>
void Swarm<Real>::SetLimits(const SwarmLimits& limits) {
  CheckNotEmpty();
  limits.Check(options_);
  limits_ = limits;
  limits_.iterations = limits.MostIterations();
  timer_.Reset();
}

template <class Real>
void Swarm<Real>::StartFrom(const MatrixBase<Real>& points) {
  CheckNotEmpty();
  if (NumEvaluations() > 0) CUMATRIX_THROW << "starting points must come before any evaluation";
  if (points.NumRows() > positions_.NumRows()) {
    CUMATRIX_THROW << "there are " << points.NumRows() << " starting points for "
                   << positions_.NumRows() << " particles";
  }
  box_.CheckHolds("starting point", points);
  if (points.NumRows() > 0) positions_.RowRange(0, points.NumRows()).CopyFromMat(points);
}

template <class Real>
const CuMatrixBase<Real>& Swarm<Real>::Ask() {
  CheckNotEmpty();
  if (!has_moved_) {
    const int64 iteration = board_->Iteration() + 1;
    FindNeighbourhoodBests(options_, iteration, best_values_, &leaders_);
    MoveSwarm(options_, iteration, box_, best_positions_, leaders_, &positions_, &velocities_);
    has_moved_ = true;
  }
  return positions_;
}

template <class Real>
void Swarm<Real>::Tell(const CuVectorBase<Real>& values) {
  CheckNotEmpty();
  if (!has_moved_) CUMATRIX_THROW << "Swarm::Tell: these points have their values; call Ask first";
  CheckOnePer(Axis::kRows, "Swarm::Tell", SpanOf(positions_), SpanOf(values));
  UpdatePersonalBests(positions_, values, &best_positions_, &best_values_);
  board_->Record(LowestOfEachSwarm().data(), limits_);
  has_moved_ = false;
}

template <class Real>
void Swarm<Real>::Tell(const VectorBase<Real>& values) {
  CheckFits(Axis::kRows, "Swarm::Tell", SpanOf(positions_), SpanOf(values));
  values_.CopyFromVec(values);
  Tell(values_);
}

template <class Real>
std::vector<Real> Swarm<Real>::LowestOfEachSwarm() const {
  const Vector<Real> values(best_values_);
  std::vector<Real> lowest;
  AppendLowestOfEachSwarm(values.Data(), options_.num_swarms, options_.num_particles, &lowest);
  return lowest;
}

template <class Real>
void Swarm<Real>::Advance(const SwarmObjective<Real>& objective, int64 most) {
  const FusedWork<Real>* fused = objective.Fused();
  if (fused != nullptr && !has_moved_) return Fly(*fused, most);
  objective.Evaluate(Ask(), &values_);
  Tell(values_);
}

template <class Real>
std::string Swarm<Real>::WhyStale(const SwarmObjective<Real>& objective) {
  CheckNotEmpty();
  const Vector<Real> saved(best_values_);
  std::vector<int32> rows;
  for (const Real* first = saved.Data(); first < saved.Data() + saved.Dim();
       first += options_.num_particles) {
    const Real* best = std::min_element(first, first + options_.num_particles);
    if (std::isfinite(*best)) rows.push_back(static_cast<int32>(best - saved.Data()));
  }
  if (!rows.empty()) {
    CuMatrix<Real> points(static_cast<int32>(rows.size()), box_.Dim(), kUndefined);
    points.CopyRows(best_positions_, CuArray<int32>(rows));
    CuVector<Real> values(points.NumRows(), kUndefined);
    objective.Evaluate(points, &values);
    const Vector<Real> found(values);
    for (int32 i = 0; i < found.Dim(); ++i) {
      std::string doubt = WhyValueIsStale(found(i), saved(rows[i]), History().front().value);
      if (!doubt.empty()) return doubt;
    }
  }
  is_unchecked_ = false;
  return "";
}

template <class Real>
void Swarm<Real>::Rescore(const SwarmObjective<Real>& objective) {
  CheckNotEmpty();
  if (NumEvaluations() > 0) {
    const CuMatrix<Real> points(best_positions_);
    objective.Evaluate(points, &values_);
    best_values_.Set(portable::kInfinity<Real>);
    UpdatePersonalBests(points, values_, &best_positions_, &best_values_);
    board_->StartOver(LowestOfEachSwarm().data());
  }
  is_unchecked_ = false;
}

template <class Real>
SwarmResult<Real> Swarm<Real>::Minimize(const SwarmObjective<Real>& objective,
                                        const Observer& observer) {
  CheckNotEmpty();
  CheckNotCapturing(*SpanOf(positions_).device, "Swarm::Minimize");
  timer_.Reset();
  if (is_unchecked_) {
    if (const std::string doubt = WhyStale(objective); !doubt.empty())
      CUMATRIX_THROW << "the swarm was saved with another objective: " << doubt
                     << ". Rescore lets it go on with this one";
  }
  for (int64 most = 1; Stop() == SwarmStop::kNotYet;) {
    const comm::SharedTimer flight(ranks_);
    const int64 before = board_->Iteration();
    Advance(objective, most);
    most = NextFlightLength(board_->Iteration() - before, flight.Elapsed(),
                            std::min(kFlightSeconds, limits_.seconds - timer_.Elapsed()));
    if (observer && !observer(*this)) break;
  }
  return Result();
}

template <class Real>
SwarmStop Swarm<Real>::Stop() const {
  const SwarmStop stop = board_->Stop(limits_, options_.NumRows());
  const bool is_late = NumEvaluations() > 0 && timer_.Elapsed() >= limits_.seconds;
  return stop == SwarmStop::kNotYet && is_late ? SwarmStop::kTime : stop;
}

template <class Real>
Real Swarm<Real>::BestValue() const {
  return History().empty() ? portable::kInfinity<Real> : static_cast<Real>(History().back().value);
}

template <class Real>
Real Swarm<Real>::BestValue(int32 swarm) const {
  CheckIndex("swarm", swarm, static_cast<int32>(board_->Bests().size()));
  return static_cast<Real>(board_->Bests()[swarm]);
}

template <class Real>
int64 Swarm<Real>::NumIterations() const {
  return std::max<int64>(board_->Iteration(), 0);
}

template <class Real>
int64 Swarm<Real>::NumEvaluations() const {
  return (board_->Iteration() + 1) * options_.NumRows();
}

template <class Real>
const std::vector<SwarmGain>& Swarm<Real>::History() const {
  return board_->History();
}

template <class Real>
SwarmResult<Real> Swarm<Real>::ResultAmong(int32 first_row, int32 rows) const {
  const Vector<Real> values(best_values_.Range(first_row, rows));
  const Real* best = std::min_element(values.Data(), values.Data() + rows);
  if (!std::isfinite(*best)) {
    CUMATRIX_THROW << "no finite value found in " << (board_->Iteration() + 1) * rows
                   << " evaluations";
  }
  return {*best,
          Vector<Real>(best_positions_.Row(first_row + static_cast<int32>(best - values.Data()))),
          NumIterations(), (board_->Iteration() + 1) * rows, Stop()};
}

template <class Real>
SwarmResult<Real> Swarm<Real>::Result() const {
  CheckNotEmpty();
  return ResultAmong(0, options_.NumRows());
}

template <class Real>
SwarmResult<Real> Swarm<Real>::Result(int32 swarm) const {
  CheckIndex("swarm", swarm, static_cast<int32>(board_->Bests().size()));
  return ResultAmong(swarm * options_.num_particles, options_.num_particles);
}

template class Swarm<float>;
template class Swarm<double>;

}  // namespace kaldi
