#include "util/formats/detect.h"

#include <cctype>

#include "base/number-text.h"
#include "util/formats/idx.h"
#include "util/formats/npy.h"
#include "util/formats/signatures.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

/// Looks ahead no further than it is asked to, since a pipe may have nothing more to give yet.
class Lookahead {
 public:
  explicit Lookahead(ReadBuffer& input) : input_(input) {}

  int At(size_t place) const {
    const std::string_view start = input_.Peek(place + 1);
    return place < start.size() ? static_cast<uint8>(start[place]) : EOF;
  }

  size_t SkipSpace(size_t place) const {
    while (IsSpace(At(place))) ++place;
    return place;
  }

  size_t NextWord(size_t place) const {
    while (At(place) != EOF && !IsSpace(At(place))) ++place;
    return SkipSpace(place);
  }

  bool HasWord(size_t place, std::string_view lowercase) const {
    return std::all_of(lowercase.begin(), lowercase.end(),
                       [&](char letter) { return std::tolower(At(place++)) == letter; });
  }

  /// A title or a header may have a bracket too, as in "[mm]", "[1/s]" or "[Info]".
  bool HasKaldiText(size_t place) const {
    if (HasWord(place, "rows=") || HasWord(place, "dim=")) return true;
    if (At(place++) != '[') return false;
    std::string word;
    for (int c = At(place); c != EOF && c != ']' && c != ';' && c != ',' && !IsSpace(c);
         c = At(++place)) {
      word += static_cast<char>(c);
    }
    return word.empty() || word[0] == '[' || ParseNumber<double>(word).has_value();
  }

  bool HasArchiveEntry(size_t place) const {
    while (At(place) > ' ' && At(place) != ',' && At(place) != ';') ++place;
    if (At(place) != ' ' && At(place) != '\t') return false;
    while (At(place) == ' ' || At(place) == '\t') ++place;
    if ((HasWord(place, "npy") && At(place + 3) > 0 && At(place + 3) <= 4) ||
        (HasWord(place, "pkl") && At(place + 3) == 0x80))
      return true;  // As kaldiio writes them.
    return (At(place) == 0 && At(place + 1) == 'B') || (At(place) == '[' && IsSpace(At(place + 1)));
  }

 private:
  ReadBuffer& input_;
};

}  // namespace

FileFormat DetectFormat(InputBase& input) {
  ReadBuffer& buffer = input.Buffer();
  if (buffer.StartsWith(kNpySignature)) return FileFormat::kNpy;
  if (input.HasOffset()) return FileFormat::kKaldi;
  if (StartsLikeIdx(buffer)) return FileFormat::kIdx;
  if (const char* found = DescribeBySignature(buffer)) {
    CUMATRIX_THROW << "this is " << found
                   << ", which cannot be read; save the numbers as .npy or .csv";
  }
  const Lookahead ahead(buffer);
  const size_t start = ahead.SkipSpace(0);
  if (ahead.At(0) == 0 && ahead.At(1) != 'B' && ahead.At(1) != EOF)
    CUMATRIX_THROW << DescribeBinary(buffer.Peek(kJudgedBytes));
  if (ahead.At(0) == 0 || ahead.HasKaldiText(start)) return FileFormat::kKaldi;
  if (ahead.HasWord(start, "%%matrixmarket") || ahead.HasWord(start, "%matrixmarket"))
    return FileFormat::kMatrixMarket;
  if (ahead.HasArchiveEntry(start)) {
    CUMATRIX_THROW << "expected one matrix or vector, found an archive; put ark: before its name";
  }
  if (input.Name().ends_with(".scp") && std::isalpha(ahead.At(start)) != 0) {
    CUMATRIX_THROW << "expected one matrix or vector, found a list; put scp: before its name";
  }
  return FileFormat::kCsv;
}

bool StartsSparseMatrix(InputBase& input, FileFormat format) {
  const Lookahead ahead(input.Buffer());
  const size_t start = ahead.SkipSpace(0);
  if (format == FileFormat::kMatrixMarket)
    return ahead.HasWord(ahead.NextWord(ahead.NextWord(start)), "coordinate");
  return format == FileFormat::kKaldi &&
         (ahead.At(0) == 0 ? ahead.HasWord(1, "bsm") : ahead.HasWord(start, "rows="));
}

FileFormat FormatForName(const std::string& wxfilename, const std::string& asked) {
  const std::string format = asked == "auto" ? Extension(wxfilename).format : asked;
  if (format == "npy") return FileFormat::kNpy;
  if (format == "csv") return FileFormat::kCsv;
  if (format == "tsv") return FileFormat::kTsv;
  for (const char* other : {"npz", "xls", "xlsx", "h5", "png", "zip", "bz2", "xz", "zst"}) {
    if (format != other) continue;
    CUMATRIX_THROW << PrintableWxfilename(wxfilename) << ": the formats that can be written are "
                   << "Kaldi's, .npy, .csv and .tsv, each also as .gz, but not ." << other;
  }
  return FileFormat::kKaldi;
}

void CheckHoldsKaldiData(const std::string& wxfilename, const char* what) {
  if (FormatForName(wxfilename) == FileFormat::kKaldi) return;
  CUMATRIX_THROW << PrintableWxfilename(wxfilename) << ": a ." << Extension(wxfilename).format
                 << " file holds one dense array, and cannot hold " << what;
}

}  // namespace kaldi::internal
