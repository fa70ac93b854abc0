#include "base/io-funcs.h"

#include <algorithm>
#include <istream>
#include <ostream>
#include <type_traits>

#include "base/kaldi-error.h"
#include "base/number-text.h"

namespace kaldi {
namespace {

using internal::IsSpace;
using internal::Quoted;

constexpr size_t kMaxWordBytes = 4096;
constexpr size_t kShownBytes = 40;

std::string ReadWord(std::istream& is, const char* wanted) {
  std::string word;
  while (IsSpace(is.peek())) is.get();
  while (is.peek() != EOF && !IsSpace(is.peek())) {
    word += static_cast<char>(is.get());
    if (word.size() > kMaxWordBytes) {
      CUMATRIX_THROW << "expected " << wanted << ", found " << Quoted(word, kShownBytes);
    }
  }
  if (word.empty()) CUMATRIX_THROW << "the input is cut off where " << wanted << " should be";
  return word;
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
  *token = ReadWord(is, "a token");
  if (!is.eof()) is.get();
}

void ExpectToken(std::istream& is, bool binary, const std::string& token) {
  std::string found;
  ReadToken(is, binary, &found);
  if (found != token) {
    CUMATRIX_THROW << "expected " << Quoted(token) << ", found " << Quoted(found, kShownBytes);
  }
}

template <class T>
void WriteBasicType(std::ostream& os, bool binary, T value) {
  if (binary) {
    os.put(static_cast<char>(kSizeByte<T>)).write(reinterpret_cast<char*>(&value), sizeof value);
  } else {
    os << internal::NumberText(value) << ' ';
  }
  internal::CheckWritten(os);
}

template <class T>
void ReadBasicType(std::istream& is, bool binary, T* value) {
  if (!binary) {
    const std::string word = ReadWord(is, "a number");
    const auto number = internal::ParseNumber<T>(word);
    if (!number) CUMATRIX_THROW << Quoted(word, kShownBytes) << " is not a number in range";
    *value = *number;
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

#define CUMATRIX_INSTANTIATE(T)                            \
  template void WriteBasicType<T>(std::ostream&, bool, T); \
  template void ReadBasicType<T>(std::istream&, bool, std::add_pointer_t<T>)
CUMATRIX_INSTANTIATE(int32);
CUMATRIX_INSTANTIATE(int64);
CUMATRIX_INSTANTIATE(uint32);
CUMATRIX_INSTANTIATE(uint64);
CUMATRIX_INSTANTIATE(float);
CUMATRIX_INSTANTIATE(double);

namespace internal {

template <class T>
std::vector<T> ReadRawValues(std::istream& is, int64 count) {
  constexpr int64 kValueBytes = sizeof(T);
  constexpr int64 kFirstStep = int64{1} << 18;
  std::vector<T> values;
  for (int64 done = 0; done < count;) {
    const int64 step = std::min(count - done, std::max(done, kFirstStep));
    values.reserve(done + step);
    values.resize(done + step);
    if (!is.read(reinterpret_cast<char*>(values.data() + done), step * kValueBytes)) {
      CUMATRIX_THROW << "the input is cut off after " << done + is.gcount() / kValueBytes << " of "
                     << count << " values";
    }
    done += step;
  }
  return values;
}
template std::vector<float> ReadRawValues(std::istream&, int64);
template std::vector<double> ReadRawValues(std::istream&, int64);
template std::vector<uint32> ReadRawValues(std::istream&, int64);

void CheckWritten(const std::ostream& os) {
  if (os.fail()) CUMATRIX_THROW << "writing to the stream failed";
}

}  // namespace internal
}  // namespace kaldi
