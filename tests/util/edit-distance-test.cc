#include "util/edit-distance.h"

#include <random>
#include <span>

#include "tests/support/support.h"

namespace kaldi::test {
namespace {

using Counts = std::array<int32, 3>;  // Insertions, deletions and substitutions.

/// The counts of every way to turn `from` into `to`.
void FindAllWays(std::span<const int32> from, std::span<const int32> to, Counts done,
                 std::set<Counts>* ways) {
  const auto [inserted, deleted, replaced] = done;
  if (from.empty() && to.empty()) ways->insert(done);
  if (!to.empty()) FindAllWays(from, to.subspan(1), {inserted + 1, deleted, replaced}, ways);
  if (!from.empty()) FindAllWays(from.subspan(1), to, {inserted, deleted + 1, replaced}, ways);
  if (from.empty() || to.empty()) return;
  FindAllWays(from.subspan(1), to.subspan(1),
              {inserted, deleted, replaced + (from[0] == to[0] ? 0 : 1)}, ways);
}

int32 Total(const Counts& counts) { return counts[0] + counts[1] + counts[2]; }

TEST(EditDistances, AreTheLeastOfAllWays) {
  std::mt19937 engine(1);
  for (int32 trial = 0; trial < 200; ++trial) {
    std::vector<int32> a(engine() % 6), b(engine() % 6);
    for (auto* words : {&a, &b}) {
      for (int32& word : *words) word = static_cast<int32>(1 + engine() % 3);
    }
    std::set<Counts> ways;
    FindAllWays(a, b, {}, &ways);
    const int32 least = Total(std::ranges::min(ways, {}, Total));
    Counts counts{};
    EXPECT_EQ(LevenshteinEditDistance(a, b), least);
    EXPECT_EQ(LevenshteinEditDistance(a, b, &counts[0], &counts[1], &counts[2]), least);
    EXPECT_TRUE(ways.contains(counts) && Total(counts) == least);

    std::vector<std::pair<int32, int32>> alignment{{9, 9}};
    EXPECT_EQ(LevenshteinAlignment(a, b, 0, &alignment), least);
    std::vector<int32> left, right;
    int32 edits = 0;
    for (const auto& [from, to] : alignment) {
      if (from != 0) left.push_back(from);
      if (to != 0) right.push_back(to);
      edits += from != to || from == 0 ? 1 : 0;
    }
    EXPECT_EQ(std::tie(left, right, edits), std::tie(a, b, least));
  }
}

TEST(EditDistances, AlignWordsButNotTheGap) {
  const std::vector<std::string> said{"a", "cat", "sat"}, heard{"cat", "sit"};
  std::vector<std::pair<std::string, std::string>> alignment;
  EXPECT_EQ(LevenshteinAlignment(said, heard, std::string("*"), &alignment), 2);
  EXPECT_EQ(alignment, (decltype(alignment){{"a", "*"}, {"cat", "cat"}, {"sat", "sit"}}));
  EXPECT_TRUE(FailsWith([&] { LevenshteinAlignment(said, heard, heard[1], &alignment); }, {"gap"}));
}

}  // namespace
}  // namespace kaldi::test
