// Chooses one attempt after another. Each kind has a share of the evaluations, which grows while
// that kind finds the best points. No choice depends on a limit.
#pragma once

#include <array>
#include <memory>

#include "cudamatrix/swarm/methods/cma-wave.h"
#include "cudamatrix/swarm/methods/consensus.h"

namespace kaldi::internal::swarm {

struct PortfolioOptions {
  bool is_cma_alone = false;
  int32 runs = 1, population = 0;
  uint64 seed = 0;
};

class Portfolio {
 public:
  Portfolio(Ledger* ledger, const PortfolioOptions& options);

  /// Makes an iteration or more, and commits them to the ledger.
  void Advance();
  /// For an objective that has changed. It starts again, from the best point with its new value.
  void StartOver(const Point& best);
  /// It has no agreeing starts unless one ended at the ledger's best point.
  Consensus Verdict() const;
  // As an Attempt's.
  bool IsWhole() const { return !attempt_ || attempt_->IsWhole(); }
  void MakeWhole() {
    if (attempt_) attempt_->MakeWhole();
  }
  void Transfer(SearchArchive* archive);

 private:
  /// Checkpoints have these numbers.
  enum Kind { kDescent, kAxes, kSmallCma, kLargeCma, kHop, kFlight, kKinds };

  struct Account {
    int64 attempts = 0;
    double spent = 0, credit = 0;
  };

  struct State {
    int64 attempts = 0;
    std::array<Account, kKinds> accounts{};
    Consensus consensus;
    // Of the attempt under way.
    Kind kind = kDescent;
    int64 first_evaluation = 0;
    Point best_before;
    bool is_polishing = false;   ///< Whether a polish has taken over from its best run,
    bool had_converged = false;  ///< and whether that had converged.
  };

  void Survey();
  double ShareOf(Kind kind) const;
  Kind NextKind() const;
  void Begin(Kind kind);
  std::unique_ptr<Attempt> NewAttempt(Kind kind, RandStream* random) const;
  std::unique_ptr<Attempt> NewWave(Kind kind, RandStream* random) const;
  /// Of the kind that is under way, to be read into.
  std::unique_ptr<Attempt> BlankAttempt() const;
  void End();
  bool IsWorthPolishing(const Ending& ending) const;
  void Count(const Ending& ending, Consensus* consensus) const;

  Ledger& ledger_;
  const Landscape& landscape_;
  const Space& space_;
  PortfolioOptions options_;
  std::vector<Numbers> starts_;
  State state_;
  std::unique_ptr<Attempt> attempt_;
};

}  // namespace kaldi::internal::swarm
