#include "cudamatrix/swarm/methods/cma-wave.h"

#include <cstring>

#include "cudamatrix/on-device.h"
#include "cudamatrix/swarm/gpu/cma.h"
#include "cudamatrix/swarm/methods/cma-cpu.h"
#include "cudamatrix/swarm/methods/cma-rates.h"

namespace kaldi::internal::swarm {
namespace {

/// A smaller generation is over on the host before a GPU has started it.
constexpr int64 kLeastCoordinatesForGpu = 2048;
constexpr int32 kMostFlightLength = 64;
/// The terms and multiply-adds of a flight, so that it lasts for milliseconds.
constexpr double kWorkOfCpuFlight = 1e7, kWorkOfGpuFlight = 4e9;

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

CmaHeader HeaderIn(const SubVector<double>& row) {
  CmaHeader header;
  std::memcpy(&header, row.Data(), sizeof header);
  return header;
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
  rules.window =
      static_cast<int32>(KNOB(W0, 5) + KNOB(W1, 15) * std::min(n, 100.0) / layout.population);
  rules.most_idle_windows = static_cast<int32>(
      2 + (KNOB(I0, 30) + KNOB(I1, 30) * n * std::sqrt(n) / layout.population) / rules.window);
  rules.value_tolerance = std::max(1e-13, 2 * epsilon);
  rules.resolution = 2 * epsilon;
  rules.record = plan.record;
  rules.most_generations = plan.most_generations;
  rules.hopeless_ratio = KNOB(HOPE, 30);
  return rules;
}

}  // namespace

int32 CmaWave::UsualPopulation(int32 dim) {
  return 4 + static_cast<int32>(3 * portable::Log<double>(dim));
}

CmaWave::CmaWave(const Landscape& landscape, const CmaPlan& plan, const std::vector<Numbers>& means,
                 double deviation)
    : landscape_(landscape), plan_(plan), penalties_(landscape) {
  const Space& space = landscape.Variables();
  const CmaLayout at(space.Dim(), plan.population);
  Matrix<double> saved(static_cast<int32>(means.size()), static_cast<int32>(at.saved_size));
  CmaHeader header{};
  header.step_size = deviation;
  header.best_key = header.window_low = header.lowest_mark = HUGE_VAL;
  header.window_high = -HUGE_VAL;
  for (int32 run = 0; run < saved.NumRows(); ++run) {
    double* row = saved.RowData(run);
    std::memcpy(row, &header, sizeof header);
    for (int32 i = 0; i < at.dim; ++i) {
      const FoldedRange folded{{space.lower[i], space.upper[i]}, space.IsInteger(i)};
      const int64 diagonal = at.is_diagonal ? i : int64{i} * at.width + i;
      row[at.best + i] = means[run][i];
      row[at.mean + i] = Unfolded(folded, means[run][i]);
      row[at.scale + i] = folded.Width();
      row[at.covariance + diagonal] = row[at.factor + diagonal] = 1;
    }
  }
  Load(saved);
}

void CmaWave::Load(const Matrix<double>& saved) {
  const Space& space = landscape_.Variables();
  const CmaLayout at(space.Dim(), plan_.population);
  const int32 runs = saved.NumRows(), points = runs * at.population;
  const Device& device =
      int64{points} * at.dim >= kLeastCoordinatesForGpu ? landscape_.SelectedDevice() : CpuDevice();
  Numbers constants;
  const CmaRates rates = RatesFor(at, &constants);
  for (const Numbers* list : {&space.lower, &space.upper, &space.is_integer})
    constants.insert(constants.end(), list->begin(), list->end());
  constants_ = {"Minimize", device, 1, static_cast<int32>(constants.size())};
  CopyBytes(constants_.span, HostRow(constants.data(), constants_.span.cols));
  rows_ = {"Minimize", device, runs, static_cast<int32>(at.size)};
  device.SetZero(rows_.span.data, rows_.span.Size() * sizeof(double));
  CuSubMatrix<double>(rows_.span).ColRange(0, saved.NumCols()).CopyFromMat(saved);
  points_ = {"Minimize", device, points, at.dim};
  values_ = {"Minimize", device, 1, points};
  log_ = {"Minimize", device, 1, 1 + kMostFlightLength * runs};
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
  work_->reached = log_.span.data;
  device.SetZero(work_->reached, sizeof(double));
  ListActiveRuns();
}

Matrix<double> CmaWave::Columns(int64 count) const {
  return Matrix<double>(CuSubMatrix<double>(rows_.span).ColRange(0, static_cast<int32>(count)));
}

void CmaWave::ListActiveRuns() {
  static_assert(offsetof(CmaHeader, status) == 0);
  const Matrix<double> statuses = Columns(1);
  std::vector<int32> active;
  for (int32 run = 0; run < statuses.NumRows(); ++run) {
    if (statuses.RowData(run)[0] == CmaHeader::kRunning) active.push_back(run);
  }
  if (active == active_) return;
  active_ = std::move(active);
  work_->num_active = static_cast<int32>(active_.size());
  if (active_.empty()) return;
  CopyBytes(RowPart(active_on_device_, 0, work_->num_active),
            HostRow(active_.data(), work_->num_active));
  Launch(nullptr, 0, 0);
}

void CmaWave::Launch(const double* values, int64 turn, double target) const {
  CmaWork work = *work_;
  work.values = values;
  work.lowest = log_.span.data + 1 + turn * work.num_active;
  work.target = target;
  work.turn = static_cast<double>(turn + 1);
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
  CopyBytes(HostRow(best.data(), at.dim), RowPart(rows_, run * at.size + at.best, at.dim));
  return best;
}

int64 CmaWave::FlightLength(const Ledger& ledger) const {
  if (!landscape_.IsPure()) return 0;
  const CmaLayout& at = work_->layout;
  const int64 each = landscape_.Weight() + (at.is_diagonal ? 16 : at.width) * int64{at.width};
  const int64 points = Points().rows;
  const double work = IsOnGpu(rows_.span.device) ? kWorkOfGpuFlight : kWorkOfCpuFlight;
  const double wanted =
      std::clamp<double>(work / static_cast<double>(each * points), 1, kMostFlightLength);
  return std::min(static_cast<int64>(wanted), ledger.Horizon(points));
}

void CmaWave::Fly(int64 generations, Ledger* ledger) {
  const Span<double> points = Points();
  const Device& device = *points.device;
  const int32 runs = work_->num_active;
  const auto is_running = [](double lowest) { return !std::isnan(lowest); };
  int64 flown = 0;
  while (flown < generations) {
    landscape_.Value(points, RowPart(values_, 0, points.rows));
    Launch(values_.span.data, flown, ledger->Target());
    const double* lowest = log_.span.data + 1 + flown++ * runs;
    if (!device.IsGpu() && std::none_of(lowest, lowest + runs, is_running)) break;
  }
  Numbers log(flown * runs);
  CopyBytes(HostRow(log.data(), flown * runs), RowPart(log_, 1, flown * runs));
  device.SetZero(work_->reached, sizeof(double));
  int32 winner = -1;
  for (int64 turn = 0; turn < flown; ++turn) {
    const double* lowest = &log[turn * runs];
    int64 count = 0;
    int32 leader = -1;
    for (int32 place = 0; place < runs; ++place) {
      if (!is_running(lowest[place])) continue;
      if (count++ == 0 || lowest[place] < lowest[leader]) leader = place;
    }
    if (count == 0) break;
    if (turn > 0) ledger->EndIteration();
    if (ledger->Enter(count * plan_.population, lowest[leader])) winner = leader;
  }
  if (winner >= 0) ledger->PlaceBest(BestOf(active_[winner]));
}

void CmaWave::AskAndTell(Ledger* ledger) {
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
  const Matrix<double> rows = Columns(at.best + at.dim);
  for (int32 run = 0; run < rows.NumRows(); ++run) {
    const CmaHeader header = HeaderIn(rows.Row(run));
    if (header.status == CmaHeader::kRunning) continue;
    const double* best = rows.RowData(run) + at.best;
    const Point by_key{Numbers(best, best + at.dim), header.best_key,
                       header.best_key < HUGE_VAL ? 0 : HUGE_VAL};
    endings.push_back({last_points_.empty() ? by_key : last_points_[run],
                       header.status == CmaHeader::kConverged});
  }
  return endings;
}

void CmaWave::Transfer(SearchArchive* archive) {
  archive->Count("<Population>", &plan_.population, kMostPopulation);
  archive->Field("<Key>", &plan_.key);
  archive->Field("<Record>", &plan_.record);
  archive->Field("<MostGenerations>", &plan_.most_generations);
  penalties_.Transfer(archive);
  Matrix<double> saved = work_ ? Columns(work_->layout.saved_size) : Matrix<double>();
  archive->Object("<Runs>", &saved);
  if (!archive->IsReading()) return;
  const CmaLayout at(landscape_.Variables().Dim(), plan_.population);
  archive->Require(plan_.population >= kLeastPopulation && saved.NumCols() == at.saved_size &&
                       int64{saved.NumRows()} * at.population * at.width <= kMostCoordinates,
                   "<Runs>");
  for (int32 run = 0; run < saved.NumRows(); ++run) {
    const double generation = HeaderIn(saved.Row(run)).generation;
    archive->Require(generation >= 0 && generation < 1e15, "<Runs>");
  }
  Load(saved);
}

}  // namespace kaldi::internal::swarm
