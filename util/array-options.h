// The options for reading and writing array files.
#pragma once

#include <functional>
#include <string>

#include "base/kaldi-types.h"
#include "itf/options-itf.h"

namespace kaldi {

/// # Options for array files
///
/// These hold the values of the tools' options of the same names.

/// How to read a [CSV file](docs/csv.md).
struct CsvOptions {
  std::string separator = "auto";  ///< Or "comma", "semicolon", "tab", "space" or "none".
  /// The decimal mark: "auto", "point" or "comma". The other mark may then group thousands.
  std::string decimal = "auto";
  std::string header = "auto";  ///< Whether the first row has names. Or "true" or "false".
  /// The columns to read, by name or by number from 1, such as "x,y" or "2-5". Empty means all.
  std::string columns;
  /// What an empty cell or NA is: "error", "nan" or a number. "skip" leaves out empty rows.
  std::string empty = "error";
  int32 skip = 0;  ///< The number of lines to ignore at the top.
};

/// Which values are read as doubles.
enum class Precision {
  kFloat,             ///< None.
  kKaldiTextAsFloat,  ///< Any that a float might change, except those in Kaldi's text.
  kLossless,          ///< Those, and Kaldi's text, which does not state its precision.
  kDouble             ///< All.
};

/// How to read an array.
struct ArrayReadOptions {
  /// What the array must be. Kaldi's binary matrices and vectors are accepted only as what they
  /// are. In other formats, a vector may be one row or one column, and an array of one axis may be
  /// a matrix of one row.
  enum Wanted { kAny, kMatrix, kVector };
  /// HTK and Sphinx files cannot be recognised by their content, so they must be named.
  enum Source { kByContent, kHtk, kSphinx };
  /// Whether FASTA, and a table that has a column of text, are read as symbols. Otherwise they are
  /// errors, as they always are where a vector is wanted.
  enum Categories { kNever, kIfText };

  Wanted wanted = kAny;                        ///< A matrix, a vector or either.
  Source source = kByContent;                  ///< How the format is found.
  Precision precision = Precision::kLossless;  ///< Which values are read as doubles.
  /// What a packed matrix is, since Kaldi stores both kinds alike: "symmetric", "triangular" or
  /// "error".
  std::string packed = "error";
  CsvOptions csv;  ///< For CSV and TSV files.
  /// Whether an output of the same kind may replace the file.
  bool may_be_replaced = false;
  Categories categories = kNever;  ///< Whether text is read as symbols.
  /// If this is set, only the named columns of a CSV file that it accepts are read. If it accepts
  /// none, all are read.
  std::function<bool(const std::string& name)> wants_column = nullptr;

  /// Registers the fields that the tools offer as command-line options.
  void Register(OptionsItf* options);
  /// Throws if a field has a value that is not allowed.
  void Check() const;
};

/// How to write an array.
struct ArrayWriteOptions {
  bool binary = true;             ///< Whether Kaldi's format is binary or text.
  std::string format = "auto";    ///< By the extension. Or "kaldi", "npy", "csv" or "tsv".
  std::string npy_type = "auto";  ///< The array's own type. Or one such as "uint8" or ">f8".
  std::string npy_order = "C";    ///< Or "F", for Fortran order.

  /// Registers all but `binary` as command-line options.
  void Register(OptionsItf* options);
  /// Throws if a field has a value that is not allowed.
  void Check() const;
};

}  // namespace kaldi
