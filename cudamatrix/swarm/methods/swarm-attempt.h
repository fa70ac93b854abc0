// A small swarm, which flies until it stalls.
#pragma once

#include "cudamatrix/swarm/methods/attempt.h"
#include "cudamatrix/swarm/swarm.h"

namespace kaldi::internal::swarm {

/// Sets the bounds of the integers so that each gets an equal share, once a position is rounded.
template <class Real>
void WidenForIntegers(const Space& space, VectorBase<Real>* lower, VectorBase<Real>* upper) {
  for (int32 i = 0; i < space.Dim(); ++i) {
    if (!space.IsInteger(i)) continue;
    (*lower)(i) = static_cast<Real>(space.lower[i] - 0.5);
    (*upper)(i) = static_cast<Real>(space.upper[i] + 0.5);
  }
}

class SwarmAttempt : public Attempt {
 public:
  SwarmAttempt(const Space& space, uint64 seed);

  void Advance(Ledger* ledger) override;
  bool IsOver() const override { return swarm_.Stop() != SwarmStop::kNotYet; }
  std::vector<Ending> Endings() const override;
  void Transfer(SearchArchive* archive) override;

 private:
  const Space& space_;
  Swarm<double> swarm_;
  Point best_;
};

}  // namespace kaldi::internal::swarm
