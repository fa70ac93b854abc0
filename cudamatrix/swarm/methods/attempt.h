// One use of a method, from its start until it has nothing more to gain.
#pragma once

#include "cudamatrix/swarm/methods/ledger.h"

namespace kaldi::internal::swarm {

struct Ending {
  Point point;
  bool has_converged = false;
};

class Attempt {
 public:
  virtual ~Attempt() = default;

  /// Makes an iteration or more, and ends each but the last in the ledger. If it throws, the
  /// attempt is as it was.
  virtual void Advance(Ledger* ledger) = 0;
  virtual bool IsOver() const = 0;
  /// One for each of its runs that has ended.
  virtual std::vector<Ending> Endings() const = 0;
  /// Whether this rank has all that Transfer needs. If not, every rank must call MakeWhole.
  virtual bool IsWhole() const { return true; }
  virtual void MakeWhole() {}
  virtual void Transfer(SearchArchive* archive) = 0;
};

}  // namespace kaldi::internal::swarm
