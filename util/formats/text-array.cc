#include "util/formats/text-array.h"

#include "util/formats/csv-categories.h"
#include "util/formats/csv.h"
#include "util/formats/fasta.h"

namespace kaldi::internal {

// Numbers are tried first, since their title may start with '>' and their header with ';'.
RawArray ReadTextArray(InputBase& input, const ArrayReadOptions& options) {
  const std::string text = ReadAllText(input.Buffer()), name = PrintableRxfilename(input.Name());
  const auto read_numbers = [&] { return ReadCsv(text, name, options); };
  const bool is_fasta = LooksLikeFasta(text);
  const bool takes_symbols = options.categories == ArrayReadOptions::kIfText &&
                             options.wanted != ArrayReadOptions::kVector;
  if (!is_fasta && !takes_symbols) return read_numbers();
  if (std::optional<RawArray> numbers = UnlessRefused(read_numbers)) return *std::move(numbers);
  if (!takes_symbols)
    CUMATRIX_THROW << "this is a FASTA alignment, and only numbers can be read here";
  if (is_fasta) return ReadFasta(text, Extension(input.Name()).format, options.precision);
  std::optional<RawArray> table = ReadCategories(text, name, options);
  return table ? *std::move(table) : read_numbers();  // That throws again.
}

}  // namespace kaldi::internal
