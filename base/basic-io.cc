#include "base/basic-io.h"

#include <algorithm>
#include <istream>
#include <ostream>
#include <type_traits>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "base/stream-window.h"

namespace kaldi {
namespace {

using internal::IsSpace;
using internal::Quoted;

constexpr size_t kMaxWordBytes = 4096;
constexpr size_t kShownBytes = 40;

/// The type through which T goes to and from text.
template <class T>
using Widest = std::conditional_t<std::is_floating_point_v<T>, T,
                                  std::conditional_t<std::is_signed_v<T>, int64, uint64>>;

/// Set while the stream lacks a '<' that PeekToken took. One that has just refilled its buffer may
/// be unable to take a character back.
long& OwedBracket(std::istream& is) {
  static const int slot = std::ios::xalloc();
  return is.iword(slot);
}

template <class T>
T ReadRaw(std::istream& is) {
  T value{};
  if (!is.read(reinterpret_cast<char*>(&value), sizeof value)) {
    CUMATRIX_THROW << "the input is cut off inside a number";
  }
  return value;
}

template <class T>
constexpr int kSizeByte = (std::is_signed_v<T> ? 1 : -1) * static_cast<int>(sizeof(T));

}  // namespace

void InitKaldiOutputStream(std::ostream& os, bool binary) {
  if (binary) os.write("\0B", 2);
  os.precision(std::max<std::streamsize>(os.precision(), 7));  // For the caller's own numbers.
}

bool InitKaldiInputStream(std::istream& is, bool* binary) {
  *binary = is.peek() == '\0';
  if (!*binary) return true;
  is.get();
  return is.get() == 'B';
}

void WriteToken(std::ostream& os, bool /*binary*/, const std::string& token) {
  if (token.empty() || std::any_of(token.begin(), token.end(), IsSpace)) {
    CUMATRIX_THROW << "WriteToken: " << Quoted(token) << " is empty or holds white space";
  }
  internal::CheckWritten(os << token << ' ');
}

void ReadToken(std::istream& is, bool /*binary*/, std::string* token) {
  *token = internal::ReadWord(is, "a token");
  if (!is.eof()) is.get();
}

void ExpectToken(std::istream& is, bool binary, const std::string& token) {
  std::string found;
  ReadToken(is, binary, &found);
  if (found != token) {
    CUMATRIX_THROW << "expected " << Quoted(token) << ", found " << Quoted(found, kShownBytes);
  }
}

void ExpectPretty(std::istream& is, bool binary, const std::string& text) {
  std::istringstream words(binary ? "" : text);
  for (std::string word; words >> word;) {
    const std::string found = internal::ReadWord(is, word.c_str());
    if (found != word)
      CUMATRIX_THROW << "expected " << internal::Quoted(word) << ", but found "
                     << internal::Quoted(found);
  }
}

int Peek(std::istream& is, bool binary) {
  if (OwedBracket(is) != 0) return '<';
  for (int64 skipped = 1; !binary && IsSpace(is.peek()); is.get())
    internal::CheckBlankRun(skipped++);
  return is.peek();
}

void internal::CheckBlankRun(int64 bytes) {
  if (bytes > int64{64} << 20)
    CUMATRIX_THROW << "it has a stretch with no values that is longer than the limit of 64 MiB";
}

int internal::SkipBlanks(std::streambuf& input) {
  int next = input.sgetc();
  for (int64 skipped = 1; IsSpace(next); next = input.snextc()) CheckBlankRun(skipped++);
  return next;
}

int PeekToken(std::istream& is, bool binary) {
  if (Peek(is, binary) != '<' || OwedBracket(is) != 0) return is.peek();
  is.get();
  const int next = is.peek();
  OwedBracket(is) = is.rdbuf()->sputbackc('<') == EOF ? 1 : 0;
  return next;
}

template <>
void WriteBasicType(std::ostream& os, bool binary, bool value) {
  internal::CheckWritten(os << (value ? 'T' : 'F') << (binary ? "" : " "));
}

template <>
void ReadBasicType(std::istream& is, bool binary, bool* value) {
  const int letter = Peek(is, binary);
  if (letter == EOF) CUMATRIX_THROW << "the input is cut off where T or F should be";
  if (letter != 'T' && letter != 'F') {
    CUMATRIX_THROW << "expected T or F, found " << CharToString(static_cast<char>(letter));
  }
  *value = is.get() == 'T';
}

template <class T>
void WriteBasicType(std::ostream& os, bool binary, T value) {
  if (binary) {
    os.put(static_cast<char>(kSizeByte<T>)).write(reinterpret_cast<char*>(&value), sizeof value);
  } else {
    os << internal::NumberText<Widest<T>>(value) << ' ';
  }
  internal::CheckWritten(os);
}

template <class T>
void ReadBasicType(std::istream& is, bool binary, T* value) {
  if (!binary) {
    *value = internal::NumberFrom<T>(internal::ReadWord(is, "a number"));
    return;
  }
  const auto size = ReadRaw<int8>(is);
  if (size == kSizeByte<T>) {
    *value = ReadRaw<T>(is);
  } else if (std::is_floating_point_v<T> && (size == 4 || size == 8)) {
    *value = static_cast<T>(size == 4 ? ReadRaw<float>(is) : ReadRaw<double>(is));
  } else {
    CUMATRIX_THROW << "expected a number with size byte " << kSizeByte<T> << ", found " << +size;
  }
}

namespace internal {

std::string ReadWord(std::istream& is, const char* wanted, char stop) {
  std::string word;
  if (Peek(is, false) == EOF)
    CUMATRIX_THROW << "the input is cut off where " << wanted << " should be";
  do {
    word += std::exchange(OwedBracket(is), 0) != 0 ? '<' : static_cast<char>(is.get());
    if (word.size() > kMaxWordBytes) {
      CUMATRIX_THROW << "expected " << wanted << ", found " << Quoted(word, kShownBytes);
    }
  } while (is.peek() != EOF && is.peek() != stop && !IsSpace(is.peek()));
  return word;
}

template <class T>
T NumberFrom(const std::string& word) {
  const auto number = ParseNumber<Widest<T>>(word);
  if (!number || (std::is_integral_v<T> && static_cast<T>(*number) != *number)) {
    CUMATRIX_THROW << Quoted(word, kShownBytes) << " is not a number in range";
  }
  return static_cast<T>(*number);
}

int64 BackedCount(std::istream& is, int64 value_bytes, int64 done, int64 count) {
  constexpr int64 kTrustedBytes = int64{1} << 20;
  const int64 most = std::max(2 * done, kTrustedBytes / value_bytes);
  if (count <= most || count - done <= KnownBytes(*is.rdbuf()) / value_bytes) return count;
  // By halves of the whole, so that the last step's two copies fit in the size of the result.
  while (count > most) count -= count / 2;
  return count;
}

void ReadRawPart(std::istream& is, void* part, int64 value_bytes, int64 begin, int64 end,
                 int64 count) {
  if (!is.read(static_cast<char*>(part), (end - begin) * value_bytes)) {
    CUMATRIX_THROW << "the input is cut off after " << begin + is.gcount() / value_bytes << " of "
                   << count << " values";
  }
}

bool ReadBinaryMarker(std::istream& is) {
  bool binary = false;
  if (!InitKaldiInputStream(is, &binary)) {
    CUMATRIX_THROW << (is.eof() ? "the input is cut off in the binary marker"
                                : "this is not a Kaldi object: a zero byte is not followed by 'B'");
  }
  return binary;
}

void CheckWritten(const std::ostream& os) {
  if (os.fail()) CUMATRIX_THROW << "writing to the stream failed";
}

}  // namespace internal

#define CUMATRIX_INSTANTIATE(T)                            \
  template T internal::NumberFrom<T>(const std::string&);  \
  template void WriteBasicType<T>(std::ostream&, bool, T); \
  template void ReadBasicType<T>(std::istream&, bool, T*);
CUMATRIX_FOR_EACH_INTEGER(CUMATRIX_INSTANTIATE)
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi
