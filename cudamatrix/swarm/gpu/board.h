#pragma once

#include "cudamatrix/swarm/gpu/steps.h"
#include "cudamatrix/swarm/ops/board.h"
#include "matrix/device.h"

namespace kaldi::internal::swarm {

/// Owns a Board, which starts zeroed.
template <class Real>
class BoardMemory {
 public:
  explicit BoardMemory(const Flight<Real>& flight);

  const Board<Real>& View() const { return board_; }
  /// Waits for the flight.
  FlightLog<Real> Collect() const;

 private:
  int32 swarms_, iterations_;
  Buffer standings_, words_;
  Board<Real> board_;
};

}  // namespace kaldi::internal::swarm
