#include "cudamatrix/comm/collectives.h"

#include "cudamatrix/comm/group.h"

namespace kaldi::internal::comm {

bool Any(const Communicator& ranks, bool holds) {
  return ranks.Size() == 1 ? holds : GroupOf(ranks)->Meet({Agenda::kVote, 0, holds ? 1 : 0}) > 0;
}

int64 OfFirstRank(const Communicator& ranks, int64 own) {
  if (ranks.Size() == 1) return own;
  return GroupOf(ranks)->Meet({Agenda::kVote, 1, ranks.Rank() == 0 ? own : 0});
}

std::string OfFirstRank(const Communicator& ranks, const std::string& own) {
  return TextsOfAll(ranks, ranks.Rank() == 0 ? own : "")[0];
}

void Sum(const Communicator& ranks, std::span<int64> words) {
  if (ranks.Size() == 1) return;
  GroupOf(ranks)->Meet({Agenda::kSum, words.size()});
  GroupOf(ranks)->Sum(words);
}

std::vector<std::string> TextsOfAll(const Communicator& ranks, const std::string& own) {
  if (ranks.Size() == 1) return {own};
  return GroupOf(ranks)->MeetForTexts(own);
}

void CheckAgree(const Communicator& ranks, const std::string& own) {
  const std::string first = OfFirstRank(ranks, own);
  RunOnAllRanks(ranks, [&] {
    if (own != first) CUMATRIX_THROW << "it has " << own << ", but rank 0 has " << first;
  });
}

}  // namespace kaldi::internal::comm
