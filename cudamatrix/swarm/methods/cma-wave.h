// Runs of CMA-ES that start together, with populations of one size, and go on until the last ends.
#pragma once

#include "cudamatrix/swarm/methods/attempt.h"
#include "cudamatrix/swarm/methods/cma-penalties.h"
#include "cudamatrix/swarm/ops/cma-state.h"

namespace kaldi::internal::swarm {

struct CmaPlan {
  int32 population = 0;
  uint64 key = 0;
  /// A run that is far above this, for the little that its values still vary, gives up.
  double record = HUGE_VAL;
  double most_generations = HUGE_VAL;
};

class CmaWave : public Attempt {
 public:
  static constexpr int32 kLeastPopulation = 4, kMostPopulation = 8192;
  /// Whether a generation is within CmaLayout::kMostCoordinates.
  static bool CanHold(int64 runs, int32 population, int32 dim);

  /// The size that is usual for so many dimensions.
  static int32 UsualPopulation(int32 dim);

  /// A run starts at each of `means`, with that share of each range as its deviation.
  CmaWave(const Landscape& landscape, const CmaPlan& plan, const std::vector<Numbers>& means,
          double deviation);
  /// To be read into.
  explicit CmaWave(const Landscape& landscape) : landscape_(landscape), penalties_(landscape) {}

  void Advance(Ledger* ledger) override;
  bool IsOver() const override;
  std::vector<Ending> Endings() const override;
  bool IsWhole() const override { return !is_split_; }
  void MakeWhole() override;
  void Transfer(SearchArchive* archive) override;

 private:
  /// Makes room on the device that suits the runs. `vectors` are their columns before the steps.
  void Place(const Matrix<double>& vectors);
  CuSubMatrix<double> Columns(int32 first, int32 count) const;
  void ReadStandings();
  void ListActiveRuns();
  /// Whether each rank flies only its own stripe of the runs.
  bool SharesRuns() const;
  /// Puts all the active runs on the device's list, or only this rank's. It draws their points
  /// again, if that changes the list.
  void LaunchOnly(bool own_runs);
  /// Gives every rank the first columns of all runs.
  void Gather(int32 columns) const;
  /// The generations that may be queued with no wait. 0 if each needs the host.
  int64 FlightLength(const Ledger& ledger) const;
  void Fly(int64 generations, Ledger* ledger);
  void AskAndTell(Ledger* ledger);
  /// Null `values` only draws.
  void Launch(const double* values, int64 turn, double target) const;
  Span<double> Points() const;
  Numbers BestOf(int32 run) const;

  const Landscape& landscape_;
  CmaPlan plan_;
  CmaPenalties penalties_;
  std::optional<CmaWork> work_;
  std::vector<int32> active_, launched_;
  bool is_split_ = false;  ///< Whether other ranks' runs are out of date, but for their bests.
  std::vector<CmaStanding> standings_;  ///< Of every run.
  Storage<double> constants_, rows_, points_, values_;
  Storage<uint64> log_;
  Storage<int32> active_on_device_;
  /// A run's keys have penalties in them, so with constraints its last point is evaluated again.
  std::vector<Point> last_points_;
};

}  // namespace kaldi::internal::swarm
