#include "util/formats/fasta.h"

#include <array>

#include "base/number-text.h"
#include "util/formats/csv-records.h"
#include "util/formats/symbols.h"

namespace kaldi::internal {
namespace {

bool IsSmallLetter(char c) { return c >= 'a' && c <= 'z'; }
bool IsCapital(char c) { return c >= 'A' && c <= 'Z'; }
bool MayBeInsertion(char c) { return IsSmallLetter(c) || c == '.'; }

struct FastaRecord {
  std::string Text() const {
    return "record " + Quoted(name, 40) + " (line " + std::to_string(line) + ')';
  }
  int64 Length(bool drops_insertions) const {
    return std::ssize(letters) - (drops_insertions ? insertions : 0);
  }

  void AddLine(std::string_view text, int64 number) {
    // Digits are symbols in haplotypes, but beside a space they count the sites.
    const bool has_spaces = text.find_first_of(" \t") != std::string_view::npos;
    for (size_t i = 0; i < text.size(); ++i) {
      if (IsSpace(text[i])) continue;
      if (!IsFastaSymbol(FastaSymbolOf(text[i])) || (has_spaces && IsDigit(text[i]))) {
        CUMATRIX_THROW << "line " << number << ": "
                       << Quoted(
                              text.substr(i, std::max<size_t>(1, CharacterBytes(text.substr(i)))))
                       << " cannot be in a sequence, but is in " << Text();
      }
      letters += text[i];
      insertions += MayBeInsertion(text[i]) ? 1 : 0;
    }
  }

  std::string_view name;
  int64 line = 0;
  std::string letters = {};
  int64 insertions = 0;
};

using FastaRecords = std::vector<FastaRecord>;

/// HH-suite puts a protein's structure above its sequences.
bool IsAnnotation(const FastaRecord& record) {
  const std::string_view word = record.name.substr(0, record.name.find(' '));
  return word == "ss_pred" || word == "ss_conf" || word == "ss_dssp" || word == "sa_dssp";
}

FastaRecords RecordsOf(std::string_view text) {
  FastaRecords records;
  FastaRecord above;  // In the oldest files, a comment names the first record.
  CsvScanner lines(text, 1, ',');
  for (int64 number = 1; !lines.Rest().empty(); ++number) {
    const std::string_view line = Trimmed(lines.TakeLine());
    if (line.empty()) continue;
    if (line[0] == '>') {
      records.push_back(
          {Trimmed(line.substr(std::min(line.find_first_not_of('>'), line.size()))), number});
    } else if (line[0] == ';' || line[0] == '#') {
      if (above.line == 0) above = {Trimmed(line.substr(1)), number};
    } else {
      if (records.empty()) records.push_back(above);
      records.back().AddLine(line, number);
    }
  }
  std::erase_if(records, IsAnnotation);
  if (records.empty()) CUMATRIX_THROW << "the FASTA file has no sequence";
  return records;
}

FastaRecords::const_iterator FirstOfOtherLength(const FastaRecords& records,
                                                bool drops_insertions) {
  return std::ranges::find_if(records, [&](const FastaRecord& record) {
    return record.Length(drops_insertions) != records[0].Length(drops_insertions);
  });
}

bool AreAligned(const FastaRecords& records, bool drops_insertions) {
  return FirstOfOtherLength(records, drops_insertions) == records.end();
}

/// A last '*' ends a sequence, unless it is a site at which others have something else.
void DropFinalStars(FastaRecords* records) {
  const auto has_star = [](const FastaRecord& record) { return record.letters.ends_with('*'); };
  if (AreAligned(*records, false) && !std::ranges::all_of(*records, has_star)) return;
  for (FastaRecord& record : *records) {
    if (has_star(record)) record.letters.pop_back();
  }
}

template <class Test>
int64 CountLetters(const FastaRecords& records, const Test& test) {
  int64 count = 0;
  for (const FastaRecord& record : records) count += std::ranges::count_if(record.letters, test);
  return count;
}

/// A few letters may be codes for one of several bases.
bool AreNucleotides(const FastaRecords& records) {
  const int64 bases = CountLetters(records, [](char c) {
    return std::string_view("ACGTUN").find(FastaSymbolOf(c)) != std::string_view::npos;
  });
  return 10 * bases >=
         9 * CountLetters(records, [](char c) { return IsCapital(FastaSymbolOf(c)); });
}

/// As A2M has them. The records are of one length.
bool InsertionsFillColumns(const FastaRecords& records) {
  return std::ranges::all_of(records, [&](const FastaRecord& record) {
    return std::ranges::equal(record.letters, records[0].letters, {}, MayBeInsertion,
                              MayBeInsertion);
  });
}

/// Whether lower case and '.' are insertions. If neither reading aligns the records, it is the one
/// that gets further, so that the error names the record at fault.
bool HasInsertions(const FastaRecords& records) {
  if (CountLetters(records, MayBeInsertion) == 0 || CountLetters(records, IsCapital) == 0)
    return false;
  if (!AreAligned(records, false) || !AreAligned(records, true))
    return FirstOfOtherLength(records, true) > FirstOfOtherLength(records, false);
  const bool has_dots = CountLetters(records, [](char c) { return c == '.'; }) > 0;
  if (InsertionsFillColumns(records)) return has_dots || !AreNucleotides(records);
  if (CountLetters(records, IsSmallLetter) == 0 || AreNucleotides(records)) return false;
  CUMATRIX_THROW << "the lower case of " << records[0].Text()
                 << " and others may be insertions or sites, since the lengths agree either way; "
                    "name the file .a3m to drop it, or put it in upper case to keep it";
}

void CheckDotsAreGaps(const FastaRecords& records) {
  const int64 dots = CountLetters(records, [](char c) { return c == '.'; });
  if (records[0].letters.find('.') != std::string::npos ||
      2 * dots <= (std::ssize(records) - 1) * records[0].Length(false))
    return;
  CUMATRIX_THROW
      << "most sites after " << records[0].Text()
      << " have '.', which may be a gap or may repeat that record; write '-' or the letter";
}

void CheckAligned(const FastaRecords& records, bool drops_insertions) {
  for (const FastaRecord& record : records) {
    if (record.Length(drops_insertions) == 0) CUMATRIX_THROW << record.Text() << " has no sites";
  }
  const auto other = FirstOfOtherLength(records, drops_insertions);
  if (other == records.end()) return;
  CUMATRIX_THROW << other->Text() << " has " << Counted(other->Length(drops_insertions), "site")
                 << (drops_insertions ? " besides insertions" : "") << ", but " << records[0].Text()
                 << " has " << records[0].Length(drops_insertions)
                 << "; the sequences must be aligned";
}

}  // namespace

bool LooksLikeFasta(std::string_view text) {
  std::string_view heading;
  for (CsvScanner lines(text, 1, ','); !lines.Rest().empty();) {
    const std::string_view line = Trimmed(lines.TakeLine());
    if (line.empty() || line[0] == '#') continue;
    if (line[0] == '>' || line[0] == ';') {
      heading = line;
      continue;
    }
    if (heading.empty() || line.find_first_of(",;\t") != std::string_view::npos) return false;
    // One heading above digits is the title of a column of numbers.
    return lines.Rest().find('>') != std::string_view::npos ||
           (std::ranges::none_of(line, IsDigit) && std::ranges::none_of(lines.Rest(), IsDigit));
  }
  return heading.starts_with('>') && heading.find_first_of(",;\t") == std::string_view::npos;
}

RawArray ReadFasta(std::string_view text, std::string_view extension, Precision precision) {
  FastaRecords records = RecordsOf(text);
  DropFinalStars(&records);
  const bool drops_insertions = extension == "a2m" || extension == "a3m" || HasInsertions(records);
  CheckAligned(records, drops_insertions);
  if (!drops_insertions) CheckDotsAreGaps(records);
  RawArray array{{std::ssize(records), records[0].Length(drops_insertions)}, {}, ""};
  ExtentOf(array.shape);

  std::vector<uint8> sites;
  sites.reserve(array.shape[0] * array.shape[1]);
  for (const FastaRecord& record : records) {
    for (const char c : record.letters) {
      if (!drops_insertions || !MayBeInsertion(c)) sites.push_back(FastaSymbolOf(c));
    }
  }
  std::array<bool, kMostSymbols> is_seen{};
  for (const uint8 site : sites) is_seen[site] = true;
  std::array<uint8, kMostSymbols> index_of{};
  std::vector<std::string> alphabet;
  for (int32 c = 0; c < kMostSymbols; ++c) {
    index_of[c] = static_cast<uint8>(alphabet.size());
    if (is_seen[c]) alphabet.emplace_back(1, static_cast<char>(c));
  }
  for (uint8& site : sites) site = index_of[site];
  SetIndexes(sites, precision == Precision::kDouble, &array);
  array.alphabets.assign(array.shape[1], alphabet);
  array.is_fasta = true;
  return array;
}

}  // namespace kaldi::internal
