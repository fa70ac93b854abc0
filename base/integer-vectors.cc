// The vectors of integers and of pairs in io-funcs.h. Both are lists of items of `width` integers.
#include <istream>
#include <limits>
#include <ostream>

#include "base/basic-io.h"
#include "base/kaldi-error.h"

namespace kaldi {
namespace {

template <class T>
void WriteItems(std::ostream& os, bool binary, const std::vector<T>& values, size_t width) {
  if (values.size() / width > std::numeric_limits<int32>::max()) {
    CUMATRIX_THROW << "a vector in a file has at most 2^31 - 1 elements";
  }
  if (binary) {
    const auto count = static_cast<int32>(values.size() / width);
    os.put(sizeof(T)).write(reinterpret_cast<const char*>(&count), sizeof count);
    os.write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  } else {
    os << "[ ";
    for (size_t i = 0; i < values.size(); ++i) {
      os << std::to_string(values[i]) << ((i + 1) % width == 0 ? ' ' : ',');
    }
    os << "]\n";
  }
  internal::CheckWritten(os);
}

void Take(std::istream& is, bool binary, char wanted, const char* role) {
  const int found = Peek(is, binary);
  if (found == EOF) CUMATRIX_THROW << "the input is cut off where " << role << " should be";
  if (found != wanted) {
    CUMATRIX_THROW << "expected " << CharToString(wanted) << " as " << role << ", found "
                   << CharToString(static_cast<char>(found));
  }
  is.get();
}

template <class T>
std::vector<T> ReadItems(std::istream& is, bool binary, int64 width) {
  if (binary) {
    Take(is, true, sizeof(T), "the element size of an integer vector");
    const int32 count = internal::ReadRawValues<int32>(is, 1)[0];
    if (count < 0) CUMATRIX_THROW << "bad header: an integer vector of length " << count;
    return internal::ReadRawValues<T>(is, count * width);
  }
  std::vector<T> values;
  const auto read_number = [&](char stop) {
    values.push_back(internal::NumberFrom<T>(internal::ReadWord(is, "an integer or ']'", stop)));
  };
  Take(is, false, '[', "the start of an integer vector");
  while (Peek(is, false) != ']') {
    if (width == 2) {
      read_number(',');
      Take(is, false, ',', "the middle of a pair");
    }
    read_number(']');
  }
  is.get();
  return values;
}

}  // namespace

template <class T>
void WriteIntegerVector(std::ostream& os, bool binary, const std::vector<T>& values) {
  WriteItems(os, binary, values, 1);
}

template <class T>
void ReadIntegerVector(std::istream& is, bool binary, std::vector<T>* values) {
  *values = ReadItems<T>(is, binary, 1);
}

template <class T>
void WriteIntegerPairVector(std::ostream& os, bool binary,
                            const std::vector<std::pair<T, T>>& pairs) {
  std::vector<T> values(2 * pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    values[2 * i] = pairs[i].first;
    values[2 * i + 1] = pairs[i].second;
  }
  WriteItems(os, binary, values, 2);
}

template <class T>
void ReadIntegerPairVector(std::istream& is, bool binary, std::vector<std::pair<T, T>>* pairs) {
  const std::vector<T> values = ReadItems<T>(is, binary, 2);
  pairs->resize(values.size() / 2);
  for (size_t i = 0; i < pairs->size(); ++i) (*pairs)[i] = {values[2 * i], values[2 * i + 1]};
}

#define CUMATRIX_INSTANTIATE(T)                                                                   \
  template void WriteIntegerVector(std::ostream&, bool, const std::vector<T>&);                   \
  template void ReadIntegerVector(std::istream&, bool, std::vector<T>*);                          \
  template void WriteIntegerPairVector(std::ostream&, bool, const std::vector<std::pair<T, T>>&); \
  template void ReadIntegerPairVector(std::istream&, bool, std::vector<std::pair<T, T>>*);
CUMATRIX_FOR_EACH_INTEGER(CUMATRIX_INSTANTIATE)

}  // namespace kaldi
