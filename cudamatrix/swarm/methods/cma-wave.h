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
  static constexpr int64 kMostCoordinates = int64{1} << 29;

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
  void Transfer(SearchArchive* archive) override;

 private:
  /// Puts the runs' saved columns on the device that suits them.
  void Load(const Matrix<double>& saved);
  Matrix<double> Columns(int64 count) const;
  void ListActiveRuns();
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
  std::vector<int32> active_;
  Storage<double> constants_, rows_, points_, values_, log_;
  Storage<int32> active_on_device_;
  /// A run's keys have penalties in them, so with constraints its last point is evaluated again.
  std::vector<Point> last_points_;
};

}  // namespace kaldi::internal::swarm
