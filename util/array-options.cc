#include "util/array-options.h"

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/formats/elements.h"
#include "util/words.h"

namespace kaldi {

using internal::CheckChoice;

void ArrayReadOptions::Register(OptionsItf* options) {
  options->Register("csv-separator", &csv.separator, "auto, comma, semicolon, tab, space or none");
  options->Register("csv-decimal", &csv.decimal, "The decimal mark: auto, point or comma");
  options->Register("csv-header", &csv.header,
                    "Whether a row names the columns: auto, true or false");
  options->Register("csv-columns", &csv.columns, "Read only these, as in x,y or 2-5 or 2-");
  options->Register(
      "csv-empty", &csv.empty,
      categories == kIfText
          ? "What an empty cell is: error, a number or a symbol; skip leaves out empty rows"
          : "What an empty cell or NA is: error, nan or a number; skip leaves out empty rows");
  options->Register("csv-skip", &csv.skip, "Lines to ignore at the top");
  options->Register("packed", &packed, "What a packed matrix is: error, symmetric or triangular");
}

void ArrayReadOptions::Check() const {
  CheckChoice("csv-separator", csv.separator,
              {"auto", "comma", "semicolon", "tab", "space", "none"});
  CheckChoice("csv-decimal", csv.decimal, {"auto", "point", "comma"});
  CheckChoice("csv-header", csv.header, {"auto", "true", "false"});
  CheckChoice("packed", packed, {"error", "symmetric", "triangular"});
  const bool may_be_symbol = categories == kIfText && !internal::Trimmed(csv.empty).empty();
  if (!may_be_symbol && csv.empty != "error" && csv.empty != "skip" &&
      !internal::ParseNumber<double>(csv.empty)) {
    CUMATRIX_THROW << "--csv-empty must be error, skip, nan or a number, not "
                   << internal::Quoted(csv.empty);
  }
  if (csv.skip < 0) CUMATRIX_THROW << "--csv-skip must be 0 or more, not " << csv.skip;
}

void ArrayWriteOptions::Register(OptionsItf* options) {
  options->Register("output-format", &format, "auto (by the extension), kaldi, npy, csv or tsv");
  options->Register("npy-type", &npy_type, "To write: auto, or such as float16, uint8, bool, >f8");
  options->Register("npy-order", &npy_order, "To write: C, or F for Fortran's");
}

void ArrayWriteOptions::Check() const {
  CheckChoice("output-format", format, {"auto", "kaldi", "npy", "csv", "tsv"});
  CheckChoice("npy-order", npy_order, {"C", "F"});
  if (npy_type == "auto") return;
  internal::WithContext("--npy-type", [&] { internal::ElementType::Named(npy_type); });
}

}  // namespace kaldi
