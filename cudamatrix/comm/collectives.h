// What the ranks tell each other from the host's memory. With one rank these cost nothing.
#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cudamatrix/comm/communicator.h"

namespace kaldi::internal::comm {

/// Whether it holds on any rank.
bool Any(const Communicator& ranks, bool holds);
/// What rank 0 gives.
int64 OfFirstRank(const Communicator& ranks, int64 own);
std::string OfFirstRank(const Communicator& ranks, const std::string& own);
/// In place.
void Sum(const Communicator& ranks, std::span<int64> words);

/// Each rank's, in order.
std::vector<std::string> TextsOfAll(const Communicator& ranks, const std::string& own);
/// Throws on each rank that has something else than rank 0. `own` completes "it has".
void CheckAgree(const Communicator& ranks, const std::string& own);

/// The ranks' values, one rank after another.
template <class T>
std::vector<T> Joined(const Communicator& ranks, std::vector<T> own) {
  static_assert(std::is_trivially_copyable_v<T>);
  if (ranks.Size() == 1) return own;
  const std::string_view bytes(reinterpret_cast<const char*>(own.data()), own.size() * sizeof(T));
  std::vector<T> all;
  for (const std::string& part : TextsOfAll(ranks, std::string(bytes))) {
    all.resize(all.size() + part.size() / sizeof(T));
    std::ranges::copy(part, reinterpret_cast<char*>(all.data() + all.size()) - part.size());
  }
  return all;
}

/// RunOnAllRanks, for work that has a result.
template <class Work>
auto Together(const Communicator& ranks, const Work& work) {
  std::optional<decltype(work())> result;
  RunOnAllRanks(ranks, [&] { result.emplace(work()); });
  return std::move(result).value();  // NOLINT(bugprone-unchecked-optional-access)
}

}  // namespace kaldi::internal::comm
