#include <random>

#include "tests/support/support.h"
#include "util/const-integer-set.h"
#include "util/hash-list.h"
#include "util/stl-utils.h"

namespace kaldi::test {
namespace {

using Integers = std::vector<int32>;

TEST(StlUtils, CopiesReplaceTheirTargets) {
  const std::map<int32, int32> map{{3, 7}, {1, 9}, {2, 7}};
  Integers keys{0}, values{0}, members{0};
  std::set<int32> key_set{0}, value_set{0}, set{0};
  std::vector<std::pair<int32, int32>> pairs(9);
  CopyMapKeysToVector(map, &keys);
  CopyMapValuesToVector(map, &values);
  CopyMapKeysToSet(map, &key_set);
  CopyMapValuesToSet(map, &value_set);
  CopyMapToVector(map, &pairs);
  CopyVectorToSet(values, &set);
  EXPECT_EQ(keys, (Integers{1, 2, 3}));
  EXPECT_EQ(values, (Integers{9, 7, 7}));
  EXPECT_EQ(key_set, (std::set{1, 2, 3}));
  EXPECT_EQ(value_set, (std::set{7, 9}));
  EXPECT_EQ(set, value_set);
  EXPECT_EQ(pairs, (decltype(pairs){{1, 9}, {2, 7}, {3, 7}}));
  CopySetToVector(set, &members);
  EXPECT_EQ(members, (Integers{7, 9}));
  CopySetToVector(unordered_set<int32>{4}, &members);
  EXPECT_EQ(members, Integers{4});
  CopyVectorToVector(std::vector{1.9, -2.9}, &members);
  EXPECT_EQ(members, (Integers{1, -2}));
}

TEST(StlUtils, DeletesPointersAndLeavesNulls) {
  const auto shared = std::make_shared<int32>();
  std::vector pointers{new std::shared_ptr(shared), new std::shared_ptr(shared)};
  EXPECT_FALSE(ContainsNullPointers(pointers));
  DeletePointers(&pointers);
  EXPECT_EQ(shared.use_count(), 1);
  EXPECT_EQ(pointers, decltype(pointers)(2));
  EXPECT_TRUE(ContainsNullPointers(pointers));
}

TEST(StlUtils, MergesPairsAsAMapWould) {
  std::mt19937 engine(1);
  for (int32 size = 0; size < 40; ++size) {
    std::vector<std::pair<int32, int32>> pairs(size);
    std::map<int32, int32> sums;
    for (auto& [index, value] : pairs) {
      index = static_cast<int32>(engine() % 8) - 2;
      value = static_cast<int32>(engine() % 5) - 2;
      sums[index] += value;
    }
    std::erase_if(sums, [](const auto& sum) { return sum.second == 0; });
    MergePairVectorSumming(&pairs);
    EXPECT_EQ(pairs, decltype(pairs)(sums.begin(), sums.end()));
  }
}

TEST(StlUtils, HashesWrapAround) {
  EXPECT_EQ(VectorHasher<int32>()({2, -1, 5}), 2U * 7853 * 7853 - 7853 + 5);
  EXPECT_EQ(StringHasher()("ab"), 97U * 7853 + 98);
  // 7853 * 2^30 is 2^30, modulo 2^32.
  EXPECT_EQ(PairHasher<int32>()({1, 1 << 30}), (1U << 30) + 1);
  EXPECT_EQ(PairHasher<int32>()({1 << 30, 1 << 30}), static_cast<size_t>(INT32_MIN));
}

template <class Int>
void ExpectSameAsStdSet(const std::vector<Int>& members) {
  const std::set<Int> expected(members.begin(), members.end());
  ConstIntegerSet<Int> set(std::set<Int>{1, 2, 4});
  std::stringstream file;
  ConstIntegerSet<Int>(members).Write(file, members.size() % 2 == 0);
  set.Read(file, members.size() % 2 == 0);
  EXPECT_TRUE(std::ranges::equal(set, expected));
  std::vector<Int> asked{std::numeric_limits<Int>::min(), std::numeric_limits<Int>::max(), 0, 1};
  for (const Int member : members) {
    for (const uint64 step : {-1, 0, 1}) asked.push_back(static_cast<Int>(member + step));
  }
  for (const Int value : asked) EXPECT_EQ(set.count(value), expected.contains(value)) << +value;
}

TEST(ConstIntegerSets, AgreeWithStdSetAtAnyDensity) {
  std::mt19937 engine(2);
  for (const int32 spread : {1, 10, 100, 100000}) {
    for (int32 size = 0; size < 20; ++size) {
      Integers members(size);
      for (int32& member : members) member = static_cast<int32>(engine() % spread) - spread / 2;
      ExpectSameAsStdSet(members);
    }
  }
}

TEST(ConstIntegerSets, HoldTheEndsOfTheirType) {
  ExpectSameAsStdSet<int8>({-128, 127, 0, 5, 9});
  ExpectSameAsStdSet<int32>({INT32_MIN, INT32_MAX});
  ExpectSameAsStdSet<int64>({INT64_MIN, INT64_MAX});
  ExpectSameAsStdSet<int64>({INT64_MAX - 2, INT64_MAX});
  ExpectSameAsStdSet<uint64>({0, UINT64_MAX});
}

using Tokens = HashList<int32, int32>;
using Entries = std::vector<std::pair<int32, int32>>;

Entries TakeList(Tokens::Elem* list, Tokens* tokens) {
  Entries entries;
  while (list != nullptr) {
    entries.emplace_back(list->key, list->val);
    tokens->Delete(std::exchange(list, list->tail));
  }
  return entries;
}

TEST(HashLists, KeepTheLastFrameWhileTheNextIsInsertedInBucketOrder) {
  std::mt19937 engine(3);
  Tokens tokens;
  Entries last_frame;
  for (const int32 buckets : {1, 5000, 7, 300, 300}) {
    Tokens::Elem* const list = tokens.Clear();
    EXPECT_EQ(tokens.GetList(), nullptr);
    tokens.SetSize(buckets);
    std::map<int32, int32> values, first_use;
    Entries frame;
    for (int32 turn = 0; turn < 1500; ++turn) {
      const auto key = static_cast<int32>(engine() % 3000);
      ASSERT_EQ(tokens.Find(key) != nullptr, values.contains(key));
      if (values.emplace(key, turn).second) frame.emplace_back(key, turn);
      first_use.emplace(key % buckets, turn);
      ASSERT_EQ(tokens.Insert(key, turn)->val, values[key]);
    }
    std::ranges::sort(frame, {}, [&](const auto& entry) {
      return std::pair(first_use[entry.first % buckets], entry.second);
    });
    EXPECT_EQ(tokens.GetList()->key, frame[0].first);
    EXPECT_EQ(TakeList(list, &tokens), std::exchange(last_frame, frame));
  }
  EXPECT_EQ(TakeList(tokens.Clear(), &tokens), last_frame);
}

TEST(HashLists, KeepRepeatedKeysTogetherAndRefuseMisuse) {
  Tokens tokens;
  EXPECT_TRUE(FailsWith([&] { tokens.Insert(1, 1); }, {"SetSize"}));
  tokens.SetSize(2);
  for (const int32 key : {1, 2, 3}) tokens.Insert(key, 0);
  for (const int32 key : {1, 2, 3}) tokens.InsertMore(key, 1);
  EXPECT_EQ(tokens.Find(3)->val, 0);
  EXPECT_TRUE(FailsWith([&] { tokens.InsertMore(5, 1); }, {"a key that is in the list"}));
  EXPECT_TRUE(FailsWith([&] { tokens.SetSize(9); }, {"empty list"}));
  EXPECT_EQ(TakeList(tokens.Clear(), &tokens),
            (Entries{{1, 0}, {1, 1}, {3, 0}, {3, 1}, {2, 0}, {2, 1}}));
}

TEST(HashLists, WarnOfElementsThatWereNotDeleted) {
  testing::internal::CaptureStderr();
  {
    Tokens tokens;
    tokens.New();
    tokens.Delete(tokens.New());
    tokens.New();
  }
  EXPECT_TRUE(Mentions(testing::internal::GetCapturedStderr(), {"WARNING", " 2 elements"}));
}

}  // namespace
}  // namespace kaldi::test
