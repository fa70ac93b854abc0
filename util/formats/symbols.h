// What the readers and writers of categories share.
#pragma once

#include <string>
#include <vector>

#include "util/formats/raw-array.h"

namespace kaldi::internal {

/// For each column, its symbols, sorted by their bytes. A value is a place in that list.
using Alphabets = std::vector<std::vector<std::string>>;

/// So that an index fits a byte.
constexpr int32 kMostSymbols = 256;

/// Such as "column 2" or "column 2 ('size')". `column` counts from 0, and `name` may be empty.
std::string ColumnText(size_t column, std::string_view name);

/// Throws unless there is an alphabet for each column.
void CheckAlphabetsFit(const Alphabets& alphabets, int64 columns);

/// The value at this place of an array. Throws unless it indexes its column's alphabet.
size_t SymbolIndex(double value, const Alphabets& alphabets, int32 row, int32 col);

/// Gives the array these values, which are floats unless doubles are asked for.
void SetIndexes(const std::vector<uint8>& indexes, bool as_doubles, RawArray* array);

}  // namespace kaldi::internal
