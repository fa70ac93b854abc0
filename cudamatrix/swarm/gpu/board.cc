#include "cudamatrix/swarm/gpu/board.h"

namespace kaldi::internal::swarm {

template <class Real>
BoardMemory<Real>::BoardMemory(const Flight<Real>& flight)
    : swarms_(flight.num_swarms), iterations_(flight.iterations) {
  const Span<Real>& positions = flight.move.positions;
  const int64 words = int64{swarms_} * (2 + iterations_) + iterations_ + 2;
  standings_ = Buffer("Swarm", *positions.device, {2, positions.rows}, sizeof(Standing<Real>));
  words_ = Buffer("Swarm", *positions.device, {1, words}, sizeof(uint64));
  positions.device->SetZero(words_.As<void>(), words * sizeof(uint64));
  board_.standings = standings_.As<Standing<Real>>();
  board_.records = words_.As<typename Board<Real>::Word>();
  board_.champions = board_.records + swarms_;
  board_.arrivals = board_.champions + swarms_;
  board_.barrier = reinterpret_cast<uint32*>(board_.arrivals + iterations_);
  board_.flown = board_.arrivals + iterations_ + 1;
  board_.log = board_.flown + 1;
}

template <class Real>
FlightLog<Real> BoardMemory<Real>::Collect() const {
  std::vector<uint64> words(1 + int64{swarms_} * iterations_);
  const size_t bytes = words.size() * sizeof(uint64);
  CopyBytes(CpuDevice(), *words_.Owner(), {words.data(), bytes, board_.flown, bytes, bytes, 1});
  FlightLog<Real> log(words[0] * swarms_);
  for (size_t i = 0; i < log.size(); ++i) log[i] = static_cast<Real>(ValueOfKey(words[1 + i]));
  return log;
}

template class BoardMemory<float>;
template class BoardMemory<double>;

}  // namespace kaldi::internal::swarm
