#include "matrix/formats/npy-codec.h"

#include <optional>
#include <ostream>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "matrix/staging.h"

namespace kaldi::internal {
namespace {

constexpr size_t kMaxAxes = 64;  // NumPy's own limit.
constexpr int64 kMaxHeaderBytes = int64{1} << 20;

/// Reads the few literals that a header has, and never evaluates anything.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {
    while (!rest_.empty() && IsSpace(rest_.back())) rest_.remove_suffix(1);
  }

  ArrayHeader Parse() {
    std::optional<ElementType> type;
    std::optional<bool> is_fortran;
    std::optional<std::vector<int64>> shape;
    TakeList("{", "}", [&] {
      const std::string_view key = TakeString();
      Expect(":");
      if (key == "descr") {
        if (Take("[")) CUMATRIX_THROW << "the array holds records; save one field of it";
        type = ElementType::Named(TakeString());
      } else if (key == "fortran_order") {
        is_fortran = Take("True");
        if (!*is_fortran) Expect("False");
      } else if (key == "shape") {
        shape.emplace();
        TakeList("(", ")", [&] { shape->push_back(TakeSize()); });
      } else {
        CUMATRIX_THROW << "unknown key " << Quoted(key, 40);
      }
    });
    if (!rest_.empty()) Fail("its end");
    if (!type || !is_fortran || !shape)
      CUMATRIX_THROW << "descr, fortran_order or shape is missing";
    if (shape->size() > kMaxAxes) CUMATRIX_THROW << "an array has at most " << kMaxAxes << " axes";
    return {*type, *is_fortran, *shape};
  }

 private:
  void SkipSpaces() {
    while (!rest_.empty() && IsSpace(rest_.front())) rest_.remove_prefix(1);
  }

  [[noreturn]] void Fail(std::string_view wanted) {
    SkipSpaces();
    CUMATRIX_THROW << "expected " << wanted << ", found " << Quoted(rest_, 20);
  }

  bool Take(std::string_view word) {
    SkipSpaces();
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void Expect(std::string_view word) {
    if (!Take(word)) Fail(Quoted(word));
  }

  template <class TakeItem>
  void TakeList(const char* open, const char* close, const TakeItem& take_item) {
    for (Expect(open); !Take(close);) {
      take_item();
      if (!Take(",")) return Expect(close);
    }
  }

  std::string_view TakeString() {
    const char* quote = Take("'") ? "'" : Take("\"") ? "\"" : nullptr;
    if (quote == nullptr) Fail("a string");
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    Expect(quote);
    return text;
  }

  int64 TakeSize() {
    const size_t digits = std::min(rest_.find_first_not_of("0123456789"), rest_.size());
    const auto size = ParseNumber<int64>(rest_.substr(0, digits));
    if (!size) Fail("a size below 2^63");
    rest_.remove_prefix(digits);
    Take("L");  // Python 2 marked long integers.
    return *size;
  }

  std::string_view rest_;
};

ArrayHeader ReadHeader(std::istream& is) {
  const auto start = ReadRawValues<char, std::string>(is, kNpySignature.size() + 2);
  if (!start.starts_with(kNpySignature)) {
    CUMATRIX_THROW << "expected NumPy's signature, found " << Quoted(start);
  }
  const int version = static_cast<uint8>(start[kNpySignature.size()]);
  if (version < 1 || version > 3) CUMATRIX_THROW << "version " << version << " is not 1, 2 or 3";
  const std::vector<uint8> little_endian = ReadRawValues<uint8>(is, version == 1 ? 2 : 4);
  int64 length = 0;
  for (size_t i = 0; i < little_endian.size(); ++i) length |= int64{little_endian[i]} << (8 * i);
  if (length > kMaxHeaderBytes) CUMATRIX_THROW << "it claims " << length << " bytes, over 1 MiB";
  return HeaderParser(ReadRawValues<char, std::string>(is, length)).Parse();
}

void WriteHeader(std::ostream& os, const ArrayHeader& header) {
  constexpr size_t kAlignment = 64, kBytesBefore = 10, kRoomForSize = 21;
  const std::vector<int64>& shape = header.shape;
  if (shape.size() > kMaxAxes) CUMATRIX_THROW << "NumPy takes at most " << kMaxAxes << " axes";
  std::string sizes;
  for (const int64 size : shape) sizes += (sizes.empty() ? "" : ", ") + std::to_string(size);
  std::string text = "{'descr': '" + header.type.Code() +
                     "', 'fortran_order': " + (header.is_fortran ? "True" : "False") +
                     ", 'shape': (" + sizes + (shape.size() == 1 ? ",), }" : "), }");
  if (!shape.empty()) {  // Spare room lets a program append to the file.
    const int64 slowest = header.is_fortran ? shape.back() : shape.front();
    text.append(kRoomForSize - std::to_string(slowest).size(), ' ');
  }
  text.append(kAlignment - (kBytesBefore + text.size() + 1) % kAlignment, ' ') += '\n';
  os << kNpySignature << '\1' << '\0' << static_cast<char>(text.size() % 256)
     << static_cast<char>(text.size() / 256) << text;
}

/// The elements of an array of `shape`, with its axes in reverse order. It has two or more.
template <class Real>
HostValues<Real> WithAxesReversed(const Real* from, int64 count, const std::vector<int64>& shape) {
  HostValues<Real> reversed;
  if (count == 0) return reversed;
  reversed.resize(count);
  constexpr int64 kTile = 32;
  const int64 first = shape.front(), last = shape.back(), middle = count / first / last;
  for (int64 place = 0; place < middle; ++place) {
    int64 new_place = 0;
    for (int64 axis = std::ssize(shape) - 2, rest = place; axis > 0; rest /= shape[axis--]) {
      new_place = new_place * shape[axis] + rest % shape[axis];
    }
    for (int64 top = 0; top < first; top += kTile) {
      for (int64 j = 0; j < last; ++j) {
        Real* to = reversed.data() + (j * middle + new_place) * first;
        for (int64 i = top; i < std::min(top + kTile, first); ++i) {
          to[i] = from[(i * middle + place) * last + j];
        }
      }
    }
  }
  return reversed;
}

}  // namespace

ArrayHeader ReadNpyHeader(std::istream& is) {
  return WithContext("in the NumPy header", [&] { return ReadHeader(is); });
}

template <class Real>
HostValues<Real> ReadNpyValues(std::istream& is, const ArrayHeader& header, int64 count) {
  HostValues<Real> values = ReadElementsAs<Real>(is, header.type, count);
  if (!header.is_fortran || header.shape.size() < 2) return values;
  return WithAxesReversed(values.data(), count, {header.shape.rbegin(), header.shape.rend()});
}

template <class Real>
void WriteNpy(std::ostream& os, const Span<Real>& span, const ArrayHeader& header) {
  WriteHeader(os, header);
  if (!header.is_fortran) return WriteElements(os, span, header.type);
  const Storage<Real> whole = CopyOnDevice("Write", CpuDevice(), span);
  const DenseValues<Real> reversed{span.rows, span.cols,
                                   WithAxesReversed(whole.span.data, span.Size(), header.shape)};
  WriteElements(os, reversed.View(), header.type);
}

template HostValues<float> ReadNpyValues(std::istream&, const ArrayHeader&, int64);
template HostValues<double> ReadNpyValues(std::istream&, const ArrayHeader&, int64);
template void WriteNpy(std::ostream&, const Span<float>&, const ArrayHeader&);
template void WriteNpy(std::ostream&, const Span<double>&, const ArrayHeader&);

}  // namespace kaldi::internal
