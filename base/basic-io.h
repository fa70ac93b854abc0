#pragma once

#include <algorithm>
#include <iosfwd>
#include <string>
#include <utility>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi {

/// # Binary and text I/O
///
/// These are the primitives of Kaldi's file formats. Each has a binary and a text form. A failed
/// read leaves its target as it was.

/// If `binary`, it writes `\0B`, the marker that starts a binary object.
void InitKaldiOutputStream(std::ostream& os, bool binary);
/// Consumes that marker if it is there, and sets `binary` to say so. It returns false if the marker
/// is damaged.
bool InitKaldiInputStream(std::istream& is, bool* binary);

/// Writes or reads a token, or throws unless a given one comes next. A token is a word with no
/// white space, such as `<Rbm>`, and a space is written after it.
void WriteToken(std::ostream& os, bool binary, const std::string& token);
void ReadToken(std::istream& is, bool binary, std::string* token);
void ExpectToken(std::istream& is, bool binary, const std::string& token);
/// In text, it expects each word of `text`, with any white space between them. In binary it reads
/// nothing.
void ExpectPretty(std::istream& is, bool binary, const std::string& text);
/// The next character, without consuming it, or -1 at the end. In text, white space is skipped
/// first.
int Peek(std::istream& is, bool binary);
/// The same as Peek, but it looks past a `<`, so the token `<Rbm>` gives `R`.
int PeekToken(std::istream& is, bool binary);

/// Writes or reads a bool, a float, a double or any integer. In text a bool is `T` or `F`, and a
/// number reads back exactly.
template <class T>
void WriteBasicType(std::ostream& os, bool binary, T value);
template <class T>
void ReadBasicType(std::istream& is, bool binary, T* value);
template <>
void WriteBasicType(std::ostream& os, bool binary, bool value);
template <>
void ReadBasicType(std::istream& is, bool binary, bool* value);
/// With `add`, the number that is read is added to `value`.
template <class T>
void ReadBasicType(std::istream& is, bool binary, T* value, bool add) {
  T read{};
  ReadBasicType(is, binary, &read);
  *value = add ? static_cast<T>(*value + read) : read;
}

/// Writes or reads a list of any integer type. In text it is `[ 1 2 ]`.
template <class T>
void WriteIntegerVector(std::ostream& os, bool binary, const std::vector<T>& values);
template <class T>
void ReadIntegerVector(std::istream& is, bool binary, std::vector<T>* values);
/// Writes or reads a list of pairs of integers. In text it is `[ 1,2 3,4 ]`.
template <class T>
void WriteIntegerPairVector(std::ostream& os, bool binary,
                            const std::vector<std::pair<T, T>>& pairs);
template <class T>
void ReadIntegerPairVector(std::istream& is, bool binary, std::vector<std::pair<T, T>>* pairs);

namespace internal {

inline bool IsSpace(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Throws if so many bytes in a row hold no value. A small gzip file can unpack to gigabytes of
/// them.
void CheckBlankRun(int64 bytes);
/// Skips white space, within that limit, and gives the next byte or EOF.
int SkipBlanks(std::streambuf& input);

/// Skips white space, and reads up to the next white space or `stop`. The word is not empty.
/// `wanted` is for messages, such as "a token".
std::string ReadWord(std::istream& is, const char* wanted, char stop = ' ');

/// The number that all of `word` spells. Throws if there is none that fits T.
template <class T>
T NumberFrom(const std::string& word);

/// How many of `count` values deserve memory once `done` of them have arrived: all, if the stream
/// is known to hold them, and else about twice as many. So a false count costs little.
int64 BackedCount(std::istream& is, int64 value_bytes, int64 done, int64 count);

/// Reads values [begin, end) of `count` to `part`. Throws if the input ends early.
void ReadRawPart(std::istream& is, void* part, int64 value_bytes, int64 begin, int64 end,
                 int64 count);

template <class T, class Values = std::vector<T>>
Values ReadRawValues(std::istream& is, int64 count) {
  Values values;
  for (int64 done = 0; done < count;) {
    const int64 end = BackedCount(is, sizeof(T), done, count);
    values.reserve(end);
    values.resize(end);
    ReadRawPart(is, values.data() + done, sizeof(T), done, end, count);
    done = end;
  }
  return values;
}

/// Takes the marker of a binary object if it is next, and says whether it was.
bool ReadBinaryMarker(std::istream& is);

/// Throws if writing to `os` has failed.
void CheckWritten(const std::ostream& os);

}  // namespace internal
}  // namespace kaldi

// clang-format off
#define CUMATRIX_FOR_EACH_INTEGER(Do)                                                  \
  Do(char) Do(signed char) Do(short) Do(int) Do(long) Do(long long) Do(unsigned char) \
  Do(unsigned short) Do(unsigned) Do(unsigned long) Do(unsigned long long)
// clang-format on
