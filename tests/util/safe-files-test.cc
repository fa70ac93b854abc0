// What a program that never calls Close(), is killed, or has a rival, may rely on.
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "tests/support/support.h"
#include "util/common-utils.h"

namespace kaldi::test {
namespace {

pid_t StartChild(const std::function<void()>& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child != 0) return child;
  try {
    work();
  } catch (const KaldiFatalError&) {
    _exit(77);
  }
  _exit(0);
}

int StatusOf(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int StatusOfChild(const std::function<void()>& work) { return StatusOf(StartChild(work)); }

class SafeFiles : public testing::Test {
 protected:
  /// Each key has its own number, and they take the same room in any order.
  void WritePair(std::initializer_list<int32> keys) const {
    Int32Writer writer(pair);
    for (const int32 key : keys) writer.Write(std::to_string(key), key);
  }

  TempFolder folder;
  const std::string archive = folder / "o.ark", list = folder / "o.scp",
                    pair = "ark,scp:" + archive + ',' + list;
};

TEST_F(SafeFiles, ExitKeepsWhatIsOpenOnlyOnSuccess) {
  const auto exit_with = [&](int status, int32 value) {
    return StatusOfChild([&] {
      Int32Writer table(pair);
      Output plain(folder / "plain.gz", false);
      table.Write("k", value);
      plain.Stream() << value;
      std::exit(status);
    });
  };
  Output of_parent(folder / "parent", false);
  EXPECT_EQ(exit_with(0, 7), 0);
  EXPECT_EQ(exit_with(1, 8), 1);
  EXPECT_EQ(RandomAccessInt32Reader("scp:" + list).Value("k"), 7);
  EXPECT_EQ(Input(folder / "plain.gz").Stream().get(), '7');
  EXPECT_EQ(folder.Names(), (std::vector<std::string>{"o.ark", "o.scp", "plain.gz"}));
  EXPECT_EQ(StatusOfChild([] {
              Int32Writer table("ark:/dev/full");
              table.Write("k", 1);
              std::exit(0);
            }),
            255);
}

TEST_F(SafeFiles, AReaderThatStopsEarlyStillMeetsDamage) {
  std::string entries;
  for (int i = 0; i < 50000; ++i) entries += 'k' + std::to_string(i) + " 1\n";
  Output(folder / "a.gz", false).Stream() << entries;
  std::string packed = ReadFile(folder / "a.gz");
  packed[packed.size() - 6] ^= 1;
  WriteFile(folder / "a.gz", packed);
  WriteFile(folder / "a", entries);
  const std::pair<std::string, const char*> sources[] = {
      {folder / "a.gz", "damaged"}, {"cat " + folder / "a" + "; exit 3 |", "status 3"}};
  for (const auto& source : sources) {
    const std::string table = "ark:" + source.first, cause = source.second;
    EXPECT_TRUE(FailsWith([&] { RandomAccessInt32Reader(table).Close(); }, {cause}));
    EXPECT_TRUE(FailsWith([&] { RandomAccessInt32Reader(table).Value("k0"); }, {cause}));
    EXPECT_TRUE(FailsWith([&] { SequentialInt32Reader(table).Value(); }, {cause}));
    EXPECT_TRUE(FailsWith([&] { SequentialInt32Reader("bg," + table).Close(); }, {cause}));
    EXPECT_TRUE(FailsWith([&] { Input(source.first).Stream().get(); }, {cause}));
    EXPECT_EQ(StatusOfChild([&] {
                RandomAccessInt32Reader reader(table);
                Int32Writer writer(pair);
                writer.Write("k", reader.Value("k0"));
                std::exit(0);
              }),
              255);
    EXPECT_FALSE(std::filesystem::exists(archive));
  }
  WriteFile(list, "k " + folder / "a.gz:3");
  EXPECT_TRUE(FailsWith([&] { RandomAccessInt32Reader("scp:" + list).Value("k"); }, {"damaged"}));
}

TEST_F(SafeFiles, AListThatCanBeReadMatchesItsArchiveThroughRacesAndKills) {
  std::mt19937 random(1);
  int sound_reads = 0;
  for (int round = 0; round < 40; ++round) {
    WritePair({1, 2});
    const auto check = [&] {
      internal::UnlessRefused([&] {
        for (SequentialInt32Reader table("scp:" + list); !table.Done(); table.Next())
          EXPECT_EQ(std::to_string(table.Value()), table.Key());
        return ++sound_reads;
      });
    };
    check();
    const pid_t rivals[] = {StartChild([&] {
                              while (true) WritePair({1, 2});
                            }),
                            StartChild([&] {
                              while (true) WritePair({2, 1});
                            })};
    for (auto reads = 20 + random() % 200; reads > 0; --reads) check();
    for (const pid_t rival : rivals) kill(rival, SIGKILL);
    for (const pid_t rival : rivals) EXPECT_EQ(StatusOf(rival), -1);
    check();
  }
  EXPECT_GE(sound_reads, 40);
}

TEST_F(SafeFiles, AnOldListDoesNotReadANewArchive) {
  WritePair({1, 2});
  const pid_t rival = StartChild([&] {
    raise(SIGSTOP);
    WritePair({2, 1});
  });
  waitpid(rival, nullptr, WUNTRACED);
  RandomAccessInt32Reader table("scp:" + list);
  kill(rival, SIGCONT);
  ASSERT_EQ(StatusOf(rival), 0);
  EXPECT_TRUE(FailsWith([&] { table.Value("1"); }, {"o.ark", "have been replaced"}));
}

TEST_F(SafeFiles, AProgramsOutputSparesWhatItsOpenTablesRead) {
  WritePair({1, 2, 3});
  const auto copy = [&](int count, const std::string& to) {
    SequentialInt32Reader table("scp:" + list);
    Int32Writer writer(to);
    for (; count > 0; --count, table.Next()) writer.Write(table.Key(), table.Value());
  };
  EXPECT_TRUE(FailsWith([&] { copy(2, pair); }, {"o.ark", "lacks a part"}));
  EXPECT_TRUE(FailsWith([&] { copy(3, "ark:" + list); }, {"o.scp", "not the same kind"}));
  copy(3, pair);
  EXPECT_EQ(RandomAccessInt32Reader("scp:" + list).Value("3"), 3);
  const auto look_up = [&](const std::string& keys) {
    RandomAccessInt32Reader table("ark:" + archive);
    Int32Writer writer("ark:" + archive);
    for (const char key : keys) writer.Write({key}, table.Value({key}));
  };
  EXPECT_TRUE(FailsWith([&] { look_up("31"); }, {"lacks a part"}));
  look_up("312");
  const SequentialInt32Reader integers("ark:" + archive);
  EXPECT_TRUE(FailsWith([&] { DoubleMatrixWriter("ark:" + archive); }, {"not the same kind"}));
  const Output first(folder / "a", true);
  EXPECT_TRUE(FailsWith([&] { Int32Writer("ark:" + folder / "./a"); }, {"two outputs"}));
}

TEST_F(SafeFiles, ACommandFromAListStaysRefusedInAProgramsHands) {
  WriteFile(list, "k touch " + folder / "ran" + "; echo 7 |\n");
  ScriptLines lines;
  ASSERT_TRUE(ReadScriptFile(list, true, &lines));
  EXPECT_TRUE(FailsWith([&] { Input(lines.at(0).second).Close(); }, {"--allow-pipes=true"}));
  EXPECT_TRUE(FailsWith([&] { RandomAccessInt32Reader("scp,p:" + list).HasKey("k"); },
                        {"CUMATRIX_ALLOW_PIPES=1"}));
  EXPECT_FALSE(std::filesystem::exists(folder / "ran"));
  EXPECT_EQ(StatusOfChild([&] {
              SetPipesAllowed(true);
              _exit(RandomAccessInt32Reader("scp:" + list).Value("k"));
            }),
            7);
}

constexpr const char* kAcl = "system.posix_acl_access";

/// Read and write for the owner and for user 1234, as the kernel stores that.
std::string AclOfTwoUsers() {
  const uint32 words[] = {2, 0x60001, ~0U, 0x60002, 1234, 0x4, ~0U, 0x60010, ~0U, 0x20, ~0U};
  return {reinterpret_cast<const char*>(words), sizeof words};
}

std::string AclOf(const std::string& path) {
  std::string acl(1000, '\0');
  acl.resize(std::max<ssize_t>(getxattr(path.c_str(), kAcl, acl.data(), acl.size()), 0));
  return acl;
}

TEST_F(SafeFiles, AReplacedFileKeepsItsAclOrItsLackOfOne) {
  const std::string acl = AclOfTwoUsers();
  WritePair({1});
  if (setxattr(archive.c_str(), kAcl, acl.data(), acl.size(), 0) != 0)
    GTEST_SKIP() << "this file system has no ACLs";
  chmod(list.c_str(), 0640);
  ASSERT_EQ(setxattr((folder / "").c_str(), "system.posix_acl_default", acl.data(), acl.size(), 0),
            0);
  WritePair({2});
  EXPECT_EQ(AclOf(archive), acl);
  EXPECT_EQ(AclOf(list), "");
  EXPECT_EQ(std::filesystem::status(list).permissions(), std::filesystem::perms(0640));
}

TEST_F(SafeFiles, AReplacedFileKeepsItsOwnerOrStaysAsItWas) {
  WriteFile(archive, "old");
  if (chown(archive.c_str(), 1234, 4321) != 0) GTEST_SKIP() << "only root can give a file away";
  Output(archive, false).Stream() << "new";
  struct stat facts {};
  stat(archive.c_str(), &facts);
  EXPECT_EQ(std::pair(facts.st_uid, facts.st_gid), std::pair(1234U, 4321U));
  chmod(archive.c_str(), 0666);
  chmod((folder / "").c_str(), 0777);
  EXPECT_EQ(
      StatusOfChild([&] {
        if (setuid(999) != 0) _exit(1);
        _exit(FailsWith([&] { Output(archive, false).Stream() << "mine"; }, {"owner"}) ? 0 : 2);
      }),
      0);
  EXPECT_EQ(ReadFile(archive), "new");
}

}  // namespace
}  // namespace kaldi::test
