// Numbers and lists of them, as the entries of a table. In binary, each number has its size byte,
// and a list starts with its length. In text an entry is one line, with no brackets.
#pragma once

#include <istream>
#include <limits>
#include <ostream>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/basic-io.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"

namespace kaldi::internal {

/// Skips spaces, and gives the next character: '\n' for any line end, and at the end of the input.
inline int PeekInLine(std::istream& is) {
  std::streambuf& input = *is.rdbuf();
  int c = input.sgetc();
  while (IsSpace(c) && c != '\n' && c != '\r') c = input.snextc();
  return c == EOF || c == '\r' ? '\n' : c;
}

/// Says whether only spaces are left of the line, and then takes its end.
inline bool TakeLineEnd(std::istream& is) {
  if (PeekInLine(is) != '\n') return false;
  std::streambuf& input = *is.rdbuf();
  if (input.sbumpc() == '\r' && input.sgetc() == '\n') input.sbumpc();
  return true;
}

inline void CheckLineFollows(std::istream& is) {
  if (is.peek() == EOF) CUMATRIX_THROW << "the input is cut off where a line should be";
}

/// How one item of a list, or the whole entry, is stored.
template <class Basic>
struct Listed {
  static void Write(std::ostream& os, bool binary, Basic value) {
    WriteBasicType(os, binary, value);
  }
  static Basic ReadBinary(std::istream& is) {
    Basic value{};
    ReadBasicType(is, true, &value);
    return value;
  }
  static Basic ReadText(std::istream& is) {
    if (TakeLineEnd(is)) CUMATRIX_THROW << "the line ends where a number should be";
    if constexpr (std::is_same_v<Basic, bool>) {
      bool value = false;
      ReadBasicType(is, false, &value);
      return value;
    } else {
      return NumberFrom<Basic>(ReadWord(is, "a number", ';'));
    }
  }
};

template <class Basic>
struct Listed<std::pair<Basic, Basic>> {
  using Pair = std::pair<Basic, Basic>;
  static void Write(std::ostream& os, bool binary, const Pair& pair) {
    WriteBasicType(os, binary, pair.first);
    WriteBasicType(os, binary, pair.second);
  }
  static Pair ReadBinary(std::istream& is) {
    return {Listed<Basic>::ReadBinary(is), Listed<Basic>::ReadBinary(is)};
  }
  static Pair ReadText(std::istream& is) {
    return {Listed<Basic>::ReadText(is), Listed<Basic>::ReadText(is)};
  }
};

template <class T>
inline constexpr bool kIsList = false;
template <class Item>
inline constexpr bool kIsList<std::vector<Item>> = true;

/// In text, a ';' stands between pairs, and after each list in a list.
template <class Item>
struct Listed<std::vector<Item>> {
  static constexpr bool kHasPairs = !std::is_arithmetic_v<Item> && !kIsList<Item>;

  static void Write(std::ostream& os, bool binary, const std::vector<Item>& items) {
    if (items.size() > std::numeric_limits<int32>::max()) {
      CUMATRIX_THROW << "a list in a file has at most 2^31 - 1 items";
    }
    if (binary) WriteBasicType(os, true, static_cast<int32>(items.size()));
    for (size_t i = 0; i < items.size(); ++i) {
      Listed<Item>::Write(os, binary, items[i]);
      if (!binary && (kIsList<Item> || (kHasPairs && i + 1 < items.size()))) os << "; ";
    }
  }

  static std::vector<Item> ReadBinary(std::istream& is) {
    const int32 count = Listed<int32>::ReadBinary(is);
    if (count < 0) CUMATRIX_THROW << "bad header: a list of length " << count;
    std::vector<Item> items;
    items.reserve(std::min(count, kIsList<Item> ? 16 : 1024));  // The count may be false.
    for (int32 i = 0; i < count; ++i) items.push_back(Listed<Item>::ReadBinary(is));
    return items;
  }

  /// Reads up to the end of the line, or in a list of numbers up to a ';'. It takes neither.
  static std::vector<Item> ReadText(std::istream& is) {
    std::vector<Item> items;
    for (int c = PeekInLine(is); c != '\n' && (c != ';' || kIsList<Item>); c = PeekInLine(is)) {
      items.push_back(Listed<Item>::ReadText(is));
      if (std::is_arithmetic_v<Item>) continue;
      if (PeekInLine(is) == ';') {
        is.get();
      } else if (kIsList<Item> || PeekInLine(is) != '\n') {
        CUMATRIX_THROW << "expected ';' after item " << items.size() << " of the list";
      }
    }
    return items;
  }
};

template <class T>
void WriteListed(std::ostream& os, bool binary, const T& value) {
  Listed<T>::Write(os, binary, value);
  CheckWritten(binary ? os : os << '\n');
}

template <class T>
void ReadListed(std::istream& is, bool binary, T* value) {
  if (!binary) CheckLineFollows(is);
  if (const int c = is.peek(); binary && !std::is_same_v<T, bool> && c >= 'A' && c <= 'Z') {
    CUMATRIX_THROW << "expected a number or a list of them, found a matrix, vector or other object";
  }
  *value = binary ? Listed<T>::ReadBinary(is) : Listed<T>::ReadText(is);
  if (!binary && !TakeLineEnd(is)) {
    CUMATRIX_THROW << "expected the end of the line, found " << Quoted(ReadWord(is, "more"), 40);
  }
}

}  // namespace kaldi::internal
