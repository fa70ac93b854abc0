#include "cudamatrix/dot/over-ranks.h"

#include "cudamatrix/comm/collectives.h"

namespace kaldi {

ExactAccumulator AccumulateOverRanks(const Communicator& ranks,
                                     const std::function<ExactAccumulator()>& local) {
  ExactAccumulator::Words words = internal::comm::Together(ranks, local).AsWords();
  internal::comm::Sum(ranks, words);
  return ExactAccumulator(words);
}

}  // namespace kaldi
