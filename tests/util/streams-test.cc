// Input and Output: files, commands and gzip.
#include <sys/wait.h>

#include "tests/support/support.h"
#include "util/common-utils.h"

namespace kaldi::test {
namespace {

std::string ReadAll(const std::string& rxfilename) {
  return {std::istreambuf_iterator<char>(Input(rxfilename).Stream()), {}};
}

void WriteAll(const std::string& wxfilename, const std::string& bytes) {
  Output(wxfilename, false).Stream() << bytes;
}

std::string Numbers(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += std::to_string(i) + '\n';
  return text;
}

TEST(Output, ReplacesAFileOnlyWhenComplete) {
  namespace fs = std::filesystem;
  const TempFolder folder;
  WriteFile(folder / "file", "old");
  fs::permissions(folder / "file", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("file", folder / "link");
  const auto write = [&](bool fail) {
    Output output(folder / "link", false);
    output.Stream() << "new" << std::flush;
    EXPECT_EQ(ReadFile(folder / "file"), "old");
    if (fail) CUMATRIX_THROW << "failed";
  };
  EXPECT_THROW(write(true), KaldiFatalError);
  EXPECT_EQ(ReadFile(folder / "file"), "old");
  write(false);
  EXPECT_EQ(ReadFile(folder / "file"), "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(fs::status(folder / "file").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(folder.Names(), (std::vector<std::string>{"file", "link"}));
}

TEST(Output, TellsAndMovesItsPosition) {
  const TempFolder folder;
  const std::string text = Numbers(50000);
  Output output(folder / "a", false);
  output.Stream() << "....." << text;
  EXPECT_EQ(output.Stream().tellp(), 5 + text.size());
  output.Stream().seekp(1) << "ab";
  output.Close();
  EXPECT_TRUE(ReadFile(folder / "a") == ".ab.." + text);
}

TEST(Input, ReadsAtOffsetsInAnyOrder) {
  const TempFolder folder;
  const std::string text = Numbers(50000);
  WriteFile(folder / "a", text);
  Input input;
  for (const int offset : {200000, 200010, 199990, 0, 70000, 288000}) {
    ASSERT_TRUE(input.Open(folder / "a:" + std::to_string(offset)));
    std::string read(offset % 7 == 0 ? 30000 : 20, ' ');
    input.Stream().read(read.data(), std::ssize(read));
    EXPECT_TRUE(read == text.substr(offset, read.size())) << offset;
    EXPECT_EQ(input.Stream().tellg(), offset + read.size());
  }
  EXPECT_TRUE(FailsWith([&] { ReadAll(folder / "a:999999"); }, {"ends before this offset"}));
  EXPECT_TRUE(FailsWith([&] { WriteAll(folder / "a:9", ""); }, {"offset"}));
}

TEST(Commands, TheirFailureIsAnError) {
  EXPECT_EQ(ReadAll("printf ab | tr a c |"), "cb");
  EXPECT_TRUE(FailsWith([] { ReadAll("echo 1; exit 3 |"); }, {"status 3"}));
  EXPECT_TRUE(FailsWith([] { ReadAll("echo 1; kill -9 $$ |"); }, {"signal 9"}));
  Matrix<float> matrix;
  EXPECT_TRUE(FailsWith([&] { ReadKaldiObject("echo '[ 1 ]'; exit 4 |", &matrix); }, {"status 4"}));
  EXPECT_TRUE(FailsWith([] { WriteAll("| cat >/dev/null; exit 5", "a"); }, {"status 5"}));
  EXPECT_TRUE(FailsWith([] { WriteAll("| true", Numbers(300000)); }, {"before it had read"}));
  EXPECT_TRUE(FailsWith([] { ReadAll("| cat"); }, {"'command |'"}));
  EXPECT_EQ(WEXITSTATUS(Input("echo 1; exit 6 |").Close()), 6);
}

TEST(Output, KeepsWritesOfAnySizeInOrder) {
  const TempFolder folder;
  const std::string text = Numbers(200000);
  for (const std::string& name : {folder / "a", folder / "a.gz", "| cat >" + folder / "a"}) {
    Output output(name, false);
    std::streamsize done = 0;
    for (const int size : {65536, 1, 65534, 1, 7, 65529, 40000, 40000, 0, 300001, 131072, 5}) {
      output.Stream().write(&text[done], size);
      done += size;
      EXPECT_EQ(output.Stream().tellp(), done);
    }
    output.Close();
    EXPECT_TRUE(ReadAll(name[0] == '|' ? folder / "a" : name) == text.substr(0, done)) << name;
  }
}

TEST(Gzip, AgreesWithTheGzipProgram) {
  const TempFolder folder;
  const std::string text = Numbers(100000);
  WriteAll(folder / "ours.GZ", text);
  EXPECT_LT(ReadFile(folder / "ours.GZ").size(), text.size() / 2);
  EXPECT_TRUE(ReadAll("gunzip <" + folder / "ours.GZ" + " |") == text);
  WriteAll("| gzip >" + folder / "theirs", text);
  const std::string packed = ReadFile(folder / "theirs");
  WriteFile(folder / "joined", packed + packed + std::string(9, '\0'));
  EXPECT_TRUE(ReadAll(folder / "joined") == text + text);
}

TEST(Gzip, DamageIsAnError) {
  const TempFolder folder;
  WriteAll(folder / "a.gz", "[ 1 2 ]\n");
  const std::string packed = ReadFile(folder / "a.gz");
  Matrix<float> matrix;
  const auto reading = [&](const std::string& bytes) {
    WriteFile(folder / "bad", bytes);
    return [&] { ReadKaldiObject(folder / "bad", &matrix); };
  };
  for (size_t length = 3; length < packed.size(); ++length) {
    EXPECT_TRUE(FailsWith(reading(packed.substr(0, length)), {"gzip data is cut off"})) << length;
  }
  std::string wrong_sum = packed;
  wrong_sum[packed.size() - 6] ^= 1;
  EXPECT_TRUE(FailsWith(reading(wrong_sum), {"gzip data is damaged"}));
  EXPECT_TRUE(FailsWith(reading(packed + "more"), {"other data follows"}));
}

}  // namespace
}  // namespace kaldi::test
