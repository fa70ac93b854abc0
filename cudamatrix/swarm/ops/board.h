// The memory through which the blocks of a flight tell each other, and the host, what they found.
#pragma once

#include "base/kaldi-types.h"
#include "base/portable-math.h"

namespace kaldi::internal::swarm {

/// In a block of a flight that stays in registers.
constexpr int kResidentThreads = 512;

/// A particle's best value, and which of two matrices holds its best and its position: 0 is the
/// positions' and 1 the bests'. A new position goes where the best is not, so a gain copies
/// nothing, and no row is written while a neighbour reads it.
template <class Real>
struct alignas(2 * sizeof(Real)) Standing {
  Real value;
  uint16 best_in, position_in;
};

/// A lower value has a higher key, and infinity has 0, so zeroed memory and atomicMax keep a
/// minimum.
CUMATRIX_HOST_DEVICE uint64 KeyOf(double value) {
  constexpr uint64 kSign = uint64{1} << 63, kOfZero = uint64{0x7ff} << 52;
  const auto bits = portable::BitCast<uint64>(value);
  return bits > kSign ? bits : kOfZero - (bits & ~kSign);
}

CUMATRIX_HOST_DEVICE double ValueOfKey(uint64 key) {
  const uint64 of_zero = KeyOf(0);
  return portable::BitCast<double>(key > of_zero ? key : of_zero - key);
}

template <class Real>
struct Board {
  using Word = unsigned long long;  // What CUDA's atomics take.

  Standing<Real>* standings;  ///< For each row, after even iterations and then after odd ones.
  Word* records;              ///< For each swarm, the key of its best value.
  Word* champions;            ///< For each swarm, a stamp and the inverted row that has that value.
  Word* arrivals;             ///< For each iteration, the swarms that reached the target in it.
  uint32* barrier;            ///< What the blocks of a grid wait on.
  Word* flown;                ///< The iterations, at the end.
  Word* log;                  ///< The keys of a FlightLog.
};

}  // namespace kaldi::internal::swarm
