#include "cudamatrix/swarm/methods/cma-wave.h"

#include <cstring>

#include "cudamatrix/comm/buffers.h"
#include "cudamatrix/comm/collectives.h"
#include "cudamatrix/on-device.h"
#include "cudamatrix/swarm/gpu/cma.h"
#include "cudamatrix/swarm/methods/cma-cpu.h"
#include "cudamatrix/swarm/methods/cma-rates.h"
#include "cudamatrix/swarm/ops/board.h"

namespace kaldi::internal::swarm {
namespace {

/// A smaller generation is over on the host before a GPU has started it.
constexpr int64 kLeastCoordinatesForGpu = 2048;
constexpr int32 kMostFlightLength = 128;
/// The terms and multiply-adds of a flight, so that it lasts for milliseconds.
constexpr double kWorkOfCpuFlight = 1e7, kWorkOfGpuFlight = 2e10;
constexpr int32 kFlightsBetweenExchanges = 8;

template <class T>
Span<T> HostRow(const T* data, int64 count) {
  const auto cols = static_cast<int32>(count);
  return {const_cast<T*>(data), 1, cols, cols, &CpuDevice()};
}

template <class T>
Span<T> RowPart(const Storage<T>& storage, int64 first, int64 count) {
  const auto cols = static_cast<int32>(count);
  return {storage.span.data + first, 1, cols, cols, storage.span.device};
}

/// Where on the line a run starts, so that it is folded to x.
double Unfolded(const FoldedRange& folded, double x) {
  const double margin = FoldedRange::kMarginShare * folded.Width();
  const double lower = folded.range.lower - folded.Slack(),
               upper = folded.range.upper + folded.Slack();
  const auto beyond = [&](double depth) { return margin * (1 - 2 * std::sqrt(depth / margin)); };
  if (x < lower + margin) return lower - beyond(x - lower);
  return x > upper - margin ? upper + beyond(upper - x) : x;
}

CmaRules RulesFor(const Landscape& landscape, const CmaLayout& layout, const CmaPlan& plan) {
  const double n = layout.dim, epsilon = landscape.Variables().epsilon;
  CmaRules rules{};
  rules.window = static_cast<int32>(6 + 15 * std::min(n, 100.0) / layout.population);
  rules.most_idle_windows =
      static_cast<int32>(2 + (25 + 20 * n * std::sqrt(n) / layout.population) / rules.window);
  rules.value_tolerance = std::max(1e-13, 2 * epsilon);
  rules.resolution = 2 * epsilon;
  rules.record = plan.record;
  rules.most_generations = plan.most_generations;
  rules.hopeless_ratio = 30;
  return rules;
}

}  // namespace

int32 CmaWave::UsualPopulation(int32 dim) {
  return 4 + static_cast<int32>(3 * portable::Log<double>(dim));
}

bool CmaWave::CanHold(int64 runs, int32 population, int32 dim) {
  return runs * population <= CmaLayout::kMostCoordinates / RoundUp(std::max(dim, 1), kQuad);
}

CmaWave::CmaWave(const Landscape& landscape, const CmaPlan& plan, const std::vector<Numbers>& means,
                 double deviation)
    : landscape_(landscape), plan_(plan), penalties_(landscape) {
  const Space& space = landscape.Variables();
  const CmaLayout at(space.Dim(), plan.population);
  Matrix<double> vectors(static_cast<int32>(means.size()), at.steps);
  CmaHeader header{};
  header.step_size = deviation;
  header.path_unfilled = 1;
  header.best_key = header.window_low = header.lowest_mark = HUGE_VAL;
  header.window_high = -HUGE_VAL;
  for (int32 run = 0; run < vectors.NumRows(); ++run) {
    double* row = vectors.RowData(run);
    std::memcpy(row, &header, sizeof header);
    for (int32 i = 0; i < at.dim; ++i) {
      const FoldedRange folded{{space.lower[i], space.upper[i]}, space.IsInteger(i)};
      row[at.best + i] = means[run][i];
      row[at.mean + i] = Unfolded(folded, means[run][i]);
      row[at.scale + i] = folded.Width();
    }
  }
  Place(vectors);
  ReadStandings();
  ListActiveRuns();
}

void CmaWave::Place(const Matrix<double>& vectors) {
  const Space& space = landscape_.Variables();
  const CmaLayout at(space.Dim(), plan_.population);
  const int32 runs = vectors.NumRows(), points = runs * at.population;
  const Device& device =
      int64{points} * at.dim >= kLeastCoordinatesForGpu ? landscape_.SelectedDevice() : CpuDevice();
  Numbers constants;
  const CmaRates rates = RatesFor(at, &constants);
  for (const Numbers* list : {&space.lower, &space.upper, &space.is_integer})
    constants.insert(constants.end(), list->begin(), list->end());
  constants_ = {"Minimize", device, 1, static_cast<int32>(constants.size())};
  CopyBytes(constants_.span, HostRow(constants.data(), constants_.span.cols));
  rows_ = {"Minimize", device, runs, at.size};
  device.SetZero(rows_.span.data, rows_.span.Size() * sizeof(double));
  Columns(0, at.steps).CopyFromMat(vectors);
  points_ = {"Minimize", device, points, at.dim};
  values_ = {"Minimize", device, 1, points};
  log_ = {"Minimize", device, 1, 1 + kMostFlightLength};
  device.SetZero(log_.span.data, log_.span.Size() * sizeof(uint64));
  active_on_device_ = {"Minimize", device, 1, runs};

  const double *weights = constants_.span.data, *lower = weights + at.population;
  work_ = {at,
           rates,
           RulesFor(landscape_, at, plan_),
           plan_.key,
           lower,
           lower + at.dim,
           lower + 2 * int64{at.dim},
           weights,
           rows_.span.data,
           active_on_device_.span.data,
           0,
           points_.span.data};
}

CuSubMatrix<double> CmaWave::Columns(int32 first, int32 count) const {
  return CuSubMatrix<double>(rows_.span).ColRange(first, count);
}

void CmaWave::ReadStandings() {
  const Span<double>& rows = rows_.span;
  standings_.resize(rows.rows);
  CopyBytes(CpuDevice(), *rows.device,
            {standings_.data(), sizeof(CmaStanding), rows.data, rows.stride * sizeof(double),
             sizeof(CmaStanding), standings_.size()});
}

void CmaWave::ListActiveRuns() {
  active_.clear();
  for (int32 run = 0; run < std::ssize(standings_); ++run) {
    if (standings_[run].status == CmaStanding::kRunning) active_.push_back(run);
  }
  LaunchOnly(SharesRuns());
}

bool CmaWave::SharesRuns() const {
  const int32 size = landscape_.Ranks().Size();
  return size > 1 && landscape_.IsPure() && rows_.span.rows >= size;
}

void CmaWave::LaunchOnly(bool own_runs) {
  std::vector<int32> runs = active_;
  const Stripe own = landscape_.Ranks().OwnStripe(rows_.span.rows);
  if (own_runs) std::erase_if(runs, [&](int32 run) { return !own.Holds(run); });
  if (runs == launched_) return;
  launched_ = std::move(runs);
  work_->num_active = static_cast<int32>(launched_.size());
  if (launched_.empty()) return;
  CopyBytes(RowPart(active_on_device_, 0, work_->num_active),
            HostRow(launched_.data(), work_->num_active));
  Launch(nullptr, 0, 0);
}

void CmaWave::Gather(int32 columns) const {
  comm::GatherRows(landscape_.Ranks(), SpanOf(Columns(0, columns)));
}

void CmaWave::MakeWhole() {
  if (is_split_) Gather(work_->layout.size);
  is_split_ = false;
}

void CmaWave::Launch(const double* values, int64 turn, double target) const {
  CmaWork work = *work_;
  work.values = values;
  work.log = log_.span.data + turn;
  work.target = KeyOf(target + 0);
  OnDevice(
      {rows_.span, "Minimize"}, [&] { AdvanceCmaOnCpu(work); }, [&] { AdvanceCmaOnGpu(work); });
}

Span<double> CmaWave::Points() const {
  Span<double> points = points_.span;
  points.rows = work_->num_active * plan_.population;
  return points;
}

Numbers CmaWave::BestOf(int32 run) const {
  const CmaLayout& at = work_->layout;
  Numbers best(at.dim);
  CopyBytes(HostRow(best.data(), at.dim), RowPart(rows_, int64{run} * at.size + at.best, at.dim));
  return best;
}

int64 CmaWave::FlightLength(const Ledger& ledger) const {
  if (!landscape_.IsPure()) return 0;
  const CmaLayout& at = work_->layout;
  const int64 each = landscape_.Weight() + (at.is_diagonal ? 16 : at.width) * int64{at.width};
  const int64 points = std::ssize(active_) * plan_.population;
  const int32 size = landscape_.Ranks().Size();
  if (!SharesRuns() && landscape_.AreShared(points)) return 0;
  // One rank could not stop another's runs at the target.
  if (SharesRuns() && ledger.Target() > -HUGE_VAL)
    return std::min<int64>(1, ledger.Horizon(points));
  const double work =
      (comm::Any(landscape_.Ranks(), !IsOnGpu(rows_.span.device)) ? kWorkOfCpuFlight
                                                                  : kWorkOfGpuFlight) *
      (SharesRuns() ? kFlightsBetweenExchanges * size : 1);
  const double wanted =
      std::clamp<double>(work / static_cast<double>(each * points), 1, kMostFlightLength);
  return std::min(static_cast<int64>(wanted), ledger.Horizon(points));
}

void CmaWave::Fly(int64 generations, Ledger* ledger) {
  is_split_ = SharesRuns();
  const Span<double> points = Points();
  const Device& device = *points.device;
  const double first = standings_[active_[0]].generation;
  device.SetZero(log_.span.data, (1 + generations) * sizeof(uint64));
  for (int64 turn = 0; turn < generations && !launched_.empty(); ++turn) {
    landscape_.Value(points, RowPart(values_, 0, points.rows));
    Launch(values_.span.data, turn, ledger->Target());
    if (device.IsGpu()) continue;
    ReadStandings();
    const auto is_running = [&](int32 run) {
      return standings_[run].status == CmaStanding::kRunning;
    };
    if (std::ranges::none_of(launched_, is_running)) break;
  }
  std::vector<uint64> log(generations);
  CopyBytes(HostRow(log.data(), generations), RowPart(log_, 1, generations));
  if (is_split_) {
    Gather(work_->layout.mean);  // The headers and the best points.
    for (int64 n = 0; const uint64 key : comm::Joined(landscape_.Ranks(), log)) {
      uint64& highest = log[n++ % generations];
      highest = std::max(highest, key);
    }
  }
  ReadStandings();

  std::vector<int64> runs_that_made(generations + 1);
  for (const int32 run : active_)
    ++runs_that_made[static_cast<int64>(standings_[run].generation - first)];
  bool has_gained = false;
  for (int64 turn = 0, runs = std::ssize(active_); runs > 0; runs -= runs_that_made[++turn]) {
    if (turn > 0) ledger->EndIteration();
    has_gained |= ledger->Enter(runs * plan_.population, ValueOfKey(log[turn]));
  }
  const auto rank_of = [&](int32 run) {
    return std::pair(standings_[run].best_key, standings_[run].best_generation);
  };
  if (has_gained) ledger->PlaceBest(BestOf(std::ranges::min(active_, {}, rank_of)));
}

void CmaWave::AskAndTell(Ledger* ledger) {
  MakeWhole();
  LaunchOnly(false);
  const Span<double> points = Points();
  Matrix<double> answers;
  ledger->Evaluate(points, &answers);
  work_->rules.forgets = landscape_.NumConstraints() > 0;
  Numbers keys(points.rows);
  for (int32 first = 0; const int32 run : active_) {
    for (int32 r = first; r < first + plan_.population; ++r) keys[r] = answers.RowData(r)[0];
    if (work_->rules.forgets)
      penalties_.Rank(run, answers.RowRange(first, plan_.population), &keys[first]);
    first += plan_.population;
  }
  CopyBytes(RowPart(values_, 0, points.rows), HostRow(keys.data(), points.rows));
  Launch(values_.span.data, 0, -HUGE_VAL);
  ReadStandings();
}

void CmaWave::Advance(Ledger* ledger) {
  if (active_.empty()) {
    std::vector<Numbers> bests(rows_.span.rows);
    for (int32 run = 0; run < rows_.span.rows; ++run) bests[run] = BestOf(run);
    last_points_ = ledger->Evaluate(std::move(bests));
    return;
  }
  const int64 generations = FlightLength(*ledger);
  generations > 0 ? Fly(generations, ledger) : AskAndTell(ledger);
  ListActiveRuns();
}

bool CmaWave::IsOver() const {
  return active_.empty() && (landscape_.NumConstraints() == 0 || !last_points_.empty());
}

std::vector<Ending> CmaWave::Endings() const {
  std::vector<Ending> endings;
  if (landscape_.NumConstraints() > 0 && last_points_.empty()) return endings;
  const CmaLayout& at = work_->layout;
  if (std::ssize(active_) == rows_.span.rows) return endings;
  const Matrix<double> bests(Columns(at.best, at.dim));
  for (int32 run = 0; run < bests.NumRows(); ++run) {
    const CmaStanding& standing = standings_[run];
    if (standing.status == CmaHeader::kRunning) continue;
    const double* best = bests.RowData(run);
    const Point by_key{Numbers(best, best + at.dim), standing.best_key,
                       standing.best_key < HUGE_VAL ? 0 : HUGE_VAL};
    endings.push_back({last_points_.empty() ? by_key : last_points_[run],
                       standing.status == CmaHeader::kConverged});
  }
  return endings;
}

void CmaWave::Transfer(SearchArchive* archive) {
  archive->Count("<Population>", &plan_.population, kMostPopulation);
  archive->Field("<Key>", &plan_.key);
  archive->Field("<Record>", &plan_.record);
  archive->Field("<MostGenerations>", &plan_.most_generations);
  penalties_.Transfer(archive);
  Matrix<double> vectors, matrices;
  if (work_) {
    const CmaLayout& at = work_->layout;
    vectors = Matrix<double>(Columns(0, at.steps));
    matrices = Matrix<double>(Columns(at.matrices, 2 * at.matrix_size));
  }
  archive->Object("<Vectors>", &vectors);
  archive->Object("<Matrices>", &matrices);
  if (!archive->IsReading()) return;
  const int32 runs = vectors.NumRows(), dim = landscape_.Variables().Dim();
  archive->Require(
      plan_.population >= kLeastPopulation && runs > 0 && CanHold(runs, plan_.population, dim),
      "<Population>");
  const CmaLayout at(dim, plan_.population);
  archive->Require(vectors.NumCols() == at.steps && matrices.NumRows() == runs &&
                       matrices.NumCols() == 2 * at.matrix_size,
                   "<Matrices>");
  Place(vectors);
  Columns(at.matrices, matrices.NumCols()).CopyFromMat(matrices);
  ReadStandings();
  const double last = std::ranges::max(standings_, {}, &CmaStanding::generation).generation;
  for (const CmaStanding& run : standings_) {
    archive->Require(run.generation >= 0 && last < 1e15 &&
                         (run.generation == last || run.status != CmaStanding::kRunning),
                     "<Vectors>");
  }
  ListActiveRuns();
}

}  // namespace kaldi::internal::swarm
