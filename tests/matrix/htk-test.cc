#include "tests/support/support.h"

namespace kaldi::test {
namespace {

using namespace std::string_literals;

// The row (1, -2), with a period of 100,000 and sample kind 9, as Kaldi writes it.
const std::string kHtk = "\0\0\0\1\0\1\x86\xa0\0\x08\0\x09\x3f\x80\0\0\xc0\0\0\0"s;
const std::string kSphinx = "\2\0\0\0\0\0\x80\x3f\0\0\0\xc0"s;

TEST(Htk, ReadsAndWritesKaldisBytes) {
  std::istringstream input(kHtk);
  Matrix<double> matrix;
  HtkHeader header{};
  ASSERT_TRUE(ReadHtk(input, &matrix, &header));
  EXPECT_EQ(ValuesOf(matrix), (std::vector<double>{1, -2}));
  EXPECT_EQ(header.mSamplePeriod, 100000);
  std::ostringstream output;
  EXPECT_TRUE(WriteHtk(output, matrix, header) && WriteSphinx(output, matrix));
  EXPECT_EQ(output.str(), kHtk + kSphinx);
  header.mSampleSize = 4;
  EXPECT_TRUE(FailsWith([&] { WriteHtk(output, matrix, header); }, {"4 bytes", "1 x 2"}));
}

TEST(Htk, ABadFileLeavesTheMatrixAlone) {
  const auto changed = [](size_t at, char byte) {
    return std::string(kHtk).replace(at, 1, 1, byte);
  };
  // Cut off twice; too many rows; negative rows; an odd size; compressed; a waveform.
  for (const std::string& file :
       {kHtk.substr(0, 5), kHtk.substr(0, 19), changed(0, '\x7f'), changed(0, '\xff'),
        changed(9, 7), changed(10, 4), changed(11, 0)}) {
    std::istringstream input(file);
    Matrix<float> matrix(3, 3);
    EXPECT_FALSE(ReadHtk(input, &matrix, nullptr));
    EXPECT_EQ(matrix.NumRows(), 3);
  }
}

}  // namespace
}  // namespace kaldi::test
