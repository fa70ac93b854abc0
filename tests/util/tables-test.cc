// Archives and lists. The .ark fixtures were written by Kaldi; tests/compat compares more with it.
#include "tests/support/support.h"
#include "util/common-utils.h"

namespace kaldi::test {
namespace {

using namespace std::string_literals;

template <class Reader = SequentialBaseFloatMatrixReader, class Writer = BaseFloatMatrixWriter>
int CopyTable(const std::string& from, const std::string& to = "ark:/dev/null") {
  Writer writer(to);
  int count = 0;
  for (Reader reader(from); !reader.Done(); reader.Next(), ++count) {
    writer.Write(reader.Key(), reader.Value());
  }
  return count;
}

TEST(Tables, KaldisArchivesSurviveATripThroughText) {
  const TempFolder folder;
  const auto check = [&](const std::string& name, auto copy) {
    EXPECT_GT(copy("ark,s,cs:" + FixturePath(name), "ark,t:" + folder / "text"), 0);
    copy("ark:" + folder / "text", "ark:" + folder / "binary");
    EXPECT_EQ(ReadFile(folder / "binary"), ReadFile(FixturePath(name))) << name;
  };
  check("fm.ark", CopyTable<>);
  check("dm.ark", CopyTable<SequentialDoubleMatrixReader, DoubleMatrixWriter>);
  check("fv.ark", CopyTable<SequentialBaseFloatVectorReader, BaseFloatVectorWriter>);
}

TEST(Tables, KaldisTextMatchesItsBinary) {
  SequentialBaseFloatMatrixReader text("ark:" + FixturePath("fm.text.ark"));
  SequentialDoubleMatrixReader binary("ark:" + FixturePath("fm.ark"));
  ASSERT_FALSE(binary.Done());
  for (; !binary.Done(); text.Next(), binary.Next()) {
    EXPECT_EQ(text.Key(), binary.Key());
    const std::vector<float> values = ValuesOf(text.Value());
    const std::vector<double> expected = ValuesOf(binary.Value());
    ASSERT_EQ(values.size(), expected.size());
    for (size_t i = 0; i < values.size(); ++i)
      EXPECT_TRUE(ApproxEqual(values[i], expected[i], 1e-6));
  }
  EXPECT_TRUE(text.Done());
}

TEST(Tables, OtherContentsAreNamed) {
  const auto reading = [](const std::string& path) { return [path] { CopyTable("ark:" + path); }; };
  EXPECT_TRUE(FailsWith(reading(FixturePath("fv.ark")), {"fv.ark', entry", "found a vector"}));
  EXPECT_TRUE(FailsWith(reading(FixturePath("int.ark")), {"found integers"}));
  const TempFolder folder;
  for (const bool binary : {true, false}) {
    WriteKaldiObject(Matrix<float>(2, 2), folder / "bare", binary);
    EXPECT_TRUE(FailsWith(reading(folder / "bare"), {"without ark:"}));
  }
  EXPECT_TRUE(FailsWith(reading(folder / "absent"), {"absent", "No such file"}));
  EXPECT_TRUE(FailsWith(reading(folder / "."), {"Is a directory"}));
  WriteKaldiObject(Matrix<float>(2, 2), folder / "a.npy", true);
  EXPECT_TRUE(FailsWith(reading(folder / "a.npy"), {"found a NumPy file", "without ark:"}));
  EXPECT_TRUE(
      FailsWith([] { CopyTable("scp:" + FixturePath("fm.text.ark")); }, {"line 1", "with ark:"}));
  EXPECT_TRUE(
      FailsWith([] { CopyTable("scp:" + FixturePath("fm.ark")); }, {"line 1", "binary data"}));
  EXPECT_TRUE(FailsWith([] { SequentialInt32VectorReader("ark:" + FixturePath("fm.ark")).Close(); },
                        {"found a matrix"}));
  EXPECT_TRUE(FailsWith([] { CopyTable("ark,zz:x"); }, {"'zz'"}));
  EXPECT_TRUE(
      FailsWith([] { BaseFloatMatrixWriter("ark:-").Write("a b", Matrix<float>()); }, {"key"}));
}

TEST(Tables, ACutAnywhereInAnEntryIsAnError) {
  const TempFolder folder;
  for (const std::string& entry :
       {"key \0BFM \4\1\0\0\0\4\2\0\0\0floatsXY"s, "key  [ 1 2 \n 3 4 ]"s}) {
    for (size_t length = 1; length < entry.size(); ++length) {
      WriteFile(folder / "cut", entry + entry.substr(0, length));
      EXPECT_TRUE(FailsWith([&] { CopyTable("ark:" + folder / "cut"); }, {"cut'"})) << length;
    }
    EXPECT_EQ(CopyTable("ark,p:" + folder / "cut"), 1);
  }
}

TEST(Tables, AFailedWriteIsThrownEvenWithoutCloseAndReplacesNothing) {
  const TempFolder folder;
  const std::string features = "ark:" + FixturePath("fm.ark"), old = folder / "old";
  WriteFile(old, "precious");
  EXPECT_TRUE(FailsWith([&] { CopyTable(features, "ark:/dev/full"); }, {"No space"}));
  EXPECT_TRUE(
      FailsWith([&] { CopyTable(features, "ark,scp:" + old + ",/dev/full"); }, {"No space"}));
  EXPECT_TRUE(FailsWith([&] { CopyTable(features, "ark,scp:/dev/full," + old); }, {"No space"}));
  EXPECT_TRUE(FailsWith([&] { CopyTable(features, "ark,scp:-," + old); }, {"plain file"}));
  EXPECT_TRUE(FailsWith([&] { CopyTable(features, "ark,scp:" + old + "," + old); }, {"own list"}));
  EXPECT_TRUE(
      FailsWith([&] { CopyTable(features, "ark:" + folder / "a.csv"); }, {"cannot hold a table"}));
  TokenWriter writer("ark:" + old);
  EXPECT_TRUE(FailsWith([&] { writer.Write("key", "two words"); }, {"not one word"}));
  EXPECT_TRUE(FailsWith([&] { writer.Close(); }, {"earlier write"}));
  EXPECT_EQ(ReadFile(old), "precious");
  EXPECT_EQ(folder.Names(), std::vector{"old"s});
}

TEST(Tables, AListMayBeUntidyAndNameAnyFormat) {
  const TempFolder folder;
  WriteFile(folder / "a b.csv", "x;y\n1;2\n3;4\n");
  WriteFile(folder / "list", "\xEF\xBB\xBFone\t" + folder / "a b.csv" + "[1:1] \r\n\r\n two " +
                                 folder / "a b.csv" + "[:,0:0]\rthree " + folder / "absent");
  SequentialBaseFloatMatrixReader table("scp:" + folder / "list");
  EXPECT_EQ(table.Key(), "one");
  EXPECT_EQ(ValuesOf(table.Value()), (std::vector<float>{3, 4}));
  std::filesystem::remove(folder / "a b.csv");  // Ranges of one object read it once.
  table.Next();
  EXPECT_EQ(ValuesOf(table.Value()), (std::vector<float>{1, 3}));
  table.Next();
  EXPECT_EQ(table.Key(), "three");
  EXPECT_TRUE(
      FailsWith([&] { table.Value(); }, {"list', entry 'three'", "absent", "No such file"}));
  EXPECT_EQ(CopyTable("scp,p:" + folder / "list"), 0);
}

TEST(Tables, OffsetsReachIntoAGzippedArchiveInAnyOrder) {
  const TempFolder folder;
  Matrix<float> matrix(300, 100);
  BaseFloatMatrixWriter writer("ark,scp:" + folder / "a" + "," + folder / "list");
  for (int i = 0; i < 3; ++i) {
    matrix.Set(i);
    writer.Write(std::to_string(i), matrix);
  }
  writer.Close();
  CopyTable("ark:" + folder / "a", "ark:" + folder / "a.gz");
  std::filesystem::rename(folder / "a.gz", folder / "a");
  RandomAccessBaseFloatMatrixReader table("scp:" + folder / "list");
  for (const int i : {2, 0, 1}) EXPECT_EQ(table.Value(std::to_string(i)).Sum(), 30000 * i);
}

TEST(Tables, ABackgroundReaderPassesErrorsOnAndCanBeLeft) {
  const TempFolder folder;
  WriteFile(folder / "a", "a 1\nb 2\nc x\n");
  SequentialInt32Reader table("ark,bg:" + folder / "a"), abandoned("ark,bg:yes k 1 |");
  table.Next();
  EXPECT_EQ(table.Value() + abandoned.Value(), 3);
  EXPECT_TRUE(FailsWith([&] { table.Next(); }, {"entry 'c'", "'x'"}));
  EXPECT_TRUE(table.Done());
}

/// Counts the objects that are in memory.
struct Tracked {
  Tracked() { ++alive; }
  ~Tracked() { --alive; }
  void Read(std::istream& is, bool binary) { ReadBasicType(is, binary, &value); }
  static inline int alive = 0;
  int32 value = 0;
};

TEST(Lookup, HoldsOnlyWhatItMust) {
  const TempFolder folder;
  WriteFile(folder / "a", "a 1\nb 2\nc 3\nd 4\ne 5\n");
  const auto held_after = [&](const std::string& rspecifier, const std::string& keys) {
    RandomAccessTableReader<KaldiObjectHolder<Tracked>> table(rspecifier);
    for (const char key : keys) EXPECT_EQ(table.Value({key}).value, key - 'a' + 1) << rspecifier;
    return Tracked::alive;
  };
  const std::string file = folder / "a", pipe = "cat " + file + " |";
  EXPECT_EQ(held_after("ark:" + file, "d"), 1);
  EXPECT_EQ(held_after("ark:" + file, "dbead"), 4);  // Those that were handed out.
  EXPECT_EQ(held_after("ark,o:" + file, "dbeac"), 1);
  EXPECT_EQ(held_after("ark:" + pipe, "d"), 4);
  EXPECT_EQ(held_after("ark,o:" + pipe, "abcde"), 1);
  EXPECT_EQ(held_after("ark,s,cs:" + pipe, "bbe"), 1);
}

TEST(Lookup, BrokenPromisesAreErrors) {
  const auto asking = [](const std::string& options, const char* lines, const std::string& keys) {
    return [=] {
      RandomAccessInt32Reader table(options + ":printf '" + lines + "' |");
      for (const char key : keys) table.Value({key});
    };
  };
  EXPECT_TRUE(FailsWith(asking("ark,s", "b 1\\na 2\\nc 3", "c"), {"'a'", "after 'b'", "option s"}));
  EXPECT_TRUE(FailsWith(asking("scp,s", "b x\\na y", "a"), {"'a'", "option s"}));
  EXPECT_TRUE(FailsWith(asking("ark,cs", "a 1\\nb 2", "ba"), {"option cs"}));
  EXPECT_TRUE(FailsWith(asking("ark,o", "a 1\\nb 2", "aba"), {"asked for again"}));
  EXPECT_TRUE(FailsWith(asking("ark", "a 1\\na 2", "b"), {"twice"}));
  EXPECT_TRUE(FailsWith(asking("scp", "a x\\na y", "a"), {"twice"}));
  EXPECT_TRUE(FailsWith(asking("ark", "a 1", "b"), {"no entry 'b'"}));
  RandomAccessInt32Reader damaged("ark:printf 'a x\\nb 1' |");
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(FailsWith([&] { damaged.HasKey("b"); }, {"'x'"}));
  EXPECT_FALSE(RandomAccessInt32Reader("ark,s:printf 'b 1\\nc x' |").HasKey("a"));
  EXPECT_FALSE(RandomAccessInt32Reader("scp,p:echo a /absent |").HasKey("a"));
  EXPECT_TRUE(FailsWith([] { RandomAccessInt32Reader("").HasKey("a"); }, {"not open"}));
}

TEST(Ranges, OfEveryFormOfGeneralMatrixAgree) {
  const std::vector<float> values = {0, 1, 0, 2, 0, 3, 4, 0, 0};
  const Matrix<float> full(AsMatrix(values, 3));
  for (const GeneralMatrix& whole :
       {GeneralMatrix(full), GeneralMatrix(SparseMatrix<float>(full)),
        GeneralMatrix(CompressedMatrix(full, kOneByteUnsignedInteger))}) {
    GeneralMatrix part;
    ExtractObjectRange(whole, "1:2,0:1", &part);
    EXPECT_EQ(ValuesOf(part.GetFullMatrix()), (std::vector<float>{2, 0, 4, 0}));
    EXPECT_TRUE(FailsWith([&] { ExtractObjectRange(whole, "2:1", &part); }, {"[2:1]", "not like"}));
    EXPECT_TRUE(FailsWith([&] { ExtractObjectRange(whole, ":,0:3", &part); }, {"3 columns"}));
  }
}

}  // namespace
}  // namespace kaldi::test
