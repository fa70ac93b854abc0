// Kaldi's formats for one dense matrix or vector.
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
  EXPECT_TRUE(FailsWith(read("FM \4\xff\xff\xff\x7f\4\xff\xff\xff\x7ftwofloat"s), {"after 2 of"}));
  EXPECT_TRUE(FailsWith(read("FM \4\xff\xff\xff\xff\4\1\0\0\0"s), {"-1 x 1"}));
  EXPECT_TRUE(
      FailsWith(read(Bytes(Parse<Matrix<double>>("[1 1e300]"), true)), {"value 2", "float"}));
  EXPECT_EQ(ValuesOf(matrix), Floats{7});
}

TEST(MatrixText, NumbersMayStraddleTheBuffers) {
  const TempFolder folder;
  Matrix<double> matrix(3000, 7), read;
  matrix.SetRandn();
  matrix.ApplyPow(41);
  for (const bool binary : {true, false}) {
    WriteKaldiObject(matrix, folder / "m", binary);
    ReadKaldiObject("dd bs=1001 status=none <" + folder / "m" + " |", &read);
    EXPECT_TRUE(ValuesOf(read) == ValuesOf(matrix));
  }
}

TEST(MatrixBinary, GrowsAsAPipeDeliversAndKeepsViewsOfTheSameSize) {
  const TempFolder folder;
  Matrix<float> matrix(1100, 1001);
  matrix.SetRandn();
  WriteKaldiObject(matrix, folder / "m", true);
  InBothPrecisions([&]<class Real>(Real) {
    Matrix<Real> read;
    ReadKaldiObject("cat " + folder / "m" + " |", &read);
    const Real* memory = read.Data();
    EXPECT_TRUE(ValuesOf(Matrix<float>(read)) == ValuesOf(matrix));
    ReadKaldiObject(folder / "m", &read);
    EXPECT_EQ(read.Data(), memory);
  });
}

CUMATRIX_DEVICE_SUITE(CuFiles);

TEST_P(CuFiles, ReadBackExactly) {
  InBothPrecisions([]<class Real>(Real) {
    const TempFolder folder;
    CuMatrix<Real> matrix(700, 400), read;
    CuRand<Real>(1).RandGaussian(&matrix);
    for (const char* name : {"a.npy", "a.csv", "a.tsv.gz"}) {
      WriteKaldiObject(matrix.ColRange(1, 398), folder / name, true);
      ReadKaldiObject(folder / name, &read);
      EXPECT_TRUE(ValuesOf(read) == ValuesOf(matrix.ColRange(1, 398))) << name;
      CuVector<Real> row;
      WriteKaldiObject(matrix.Row(3), folder / name, true);
      ReadKaldiObject(folder / name, &row);
      EXPECT_EQ(ValuesOf(row), ValuesOf(matrix.Row(3))) << name;
    }
    TableWriter<KaldiObjectHolder<CuMatrix<Real>>>("ark:" + folder / "ark").Write("k", matrix);
    SequentialTableReader<KaldiObjectHolder<CuMatrix<Real>>> table("ark,bg:" + folder / "ark");
    EXPECT_TRUE(ValuesOf(table.Value()) == ValuesOf(matrix));
    for (const bool binary : {true, false}) {
      WriteKaldiObject(matrix.ColRange(1, 398), folder / "matrix", binary);
      ReadKaldiObject(folder / "matrix", &read);
      EXPECT_TRUE(ValuesOf(read) == ValuesOf(matrix.ColRange(1, 398)));
      EXPECT_EQ(Bytes(matrix.Row(3), binary), Bytes(Vector<Real>(matrix.Row(3)), binary));
    }
  });
}

}  // namespace
}  // namespace kaldi::test
