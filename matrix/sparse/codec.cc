#include "matrix/sparse/codec.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "matrix/cpu/tasks.h"
#include "matrix/views.h"

namespace kaldi::internal {
namespace {

template <class Code>
constexpr int kSteps = std::numeric_limits<Code>::max();

template <class T>
T LoadAt(const uint8* bytes, int64 index) {
  T value;
  std::memcpy(&value, bytes + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void StoreAt(uint8* bytes, int64 index, const T& value) {
  std::memcpy(bytes + index * sizeof(T), &value, sizeof(T));
}

template <class Code>
Code NearestStep(const CodeHeader& header, float x) {
  const float fraction = std::clamp((x - header.min) / header.range, 0.0F, 1.0F);
  return static_cast<Code>(fraction * kSteps<Code> + 0.499);
}

/// Calls body(the start, the length) on runs that cover `span`. Where neither it nor the codes have
/// gaps, a run goes on past the end of a row, since the rows of features are short.
template <class Real, class Body>
void ForEachRunOf(const Span<Real>& span, int64 code_stride, const Body& body) {
  const bool has_gaps = span.stride != span.cols || code_stride != span.cols;
  const Extent runs = has_gaps ? span.Shape() : Extent{1, span.Size()};
  cpu::ForEachChunk(span.Size(),
                    [&](int64 begin, int64 end) { cpu::ForEachRun(runs, begin, end, body); });
}

template <class Code, class Real>
void EncodeSteps(const Span<Real>& x, Codes* codes) {
  ForEachRunOf(x, x.cols, [&](Position start, int64 length) {
    const CodeHeader header = codes->header;
    const Real* from = x.Row(start.row) + start.col;
    uint8* to = codes->bytes.data() + (start.row * x.cols + start.col) * sizeof(Code);
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 i = 0; i < length; ++i) {
      StoreAt(to, i, NearestStep<Code>(header, static_cast<float>(from[i])));
    }
  });
}

template <class Code, class Real>
void DecodeSteps(const Codes& codes, Position corner, const Span<Real>& y) {
  ForEachRunOf(y, codes.header.cols, [&](Position start, int64 length) {
    const CodeHeader header = codes.header;
    const auto step = static_cast<float>(header.range * (1.0 / kSteps<Code>));
    const int64 first = (corner.row + start.row) * header.cols + corner.col + start.col;
    const uint8* from = codes.bytes.data() + first * sizeof(Code);
    Real* to = y.Row(start.row) + start.col;
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 i = 0; i < length; ++i) {
      to[i] = header.min + static_cast<float>(LoadAt<Code>(from, i)) * step;
    }
  });
}

using Knots = std::array<uint16, 4>;
using ValueTable = std::array<float, 256>;
constexpr int64 kKnotBytes = sizeof(Knots);

int64 ColumnStart(const CodeHeader& header, int64 col) {
  return kKnotBytes * header.cols + col * header.rows;
}

/// Bytes 0, 64, 192 and 255 stand for a column's least value, quartiles and greatest value.
class ColumnScale {
 public:
  ColumnScale(const CodeHeader& header, const Knots& knots) {
    const float step = header.range * 1.52590218966964e-05F;  // 1 / 65535
    for (int i = 0; i < 4; ++i) at_[i] = header.min + step * static_cast<float>(knots[i]);
  }

  uint8 ByteOf(float x) const {
    const int piece = (x >= at_[1] ? 1 : 0) + (x >= at_[2] ? 1 : 0);
    const int width = kBytes[piece + 1] - kBytes[piece];
    const float fraction = (x - at_[piece]) / (at_[piece + 1] - at_[piece]);
    const double steps = fraction * static_cast<float>(width) + 0.5;
    // Knots that round to one float give a fraction that is not finite.
    const int taken = steps >= 0 && steps < 0x1p31 ? static_cast<int>(steps) : 0;
    return static_cast<uint8>(kBytes[piece] + std::min(taken, width));
  }

  float ValueOf(int byte) const {
    return ValueIn(byte <= kBytes[1] ? 0 : byte <= kBytes[2] ? 1 : 2, byte);
  }

  void Tabulate(ValueTable* table) const {
    for (int byte = 0; byte <= kBytes[1]; ++byte) (*table)[byte] = ValueIn(0, byte);
    for (int byte = kBytes[1] + 1; byte <= kBytes[2]; ++byte) (*table)[byte] = ValueIn(1, byte);
    for (int byte = kBytes[2] + 1; byte <= kBytes[3]; ++byte) (*table)[byte] = ValueIn(2, byte);
  }

 private:
  static constexpr std::array<int, 4> kBytes = {0, 64, 192, 255};

  float ValueIn(int piece, int byte) const {
    const float rise = (at_[piece + 1] - at_[piece]) * static_cast<float>(byte - kBytes[piece]);
    return static_cast<float>(at_[piece] + rise * (1.0 / (kBytes[piece + 1] - kBytes[piece])));
  }

  std::array<float, 4> at_{};
};

/// Reorders `column`. The knots rise strictly.
Knots ChooseKnots(const CodeHeader& header, float* column) {
  const int64 size = header.rows, quarter = size / 4;
  const auto ranks = size < 5 ? std::array<int64, 4>{0, 1, 2, 3}
                              : std::array<int64, 4>{0, quarter, 3 * quarter, size - 1};
  if (size < 5) {
    std::sort(column, column + size);
  } else {
    std::nth_element(column, column + ranks[1], column + size);
    std::nth_element(column + ranks[1] + 1, column + ranks[2], column + size);
    std::iter_swap(column, std::min_element(column, column + ranks[1]));
    std::iter_swap(column + ranks[3], std::max_element(column + ranks[2], column + size));
  }
  Knots knots{};
  for (int i = 0, least = 0; i < 4; least = knots[i++] + 1) {
    const int step = ranks[i] < size ? NearestStep<uint16>(header, column[ranks[i]]) : 0;
    knots[i] = static_cast<uint16>(std::clamp(step, least, kSteps<uint16> - 3 + i));
  }
  return knots;
}

template <class Real>
void EncodeQuartiles(const Span<Real>& x, Codes* codes) {
  std::vector<float> column(x.rows), reordered;
  for (int64 col = 0; col < x.cols; ++col) {
    for (int64 row = 0; row < x.rows; ++row) column[row] = static_cast<float>(x.Row(row)[col]);
    reordered = column;
    const Knots knots = ChooseKnots(codes->header, reordered.data());
    StoreAt(codes->bytes.data(), col, knots);
    const ColumnScale scale(codes->header, knots);
    std::transform(column.begin(), column.end(), &codes->bytes[ColumnStart(codes->header, col)],
                   [&scale](float value) { return scale.ByteOf(value); });
  }
}

/// Decodes kWidth columns of `y` from `left` on, through a table of each one's 256 values.
template <int kWidth, class Real>
void DecodeStrip(const Codes& codes, Position corner, const Span<Real>& y, int64 left) {
  std::array<ValueTable, kWidth> tables;
  std::array<const uint8*, kWidth> columns;
  for (int c = 0; c < kWidth; ++c) {
    const int64 col = corner.col + left + c;
    ColumnScale(codes.header, LoadAt<Knots>(codes.bytes.data(), col)).Tabulate(&tables[c]);
    columns[c] = &codes.bytes[ColumnStart(codes.header, col) + corner.row];
  }
  Real* to = y.data + left;
  for (int64 row = 0, rows = y.rows, stride = y.stride; row < rows; ++row) {
    for (int c = 0; c < kWidth; ++c) to[row * stride + c] = tables[c][columns[c][row]];
  }
}

template <class Real>
void DecodeBand(const Codes& codes, Position corner, const Span<Real>& y) {
  constexpr int kStripWidth = 8, kRowsWorthTables = 24;
  int64 left = 0;
  if (y.rows >= kRowsWorthTables) {
    for (; left + kStripWidth <= y.cols; left += kStripWidth)
      DecodeStrip<kStripWidth>(codes, corner, y, left);
    for (; left < y.cols; ++left) DecodeStrip<1>(codes, corner, y, left);
  }
  for (; left < y.cols; ++left) {
    const ColumnScale scale(codes.header, LoadAt<Knots>(codes.bytes.data(), corner.col + left));
    const uint8* from = &codes.bytes[ColumnStart(codes.header, corner.col + left) + corner.row];
    for (int64 row = 0; row < y.rows; ++row) y.Row(row)[left] = scale.ValueOf(from[row]);
  }
}

// Bytes lie by column and values by row, so they meet in bands of rows that fit the cache.
template <class Real>
void DecodeQuartiles(const Codes& codes, Position corner, const Span<Real>& y) {
  constexpr int32 kBandRows = 2048;
  cpu::ForEachTask(y.Size(), DivideRoundingUp(y.rows, kBandRows), [&](int64 band) {
    const auto top = static_cast<int32>(band * kBandRows);
    DecodeBand(codes, {corner.row + top, corner.col},
               BlockOf(y, top, std::min(y.rows - top, +kBandRows), 0, y.cols));
  });
}

Codes BlankCodes(CodeFormat format, const CodeHeader& header) {
  return {format, header, Codes::Bytes(CodeBytes(format, {header.rows, header.cols}))};
}

}  // namespace

int64 CodeBytes(CodeFormat format, Extent shape) {
  if (format == CodeFormat::kQuartiles) return (kKnotBytes + shape.rows) * shape.cols;
  return shape.rows * shape.cols * (format == CodeFormat::kTwoBytes ? 2 : 1);
}

template <class Real>
Codes Encode(const Span<Real>& x, CodeFormat format, float min, float range) {
  Codes codes = BlankCodes(format, {min, range, x.rows, x.cols});
  if (format == CodeFormat::kQuartiles) EncodeQuartiles(x, &codes);
  if (format == CodeFormat::kTwoBytes) EncodeSteps<uint16>(x, &codes);
  if (format == CodeFormat::kOneByte) EncodeSteps<uint8>(x, &codes);
  return codes;
}

template <class Real>
void Decode(const Codes& codes, Position corner, const Span<Real>& y) {
  if (y.Empty()) return;
  if (codes.format == CodeFormat::kQuartiles) DecodeQuartiles(codes, corner, y);
  if (codes.format == CodeFormat::kTwoBytes) DecodeSteps<uint16>(codes, corner, y);
  if (codes.format == CodeFormat::kOneByte) DecodeSteps<uint8>(codes, corner, y);
}

Codes CodesOfBlock(const Codes& codes, Position corner, int32 rows, int32 cols) {
  const CodeHeader& whole = codes.header;
  Codes block = BlankCodes(codes.format, {whole.min, whole.range, rows, cols});
  const auto source_row = [&](int64 row) {
    return std::clamp<int64>(corner.row + row, 0, whole.rows - 1);
  };
  uint8* to = block.bytes.data();
  if (codes.format == CodeFormat::kQuartiles) {
    to = std::copy_n(&codes.bytes[corner.col * kKnotBytes], cols * kKnotBytes, to);
    for (int64 col = 0; col < cols; ++col) {
      const uint8* from = &codes.bytes[ColumnStart(whole, corner.col + col)];
      for (int64 row = 0; row < rows; ++row) *to++ = from[source_row(row)];
    }
  } else {
    const int64 width = CodeBytes(codes.format, {1, 1});
    for (int64 row = 0; row < rows; ++row) {
      const int64 first = source_row(row) * whole.cols + corner.col;
      to = std::copy_n(&codes.bytes[first * width], cols * width, to);
    }
  }
  return block;
}

template Codes Encode(const Span<float>&, CodeFormat, float, float);
template Codes Encode(const Span<double>&, CodeFormat, float, float);
template void Decode(const Codes&, Position, const Span<float>&);
template void Decode(const Codes&, Position, const Span<double>&);

}  // namespace kaldi::internal
