#include "tests/support/sparse.h"
#include "util/common-utils.h"

namespace kaldi::test {
namespace {

using namespace std::string_literals;

constexpr CompressionMethod kOnePerFormat[] = {kSpeechFeature, kTwoByteAuto, kOneByteAuto};

template <class Real>
void ExpectKaldisBytes(int method) {
  const std::string stem = FixturePath("cm" + std::to_string(method));
  std::string encoded, decoded;
  for (SequentialBaseFloatMatrixReader in("ark:" + FixturePath("fm.ark")); !in.Done(); in.Next()) {
    const CompressedMatrix compressed(Matrix<Real>(in.Value()), CompressionMethod(method));
    encoded += in.Key() + " \0B"s + Written(compressed, true);
  }
  EXPECT_EQ(encoded, ReadFile(stem + ".ark"));
  for (SequentialTableReader<KaldiObjectHolder<Matrix<Real>>> in("ark:" + stem + ".ark");
       !in.Done(); in.Next()) {
    decoded += in.Key() + " \0B"s + Written(Matrix<float>(in.Value()), true);
  }
  EXPECT_EQ(decoded, ReadFile(stem + ".decoded.ark"));
}

TEST(Compressed, EveryMethodHasKaldisBytes) {
  for (int method = 1; method <= 7; ++method) {
    SCOPED_TRACE(method);
    ExpectKaldisBytes<float>(method);
    ExpectKaldisBytes<double>(method);
  }
}

TEST(Compressed, LosesLittleAndEveryPartDecodesAlike) {
  for (const auto& [rows, cols] : {std::pair(1, 1), {3, 2}, {5, 16}, {129, 17}, {2100, 35}}) {
    const Matrix<double> wider = Scattered<double>(rows, cols + 3, 0.9);
    const SubMatrix<double> x = wider.ColRange(1, cols);
    for (const CompressionMethod method : kOnePerFormat) {
      SCOPED_TRACE(testing::Message() << rows << " x " << cols << ", method " << method);
      const CompressedMatrix compressed(x, method);
      const Matrix<double> y(compressed);
      const double half_step = 4.1 / (method == kSpeechFeature ? 63
                                      : method == kOneByteAuto ? 255
                                                               : 65535);
      for (int32 r = 0; r < rows; ++r) {
        for (int32 c = 0; c < cols; ++c) ASSERT_NEAR(y(r, c), x(r, c), half_step);
      }

      Matrix<double> transpose(cols, rows), block(rows - rows / 3, cols - cols / 2);
      Vector<double> row(cols), col(rows);
      compressed.CopyToMat(&transpose, kTrans);
      compressed.CopyToMat(rows / 3, cols / 2, &block);
      compressed.CopyRowToVec(rows - 1, &row);
      compressed.CopyColToVec(cols - 1, &col);
      EXPECT_EQ(ValuesOf(transpose), ValuesOf(Matrix<double>(y, kTrans)));
      EXPECT_EQ(ValuesOf(block),
                ValuesOf(y.Range(rows / 3, block.NumRows(), cols / 2, block.NumCols())));
      EXPECT_EQ(ValuesOf(row), ValuesOf(y.Row(rows - 1)));
      EXPECT_EQ(ValuesOf(col), ValuesOf(y.ColRange(cols - 1, 1)));
    }
  }
}

TEST(Compressed, BlocksKeepTheirCodesAndPad) {
  for (const CompressionMethod method : kOnePerFormat) {
    const CompressedMatrix whole(Scattered<float>(10, 6, 1), method);
    const Matrix<float> all(whole), padded(CompressedMatrix(whole, -2, 15, 1, 4, true));
    for (int32 r = 0; r < 15; ++r) {
      EXPECT_EQ(ValuesOf(padded.Row(r)), ValuesOf(all.Row(std::clamp(r - 2, 0, 9)).Range(1, 4)));
    }
    EXPECT_EQ(CompressedMatrix(whole, 3, 0, 0, 6).Data(), nullptr);
    EXPECT_TRUE(FailsWith([&] { CompressedMatrix(whole, -2, 5, 0, 6); }, {"5 rows", "-2"}));
    EXPECT_TRUE(FailsWith([&] { CompressedMatrix(whole, 0, 5, 1, 6, true); }, {"6 columns"}));
  }
  const CompressedMatrix tall(Scattered<float>(10, 6, 1));
  EXPECT_EQ(Written(CompressedMatrix(tall, 0, 8, 0, 6), true).substr(0, 3), "CM ");
  EXPECT_EQ(Written(CompressedMatrix(tall, 0, 7, 0, 6), true).substr(0, 3), "CM2");
}

TEST(Compressed, ScalesSwapsAndReadsPlainMatrices) {
  auto a = Parsed<CompressedMatrix>("[ 0 65535 7 ]");
  CompressedMatrix b;
  a.Scale(-2);
  a.Swap(&b);
  EXPECT_EQ(a.NumCols(), 0);
  EXPECT_EQ(Written(b), " [\n  -0 -131070 -14 ]\n");
  b = Matrix<double>(2, 1);
  EXPECT_EQ(ValuesOf(Matrix<float>(b)), (std::vector<float>{0, 0}));
  b.Clear();
  EXPECT_EQ(b.NumRows(), 0);
}

TEST(Compressed, BadArgumentsChangeNothing) {
  CompressedMatrix kept(Scattered<float>(2, 3, 1));
  const std::string before = Written(kept, true);
  const auto taking = [&](const char* text, int method) {
    return [&, text, method] {
      kept.CopyFromMat(Parsed<Matrix<double>>(text), CompressionMethod(method));
    };
  };
  EXPECT_TRUE(FailsWith(taking("[ 1 nan ]", 6), {"(0, 1) is NaN"}));
  EXPECT_TRUE(FailsWith(taking("[ 1 inf ]", 1), {"too wide"}));
  EXPECT_TRUE(FailsWith(taking("[ -3e38 3e38 ]", 3), {"too wide"}));
  EXPECT_TRUE(FailsWith(taking("[ 1 ]", 0), {"1 to 7"}));
  EXPECT_TRUE(FailsWith([&] { kept.Scale(3e38F); }, {"not finite"}));
  Matrix<float> y(3, 2);
  Vector<float> v(4);
  EXPECT_TRUE(FailsWith([&] { kept.CopyToMat(&y); }, {"CopyToMat", "3 x 2", "2 x 3"}));
  EXPECT_TRUE(FailsWith([&] { kept.CopyToMat(0, 0, &y); }, {"3 rows"}));
  EXPECT_TRUE(FailsWith([&] { kept.CopyRowToVec(0, &v); }, {"2 x 3", "length 4"}));
  EXPECT_TRUE(FailsWith([&] { kept.CopyColToVec(3, &v); }, {"offset 3 of 3"}));
  EXPECT_EQ(Written(kept, true), before);

  taking("[ -inf 300 ]", 6)();
  EXPECT_EQ(Written(kept), " [\n  0 255 ]\n");
}

TEST(Compressed, EmptyEntriesLeaveLaterOnesIntact) {
  for (const std::string& empty :
       {"CM \xff\xff\xff\xff"s + std::string(16, '\0'), "CM " + std::string(16, '\0'),
        Written(CompressedMatrix(), true)}) {
    std::istringstream stream(empty + empty + "key ");
    Matrix<float> matrix(1, 1);
    CompressedMatrix compressed(matrix);
    matrix.Read(stream, true);
    compressed.Read(stream, true);
    EXPECT_EQ(matrix.NumRows() + compressed.NumRows(), 0);
    ExpectToken(stream, true, "key");
  }
}

TEST(Compressed, DamagedInputIsRefused) {
  for (const CompressionMethod method : kOnePerFormat) {
    const CompressedMatrix good(Scattered<float>(3, 2, 1), method);
    const std::string bytes = Written(good, true);
    for (size_t length = 0; length < bytes.size(); ++length) {
      EXPECT_TRUE(Refuses(good, bytes.substr(0, length), true, {"cut off"})) << length;
    }
    const auto with = [&](size_t offset, const std::string& patch) {
      return std::string(bytes).replace(bytes.find(' ') + 1 + offset, patch.size(), patch);
    };
    EXPECT_TRUE(Refuses(good, with(8, "\xff\xff\xff\x7f\xff\xff\xff\x7f"), true, {"cut off"}));
    EXPECT_TRUE(Refuses(good, with(8, "\xff\xff\xff\xff"), true, {"-1 x 2"}));
    EXPECT_TRUE(Refuses(good, with(4, "\xff\xff\xff\x7f"), true, {"range nan"}));
    EXPECT_TRUE(Refuses(good, "C9" + bytes, true, {"'C9CM"}));
    EXPECT_TRUE(Refuses(Vector<float>(), bytes, true, {"found a compressed matrix"}));
  }
}

}  // namespace
}  // namespace kaldi::test
