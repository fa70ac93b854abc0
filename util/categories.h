// Arrays whose values stand for symbols, such as an alignment's letters or a survey's answers.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "util/array-names.h"
#include "util/formats/symbols.h"
#include "util/stored-array.h"

namespace kaldi::internal {

/// Makes the values floats that index `wanted`, which need not be sorted. A number, or a symbol
/// that spells one, also matches a symbol of the same value. Throws if a value has no match.
void Recode(const Alphabets& wanted, StoredArray* array);

/// For each column, the symbols of both. Either may have no columns. Throws past kMostSymbols.
Alphabets Merged(const Alphabets& a, const Alphabets& b);

/// A record for each row, named 1, 2 and so on. Throws unless every symbol is one letter, digit or
/// gap.
void WriteFasta(std::ostream& os, const MatrixBase<float>& indexes, const Alphabets& alphabets);

/// CSV or TSV, with a header if there are names.
void WriteCategories(std::ostream& os, const MatrixBase<float>& indexes, const Alphabets& alphabets,
                     const Names& column_names, char separator);

/// The same for numbers.
void WriteNamedNumbers(std::ostream& os, const MatrixBase<float>& numbers,
                       const Names& column_names, char separator);

}  // namespace kaldi::internal
