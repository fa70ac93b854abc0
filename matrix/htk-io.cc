#include "matrix/htk-io.h"

#include <endian.h>

#include <bit>
#include <istream>
#include <ostream>
#include <vector>

#include "base/integer-math.h"
#include "base/stream-window.h"
#include "matrix/kaldi-matrix.h"

namespace kaldi {
namespace {

constexpr int kValueBytes = 4, kHeaderBytes = 12;
// The fields of mSampleKind, and the basic kinds that hold 16-bit integers.
constexpr uint16 kBasicKind = 077, kCompressed = 02000, kHasChecksum = 010000,
                 kHasCodebookIndex = 040000;
constexpr uint16 kWaveform = 0, kReflectionIntegers = 5, kDiscrete = 10;

std::vector<uint32> ReadWords(std::istream& is, std::endian order, int64 count) {
  std::vector<uint32> words = internal::ReadRawValues<uint32>(is, count);
  for (uint32& word : words) word = order == std::endian::big ? be32toh(word) : le32toh(word);
  return words;
}

template <class Real>
void ReadRows(std::istream& is, std::endian order, int32 rows, int32 cols, Matrix<Real>* matrix) {
  const std::vector<uint32> words = ReadWords(is, order, int64{rows} * cols);
  matrix->Resize(rows, rows == 0 ? 0 : cols, kUndefined, kStrideEqualNumCols);
  for (size_t i = 0; i < words.size(); ++i) matrix->Data()[i] = std::bit_cast<float>(words[i]);
}

void WriteWords(std::ostream& os, std::endian order, std::vector<uint32> words) {
  for (uint32& word : words) word = order == std::endian::big ? htobe32(word) : htole32(word);
  os.write(reinterpret_cast<const char*>(words.data()),
           static_cast<int64>(words.size()) * kValueBytes);
}

HtkHeader ParseHeader(std::string_view bytes, std::endian order) {
  const auto field = [&](size_t first, size_t count) {
    uint32 value = 0;
    for (size_t i = 0; i < count; ++i)
      value = value << 8 |
              static_cast<uint8>(bytes[first + (order == std::endian::big ? i : count - 1 - i)]);
    return value;
  };
  return {static_cast<int32>(field(0, 4)), static_cast<int32>(field(4, 4)),
          static_cast<int16>(field(8, 2)), static_cast<uint16>(field(10, 2))};
}

HtkHeader ReadHeader(std::istream& is) {
  const std::string bytes = internal::WithContext("in the header", [&] {
    return internal::ReadRawValues<char, std::string>(is, kHeaderBytes);
  });
  if (internal::StartsLikeHtk(bytes, /*is_big_endian=*/false) &&
      !internal::StartsLikeHtk(bytes, /*is_big_endian=*/true)) {
    CUMATRIX_THROW << "it is in little-endian order, and only HTK's usual big-endian order can "
                      "be read; write it without NATURALWRITEORDER";
  }
  const HtkHeader header = ParseHeader(bytes, std::endian::big);
  const int basic = header.mSampleKind & kBasicKind;
  if ((header.mSampleKind & (kCompressed | kHasCodebookIndex)) != 0 || basic == kWaveform ||
      basic == kReflectionIntegers || basic == kDiscrete) {
    CUMATRIX_THROW << "sample kind " << header.mSampleKind << " is compressed or holds integers";
  }
  if (header.mNSamples < 0 || header.mSampleSize < 0 || header.mSampleSize % kValueBytes != 0 ||
      (header.mSampleSize == 0 && header.mNSamples > 0)) {
    CUMATRIX_THROW << "the header claims " << header.mNSamples << " rows of " << header.mSampleSize
                   << " bytes";
  }
  return header;
}

template <class Real>
bool WriteFile(const char* call, std::ostream& os, std::endian order,
               const std::vector<uint32>& header, const MatrixBase<Real>& matrix) {
  WriteWords(os, order, header);
  std::vector<uint32> row(matrix.NumCols());
  for (int32 r = 0; r < matrix.NumRows(); ++r) {
    for (int32 c = 0; c < matrix.NumCols(); ++c)
      row[c] = std::bit_cast<uint32>(static_cast<float>(matrix(r, c)));
    WriteWords(os, order, row);
  }
  if (os.fail()) KALDI_WARN << call << ": writing to the stream failed";
  return !os.fail();
}

}  // namespace

bool internal::StartsLikeHtk(std::string_view start, bool is_big_endian) {
  constexpr int32 kOneSecond = 10000000, kMostFrames = (1 << 24) - 1;
  constexpr int kLastKind = 12;
  if (start.size() < kHeaderBytes) return false;
  const HtkHeader header =
      ParseHeader(start, is_big_endian ? std::endian::big : std::endian::little);
  return header.mNSamples > 0 && header.mNSamples <= kMostFrames && header.mSamplePeriod > 0 &&
         header.mSamplePeriod <= kOneSecond && header.mSampleSize > 0 &&
         header.mSampleSize % 2 == 0 && (header.mSampleKind & kBasicKind) <= kLastKind;
}

template <class Real>
HtkHeader internal::ReadHtkOrThrow(std::istream& is, Matrix<Real>* matrix) {
  const HtkHeader header = ReadHeader(is);
  ReadRows(is, std::endian::big, header.mNSamples, header.mSampleSize / kValueBytes, matrix);
  if ((header.mSampleKind & kHasChecksum) != 0) is.ignore(sizeof(int16));
  return header;
}

template <class Real>
void internal::ReadSphinx(std::istream& is, int32 cols, Matrix<Real>* matrix) {
  const uint32 word =
      WithContext("in the header", [&] { return ReadWords(is, std::endian::little, 1)[0]; });
  // Only the count shows the byte order: one way it is the file's size, or at least is far smaller.
  const int64 little = word, big = be32toh(htole32(word)),
              known = KnownBytes(*is.rdbuf()) / kValueBytes;
  const bool is_big = little != known && (big == known || big < little);
  const int64 count = is_big ? big : little;
  if (count > INT32_MAX || count % cols != 0) {
    CUMATRIX_THROW << "the header claims " << count << " values, which do not make rows of "
                   << cols;
  }
  ReadRows(is, is_big ? std::endian::big : std::endian::little, static_cast<int32>(count / cols),
           cols, matrix);
}

template <class Real>
bool ReadHtk(std::istream& is, Matrix<Real>* matrix, HtkHeader* header) {
  const auto read = [&] {
    const HtkHeader found = internal::ReadHtkOrThrow(is, matrix);
    if (header != nullptr) *header = found;
  };
  return internal::SucceedsOrWarns(read, "cannot read HTK features: ");
}

template <class Real>
bool WriteHtk(std::ostream& os, const MatrixBase<Real>& matrix, HtkHeader header) {
  if (header.mNSamples != matrix.NumRows() ||
      (matrix.NumRows() > 0 && header.mSampleSize != int64{kValueBytes} * matrix.NumCols())) {
    CUMATRIX_THROW << "WriteHtk: the header has " << header.mNSamples << " rows of "
                   << header.mSampleSize << " bytes, for " << internal::Layout(SpanOf(matrix));
  }
  const uint32 size_and_kind = static_cast<uint32>(header.mSampleSize) << 16 | header.mSampleKind;
  return WriteFile("WriteHtk", os, std::endian::big,
                   {static_cast<uint32>(header.mNSamples),
                    static_cast<uint32>(header.mSamplePeriod), size_and_kind},
                   matrix);
}

template <class Real>
bool WriteSphinx(std::ostream& os, const MatrixBase<Real>& matrix) {
  internal::CheckLength("WriteSphinx", SpanOf(matrix).Size());
  return WriteFile("WriteSphinx", os, std::endian::little,
                   {internal::LowWord(SpanOf(matrix).Size())}, matrix);
}

#define CUMATRIX_INSTANTIATE(Real)                                           \
  template HtkHeader internal::ReadHtkOrThrow(std::istream&, Matrix<Real>*); \
  template void internal::ReadSphinx(std::istream&, int32, Matrix<Real>*);   \
  template bool ReadHtk(std::istream&, Matrix<Real>*, HtkHeader*);           \
  template bool WriteHtk(std::ostream&, const MatrixBase<Real>&, HtkHeader); \
  template bool WriteSphinx(std::ostream&, const MatrixBase<Real>&);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi
