// NumPy and IDX files, and Kaldi's other objects as arrays.
#include <sstream>

#include "tests/support/support.h"
#include "util/common-utils.h"

namespace kaldi::test {
namespace {

using namespace std::string_literals;

class Arrays : public testing::Test {
 protected:
  StoredArray Read(const std::string& bytes, const std::string& range = "") {
    WriteFile(folder / "in", bytes);
    return ReadArray(folder / "in" + range, options);
  }
  std::vector<double> Values(const std::string& bytes) {
    return ValuesOf(Read(bytes).As<double>());
  }
  testing::AssertionResult Refuses(const std::string& bytes,
                                   std::initializer_list<std::string> parts) {
    return FailsWith([&] { Read(bytes); }, parts);
  }
  static std::string Npy(const std::string& type, const std::string& shape,
                         const std::string& data) {
    const std::string header =
        "{\"shape\":" + shape + ", 'fortran_order': False,'descr':" + type + "}";
    return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
  }
  std::string Written(double value, const char* type) {
    const StoredArray array{Matrix<double>(AsMatrix(std::vector{value}, 1)), {}, false, {}, ""};
    WriteArray(array, folder / "out.npy", {true, "auto", type, "C"});
    return ReadFile(folder / "out.npy").substr(128);
  }

  TempFolder folder;
  ArrayReadOptions options;
};

TEST_F(Arrays, NumPysFilesAreReadAndWrittenByteForByte) {
  const std::string all = ReadFile(FixturePath("numpy.bin"));
  std::istringstream index(ReadFile(FixturePath("numpy.txt")));
  int count = 0;
  for (std::string line; std::getline(index, line); ++count) {
    SCOPED_TRACE(line);
    std::istringstream fields(line);
    size_t start = 0, length = 0, version = 0;
    ArrayWriteOptions as;
    fields >> start >> length >> version >> as.npy_type >> as.npy_order;
    const std::vector<int64> shape(std::istream_iterator<int64>(fields), {});
    StoredArray array = Read(all.substr(start, length));
    EXPECT_EQ(array.shape, shape);
    const char kind = as.npy_type[1], bytes = as.npy_type[2];
    EXPECT_EQ(array.IsDouble(), bytes == '8' || (bytes == '4' && kind != 'f'));
    WriteArray(array, folder / "out.npy", as);
    EXPECT_EQ(ReadFile(folder / "out.npy") == all.substr(start, length), version == 1);
    int i = 0;
    for (const double value : ValuesOf(array.As<double>())) {
      const int base = 7 * i++ % 11;
      EXPECT_EQ(value, kind == 'b'   ? base % 2
                       : kind == 'u' ? base
                                     : (base - 3) / (kind == 'f' ? 4.0 : 1));
    }
  }
  EXPECT_EQ(count, 32);
}

TEST_F(Arrays, HalvesRoundToEvenAndNoTypeOverflows) {
  EXPECT_EQ(Values(Npy("'>f2'", "(4L,)", "\0\1\x7b\xff\xfc\0\x35\x55"s)),
            (std::vector<double>{0x1p-24, 65504, -INFINITY, 0x1.554p-2}));
  EXPECT_EQ(Written(2049, ">f2") + Written(2051, ">f2") + Written(0x1.8p-24, ">f2") +
                Written(-0.0, ">f2") + Written(65519, ">f2") + Written(NAN, ">f2"),
            "\x68\0\x68\2\0\2\x80\0\x7b\xff\x7e\0"s);
  for (const auto& bad : {std::pair{65520.0, "float16"},
                          {1e39, "float32"},
                          {256, "uint8"},
                          {-1, "uint64"},
                          {0x1p63, "int64"},
                          {0.5, "int32"},
                          {NAN, "int8"},
                          {2, "bool"}}) {
    EXPECT_TRUE(FailsWith([&] { Written(bad.first, bad.second); }, {bad.second, "cannot hold"}));
  }
}

TEST_F(Arrays, BadNumPyFilesAreExplained) {
  EXPECT_TRUE(Refuses(Npy("'<f4'", "(2147483647, 2147483647)", "12345678"), {"after 2 of"}));
  EXPECT_TRUE(Refuses(Npy("'|u1'", "(2147483647, 2147483647)", "12345678"), {"after 8 of"}));
  EXPECT_TRUE(Refuses(Npy("'<f4'", "(2, 4294967296, 4294967296)", ""), {"2^31 - 1"}));
  EXPECT_TRUE(Refuses(Npy("'<f4'", "(-1,)", ""), {"header", "a size"}));
  EXPECT_TRUE(Refuses(Npy("'<f4'", "()", "12345"), {"more data follows"}));
  EXPECT_TRUE(Refuses(Npy("'|O'", "()", ""), {"'|O'", "is not float16"}));
  EXPECT_TRUE(Refuses(Npy("[('a', '<f4')]", "()", ""), {"records"}));
  EXPECT_TRUE(
      Refuses(Npy("'>i8'", "()", "\0\x20\0\0\0\0\0\1"s), {"9007199254740993", "would round"}));
  EXPECT_TRUE(Refuses("\x93NUMPY\2\0\xff\xff\xff\xff"s, {"over 1 MiB"}));
  EXPECT_TRUE(Refuses("PK\3\4", {".npz"}));
  const std::string whole = Npy("'<i2'", "(2,)", "abcd");
  for (size_t length = 6; length < whole.size(); ++length) {
    EXPECT_TRUE(Refuses(whole.substr(0, length), {"cut off"})) << length;
  }
}

TEST_F(Arrays, IdxIsBigEndianAndRangesKeepItsAxes) {
  const std::string images = "\0\0\x08\3\0\0\0\2\0\0\0\1\0\0\0\2\1\2\3\xff"s;
  EXPECT_EQ(Values(images), (std::vector<double>{1, 2, 3, 255}));
  EXPECT_EQ(Read(images).element_type, "uint8");
  EXPECT_EQ(Read(images, "[1:1]").shape, (std::vector<int64>{1, 1, 2}));
  EXPECT_EQ(Read(images, "[:,1:1]").shape, (std::vector<int64>{2, 1}));
  for (const auto& [code, data] : {std::pair{"\x09"s, "\xfe"s},
                                   {"\x0b", "\xff\xfe"},
                                   {"\x0c", "\xff\xff\xff\xfe"},
                                   {"\x0d", "\xc0\0\0\0"s},
                                   {"\x0e", "\xc0\0\0\0\0\0\0\0"s}}) {
    EXPECT_EQ(Values("\0\0"s.append(code).append("\1\0\0\0\1"s).append(data)), std::vector{-2.0});
  }
  EXPECT_TRUE(Refuses("\0\0\x08\2\x7f\xff\xff\xff\x7f\xff\xff\xff"s + "ab", {"after 2 of"}));
  options.wanted = ArrayReadOptions::kVector;
  EXPECT_TRUE(Refuses(images, {"expected a vector", "2 x 1 x 2"}));
}

TEST_F(Arrays, MnistHasItsKnownMean) {
  const std::string path = TestDataPath("mnist/t10k-images-idx3-ubyte.gz");
  if (!std::filesystem::exists(path)) GTEST_SKIP() << path << " is absent";
  StoredArray images = ReadArray(path);
  EXPECT_EQ(images.shape, (std::vector<int64>{10000, 28, 28}));
  EXPECT_NEAR(images.As<double>().Sum() / (7840000.0 * 255), 0.1325, 5e-5);
}

TEST_F(Arrays, KaldisOtherObjectsBecomeDense) {
  const std::string packed = "\0BFP \4\2\0\0\0\0\0\x80\x3f\0\0\0\x40\0\0\x40\x40"s;
  EXPECT_TRUE(Refuses(packed, {"--packed=symmetric"}));
  EXPECT_EQ(Values("rows=2 dim=2 [ 1 5 ] dim=2 [ ]\n"), (std::vector<double>{0, 5, 0, 0}));
  EXPECT_TRUE(Read("dim=3 [ 1 5 ]").is_vector);
  EXPECT_TRUE(Refuses("rows=1 dim=2147483647 [ 0 1 ]", {"too empty"}));
  EXPECT_EQ(Values("\0B\4\1\0\0\0\4\1\0\0\x40"s), std::vector{0x1p30 + 1});
  options.packed = "symmetric";
  EXPECT_EQ(Values(packed), (std::vector<double>{1, 2, 2, 3}));
  options.packed = "triangular";
  EXPECT_EQ(Values("[\n1\n2 3 ]"), (std::vector<double>{1, 0, 2, 3}));
  EXPECT_TRUE(FailsWith([&] { WriteKaldiObject(SpMatrix<float>(2), folder / "a.npy", true); },
                        {"cannot hold"}));
}

}  // namespace
}  // namespace kaldi::test
