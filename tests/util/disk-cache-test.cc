#include "util/disk-cache.h"

#include <thread>

#include "tests/support/support.h"

namespace kaldi::test {
namespace {

namespace fs = std::filesystem;
using internal::DiskCache;

class DiskCaches : public testing::Test {
 protected:
  std::vector<fs::path> Files() const { return {fs::directory_iterator(path_), {}}; }

  const TempFolder folder_;
  const fs::path path_ = folder_ / "new/kernels";
  const DiskCache cache_{path_, 3500};
  const std::string value_ = std::string(999, 'v') + '\0';
};

TEST_F(DiskCaches, KeepEntriesForTheirOwnerAlone) {
  EXPECT_EQ(cache_.Find("key"), std::nullopt);
  cache_.Keep("key", value_);
  EXPECT_EQ(DiskCache(path_, 3500).Find("key"), value_);
  EXPECT_EQ(cache_.Find("ke"), std::nullopt);
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms::owner_all);

  fs::permissions(path_, fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(cache_.Find("key"), std::nullopt);
  cache_.Keep("other", value_);
  EXPECT_EQ(Files().size(), 1U);
}

TEST_F(DiskCaches, IgnoreAndReplaceDamagedEntries) {
  cache_.Keep("key", value_);
  const fs::path file = Files()[0];
  const std::string whole = ReadFile(file);
  for (size_t place = 0; place < whole.size(); place += 1 + place / 20) {
    std::string changed = whole;
    changed[place] ^= 4;
    for (const std::string& damaged : {changed, whole.substr(0, place)}) {
      WriteFile(file, damaged);
      ASSERT_EQ(cache_.Find("key"), std::nullopt) << place;
    }
  }
  cache_.Keep("key", value_);
  EXPECT_EQ(cache_.Find("key"), value_);
}

TEST_F(DiskCaches, DropWhatWasUsedLongestAgo) {
  for (const char* key : {"a", "b", "c"}) cache_.Keep(key, value_);
  WriteFile(path_ / "notes", std::string(9000, 'n'));
  for (const fs::path& file : Files())
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  EXPECT_TRUE(cache_.Find("a") && cache_.Find("c"));
  cache_.Keep("d", value_);
  EXPECT_TRUE(cache_.Find("a") && cache_.Find("c") && cache_.Find("d"));
  EXPECT_EQ(cache_.Find("b"), std::nullopt);
  EXPECT_TRUE(fs::exists(path_ / "notes"));
}

TEST_F(DiskCaches, DoWithoutAFolderThatCannotBeMade) {
  WriteFile(folder_ / "file", "");
  for (const fs::path& path : {fs::path(folder_ / "file/kernels"), fs::path()}) {
    const DiskCache cache(path, 3500);
    cache.Keep("key", value_);
    EXPECT_EQ(cache.Find("key"), std::nullopt);
  }
}

TEST_F(DiskCaches, NeverShowPartOfAnEntry) {
  const DiskCache cache(path_, 1 << 20);
  cache.Keep("key", value_);
  const auto work = [&] {
    for (int i = 0; i < 200; ++i) {
      cache.Keep("key", value_);
      ASSERT_EQ(cache.Find("key"), value_);
    }
  };
  const std::jthread first(work), second(work), third(work);
}

}  // namespace
}  // namespace kaldi::test
