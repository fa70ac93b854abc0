// The writers of categories.h.
#include <ostream>

#include "base/number-text.h"
#include "matrix/dense-text.h"
#include "util/categories.h"
#include "util/formats/csv-quotes.h"
#include "util/formats/csv-tally.h"
#include "util/formats/csv-text-layout.h"
#include "util/formats/csv.h"
#include "util/formats/fasta.h"

namespace kaldi::internal {
namespace {

/// The texts that a row's indexes stand for, as one line.
std::string LineOfSymbols(const MatrixBase<float>& indexes, int32 row, const Alphabets& texts,
                          std::string_view separator) {
  std::string line;
  for (int32 col = 0; col < indexes.NumCols(); ++col) {
    if (col > 0) line += separator;
    line += texts[col][SymbolIndex(indexes(row, col), texts, row, col)];
  }
  return line + '\n';
}

std::string CellOf(const std::string& text, bool is_only_column) {
  return NeedsQuotes(text, is_only_column) ? InQuotes(text) : text;
}

std::string HeaderOf(const Names& names, char separator, bool quotes_all) {
  std::string line;
  for (const std::string& name : names) {
    if (!line.empty()) line += separator;
    line += quotes_all ? InQuotes(name) : CellOf(name, names.size() == 1);
  }
  return line + '\n';
}

/// A mark in front would stop a spreadsheet, but every other reader would keep it as text.
void WarnOfFormulas(Alphabets texts, const Names& names) {
  texts.push_back(names);
  for (const Names& some : texts) {
    for (const std::string& text : some) {
      if (text.size() < 2 || text.find_first_of("=+-@") != 0 ||
          KindOfCell(text, true) == CellKind::kNumber)
        continue;
      KALDI_WARN << "a spreadsheet would take the cell " << Quoted(text, 40)
                 << " for a formula, so import the file there as text";
      return;
    }
  }
}

void CheckNamesFit(const Names& names, const MatrixBase<float>& values) {
  if (values.NumRows() == 0)
    CUMATRIX_THROW << "a CSV or TSV file cannot hold an array with no elements";
  if (names.empty() || std::ssize(names) == values.NumCols()) return;
  CUMATRIX_THROW << "there are " << Counted(std::ssize(names), "name") << " for "
                 << Counted(values.NumCols(), "column");
}

/// Whether the reader finds the header at the top of this text.
bool ShowsHeader(const std::string& top) {
  return UnlessRefused([&] {
           const std::optional<CsvTextLayout> layout = FindTextLayout(top, {});
           return layout ? layout->has_header : FindLayout(StartScanning(top, {}), {}).has_header;
         })
      .value_or(false);
}

}  // namespace

void WriteFasta(std::ostream& os, const MatrixBase<float>& indexes, const Alphabets& alphabets) {
  CheckAlphabetsFit(alphabets, indexes.NumCols());
  Alphabets capitals = alphabets;
  for (size_t col = 0; col < capitals.size(); ++col) {
    for (std::string& symbol : capitals[col]) {
      const std::string capital(1, FastaSymbolOf(symbol[0]));
      if (symbol.size() != 1 || !IsFastaSymbol(capital[0]) ||
          (capital != symbol &&
           (symbol == "." || std::ranges::count(alphabets[col], capital) > 0))) {
        CUMATRIX_THROW
            << "column " << col + 1 << " has the symbol " << Quoted(symbol, 40)
            << ", but FASTA has one letter of either case, digit or '-' for each; write .csv";
      }
      symbol = capital;
    }
  }
  for (int32 row = 0; row < indexes.NumRows(); ++row)
    os << '>' << NumberText(row + 1) << '\n' << LineOfSymbols(indexes, row, capitals, "");
  CheckWritten(os);
}

void WriteCategories(std::ostream& os, const MatrixBase<float>& indexes, const Alphabets& alphabets,
                     const Names& column_names, char separator) {
  CheckNamesFit(column_names, indexes);
  CheckAlphabetsFit(alphabets, indexes.NumCols());
  WarnOfFormulas(alphabets, column_names);
  Alphabets cells = alphabets;
  for (Names& alphabet : cells) {
    for (std::string& symbol : alphabet) symbol = CellOf(symbol, cells.size() == 1);
  }
  const auto line = [&](int32 row) { return LineOfSymbols(indexes, row, cells, {&separator, 1}); };
  std::string top;
  int32 row = 0;
  while (row < indexes.NumRows() && CsvTally::TakesMore(row, indexes.NumCols())) top += line(row++);
  if (!column_names.empty()) {
    const std::string bare = HeaderOf(column_names, separator, false);
    os << (ShowsHeader(bare + top) ? bare : HeaderOf(column_names, separator, true));
  }
  os << top;
  while (row < indexes.NumRows()) os << line(row++);
  CheckWritten(os);
}

void WriteNamedNumbers(std::ostream& os, const MatrixBase<float>& numbers,
                       const Names& column_names, char separator) {
  CheckNamesFit(column_names, numbers);
  if (column_names.empty()) return WriteCsv(os, SpanOf(numbers), separator);
  WarnOfFormulas({}, column_names);
  Names names;  // The reader of numbers leaves a name's quotes doubled.
  for (const std::string& name : column_names) names.push_back(WithSingleQuotes(name));
  // Quotes keep names such as 2024 from passing for a row.
  const bool has_number = std::ranges::any_of(
      names, [](const std::string& name) { return KindOfCell(name, true) != CellKind::kText; });
  os << HeaderOf(names, separator, has_number);
  WriteTextRows(os, SpanOf(numbers), {"", {&separator, 1}, "\n", true});
  CheckWritten(os);
}

}  // namespace kaldi::internal
