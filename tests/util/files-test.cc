// Kaldi's formats. The .ark fixtures were written by Kaldi.
#include <filesystem>

#include "tests/support/support.h"
#include "util/common-utils.h"

namespace kaldi::test {
namespace {

using namespace std::string_literals;
using Floats = std::vector<float>;

template <class Object = Matrix<float>>
Object Parse(const std::string& bytes, bool binary = false) {
  std::istringstream stream(bytes);
  Object object;
  object.Read(stream, binary);
  return object;
}

template <class Object>
std::string Bytes(const Object& object, bool binary) {
  std::ostringstream stream;
  object.Write(stream, binary);
  return stream.str();
}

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
    const Floats values = ValuesOf(text.Value());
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
  EXPECT_TRUE(FailsWith(reading("gunzip -c x |"), {"commands"}));
  EXPECT_TRUE(FailsWith([] { CopyTable("scp:x"); }, {"scp:"}));
  EXPECT_TRUE(FailsWith([] { CopyTable("ark,zz:x"); }, {"'zz'"}));
  EXPECT_TRUE(
      FailsWith([] { BaseFloatMatrixWriter("ark:-").Write("a b", Matrix<float>()); }, {"key"}));
}

TEST(Tables, ACutAnywhereInAnEntryIsAnError) {
  const TempFolder folder;
  const Matrix<float> matrix = Parse("[ 1 2 \n 3 4 ]");
  for (const std::string& entry : {"key \0B"s + Bytes(matrix, true), "key  [ 1 2 \n 3 4 ]"s}) {
    for (size_t length = 1; length < entry.size(); ++length) {
      WriteFile(folder / "cut", entry + entry.substr(0, length));
      EXPECT_TRUE(FailsWith([&] { CopyTable("ark:" + folder / "cut"); }, {"cut'"})) << length;
    }
    EXPECT_EQ(CopyTable("ark,p:" + folder / "cut"), 1);
  }
}

TEST(MatrixText, HasKaldisLayout) {
  EXPECT_EQ(Bytes(Parse("[1 2;3 0.1]"), false), " [\n  1 2 \n  3 0.1 ]\n");
  EXPECT_EQ(Bytes(Parse<Vector<float>>("[1 -nan]"), false), " [ 1 nan ]\n");
  EXPECT_EQ(Bytes(Parse("[]"), false), " [ ]\n");
  EXPECT_EQ(Bytes(Parse<Vector<float>>(Bytes(Vector<float>(), true), true), false), " [ ]\n");
  EXPECT_EQ(Bytes(Parse("[1 2;3 4]").ColRange(1, 1), true), Bytes(Parse("[2;4]"), true));
}

TEST(MatrixText, ReadsWhatPeopleType) {
  EXPECT_EQ(ValuesOf(Parse("[-inf .5 +1 1E2 Infinity]")),
            (Floats{-INFINITY, 0.5, 1, 100, INFINITY}));
  for (const char* text : {"[1 2\r\n3 4\r\n]\r\n", "\n [\r1\t2\r\r3  4 ]", "[ 1 2 ; 3 4 ; ]"}) {
    EXPECT_EQ(Bytes(Parse(text), true), Bytes(Parse("[1 2\n3 4]"), true)) << text;
  }
}

TEST(MatrixText, ErrorsGiveThePlace) {
  EXPECT_TRUE(
      FailsWith([] { Parse("[1 2 3 4 5\n1 2 3 4\n1 2 3 4 5]"); }, {"row 2 has 4", "has 5"}));
  EXPECT_TRUE(FailsWith([] { Parse("[1 2\n3 x]"); }, {"row 2, column 2", "'x'"}));
  EXPECT_TRUE(FailsWith([] { Parse("[1,5 2]"); }, {"comma"}));
  EXPECT_TRUE(FailsWith([] { Parse("[1e39]"); }, {"too large for a float"}));
  EXPECT_TRUE(FailsWith([] { Parse("1 2"); }, {"'['"}));
  EXPECT_TRUE(FailsWith([] { Parse<Vector<float>>("[1\n2]"); }, {"found a matrix"}));
}

TEST(MatrixBinary, FalseHeadersFailWithoutChangingTheTarget) {
  Matrix<float> matrix = Parse("[7]");
  const auto read = [&](const std::string& bytes) {
    return [&matrix, bytes] {
      std::istringstream stream(bytes);
      matrix.Read(stream, true);
    };
  };
  EXPECT_TRUE(
      FailsWith(read("FM \4\xff\xff\xff\x7f\4\xff\xff\xff\x7f"s + "12345678"), {"after 2 of"}));
  EXPECT_TRUE(FailsWith(read("FM \4\xff\xff\xff\xff\4\1\0\0\0"s), {"-1 x 1"}));
  EXPECT_TRUE(
      FailsWith(read(Bytes(Parse<Matrix<double>>("[1 1e300]"), true)), {"value 2", "float"}));
  EXPECT_EQ(ValuesOf(matrix), Floats{7});
}

CUMATRIX_DEVICE_SUITE(CuFiles);

TEST_P(CuFiles, ReadBackExactly) {
  InBothPrecisions([]<class Real>(Real) {
    const TempFolder folder;
    CuMatrix<Real> matrix(700, 400), read;
    CuRand<Real>(1).RandGaussian(&matrix);
    for (const bool binary : {true, false}) {
      WriteKaldiObject(matrix.ColRange(1, 398), folder / "matrix", binary);
      ReadKaldiObject(folder / "matrix", &read);
      EXPECT_TRUE(ValuesOf(read) == ValuesOf(matrix.ColRange(1, 398)));
      EXPECT_EQ(Bytes(matrix.Row(3), binary), Bytes(Vector<Real>(matrix.Row(3)), binary));
    }
  });
}

TEST(Output, AFailureIsThrownEvenWithoutClose) {
  EXPECT_TRUE(
      FailsWith([] { CopyTable("ark:" + FixturePath("fm.ark"), "ark:/dev/full"); }, {"No space"}));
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

}  // namespace
}  // namespace kaldi::test
