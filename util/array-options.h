// What a file leaves open when it is read or written. Each field is the value of a tool's option.
#pragma once

#include <functional>
#include <string>

#include "base/kaldi-types.h"
#include "itf/options-itf.h"

namespace kaldi {

struct CsvOptions {
  std::string separator = "auto";  ///< Or comma, semicolon, tab, space or none.
  std::string decimal = "auto";    ///< Or point or comma. The other may then group thousands.
  std::string header = "auto";     ///< Or true or false.
  std::string columns;             ///< Names or numbers from 1, such as "x,y" or "2-5". Empty: all.
  std::string empty = "error";     ///< Or skip, or what an empty cell or NA stands for.
  int32 skip = 0;                  ///< Lines to ignore at the top.
};

/// Which values arrive as doubles. Each choice has those of the one before.
enum class Precision {
  kFloat,
  kKaldiTextAsFloat,  ///< All that a float might change, other than Kaldi's text.
  kLossless,          ///< Kaldi's text, which states no precision.
  kDouble
};

struct ArrayReadOptions {
  /// Kaldi's binary matrices and vectors pass only as what they are. In other formats a vector may
  /// be one row or one column, and an array of one axis may be a matrix of one row.
  enum Wanted { kAny, kMatrix, kVector };
  /// HTK and Sphinx files cannot be told by their content.
  enum Source { kByContent, kHtk, kSphinx };
  /// Whether FASTA, and a table that has a column of text, are read as symbols. They are otherwise
  /// errors, as they are where a vector is wanted.
  enum Categories { kNever, kIfText };

  Wanted wanted = kAny;
  Source source = kByContent;
  Precision precision = Precision::kLossless;
  std::string packed = "error";  ///< Or symmetric or triangular, which Kaldi stores alike.
  CsvOptions csv;
  /// Whether a tool's output may replace the file, as the same kind of thing.
  bool may_be_replaced = false;
  Categories categories = kNever;
  /// If it is set, a CSV file's named columns are read only if it wants them, or if it wants none.
  std::function<bool(const std::string& name)> wants_column = nullptr;

  void Register(OptionsItf* options);
  /// Throws if a field has none of its values.
  void Check() const;
};

struct ArrayWriteOptions {
  bool binary = true;             ///< For Kaldi's format.
  std::string format = "auto";    ///< By the extension; or kaldi, npy, csv or tsv.
  std::string npy_type = "auto";  ///< As it is held; or a type such as uint8, float16 or >f8.
  std::string npy_order = "C";    ///< Or F.

  /// All but `binary`.
  void Register(OptionsItf* options);
  void Check() const;
};

}  // namespace kaldi
