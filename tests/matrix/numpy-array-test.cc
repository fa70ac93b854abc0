// NumpyArray, against files that are spelled out here.
#include <sstream>

#include "tests/support/support.h"
#include "util/table-types.h"

namespace kaldi::test {
namespace {

std::string Npy(const std::string& type, const std::string& is_fortran, const std::string& shape,
                const std::string& values) {
  std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + is_fortran + ", 'shape': " + shape + ", }";
  header.resize(117, ' ');
  return std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n' + values;
}

NumpyArray<float> Parsed(const std::string& bytes) {
  std::istringstream stream(bytes);
  NumpyArray<float> array;
  array.Read(stream, true);
  return array;
}

std::string Written(const NumpyArray<float>& array) {
  std::ostringstream stream;
  array.Write(stream, true);
  return stream.str();
}

const std::string kOneAndTwo("\0\0\x80\x3f\0\0\0\x40", 8);

TEST(NumpyArray, WritesNumpysBytes) {
  const std::vector<float> values = {1, 9, 2, 9};
  EXPECT_EQ(Written(AsMatrix(values, 2).ColRange(0, 1)), Npy("<f4", "False", "(2, 1)", kOneAndTwo));
  EXPECT_EQ(Written({}), Npy("<f4", "False", "(0,)", ""));
  for (const std::string& file :
       {Npy("<f4", "False", "(1, 2, 1)", kOneAndTwo),
        Npy("<f4", "False", "()", kOneAndTwo.substr(4)), Npy("<f4", "False", "(3, 0)", "")}) {
    EXPECT_EQ(Written(Parsed(file)), file);
  }
}

TEST(NumpyArray, ConvertsTypeAndOrderAndGivesViews) {
  NumpyArray<float> array = Parsed(Npy("|u1", "True", "(2, 3)", "\1\4\2\5\3\6"));
  EXPECT_EQ(array.Shape(), (std::vector<int>{2, 3}));
  SubMatrix<float> matrix = array;
  SubVector<float> vector = array;
  matrix(1, 0) += 10;
  vector(5) += 20;
  EXPECT_EQ(std::vector<float>(array.begin(), array.end()),
            (std::vector<float>{1, 2, 3, 14, 5, 26}));
  EXPECT_EQ(SubMatrix<float>(Parsed(Npy("<f4", "False", "(3, 0)", ""))).NumRows(), 0);
}

TEST(NumpyArray, PassesThroughTables) {
  const TempFolder folder;
  const std::vector<float> values = {1, 2};
  BaseFloatNumpyArrayWriter("ark,scp:" + folder / "a.ark" + ',' + folder / "a.scp")
      .Write("key", SubVector<float>(values.data(), 2));
  EXPECT_EQ(ReadFile(folder / "a.ark"),
            std::string("key \0B", 6) + Npy("<f4", "False", "(2,)", kOneAndTwo));
  EXPECT_EQ(SequentialBaseFloatNumpyArrayReader("ark:" + folder / "a.ark").Value()[1], 2);
  EXPECT_EQ(RandomAccessDoubleNumpyArrayReader("scp:" + folder / "a.scp").Value("key")[1], 2);

  WriteFile(folder / "plain.npy", Npy("<f4", "False", "(2,)", kOneAndTwo));
  NumpyArray<float> plain;
  ReadKaldiObject(folder / "plain.npy", &plain);
  EXPECT_EQ(plain[1], 2);
}

TEST(NumpyArray, RefusesBadInputAndChangesNothing) {
  NumpyArray<float> array = Parsed(Npy("<f4", "False", "(2,)", kOneAndTwo));
  const auto read = [&](const std::string& bytes) {
    return [&array, bytes] {
      std::istringstream stream(bytes);
      array.Read(stream, true);
    };
  };
  EXPECT_TRUE(FailsWith(read("FM a Kaldi matrix"), {"NumPy's signature"}));
  EXPECT_TRUE(FailsWith(read(Npy("<f4", "False", "(3,)", kOneAndTwo)), {"3"}));
  EXPECT_TRUE(FailsWith(read(Npy("<f4", "False", "(65536, 32768)", "")), {"2^31 - 1"}));
  EXPECT_TRUE(FailsWith(read(Npy("<f4", "False", "(0, 4294967296)", "")), {"2^31 - 1"}));
  EXPECT_EQ(Written(array), Npy("<f4", "False", "(2,)", kOneAndTwo));
  std::ostringstream text;
  EXPECT_TRUE(FailsWith([&] { array.Write(text, false); }, {"no text form"}));
  EXPECT_TRUE(
      FailsWith([&] { static_cast<SubMatrix<float>>(array).NumRows(); }, {"2 axes", "has 1"}));
}

}  // namespace
}  // namespace kaldi::test
