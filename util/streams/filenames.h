#pragma once

#include <string>

#include "base/kaldi-types.h"
#include "util/streams/command-policy.h"

namespace kaldi {

/// # Extended filenames
///
/// Besides a file's name, these may be "-", "command |", "| command", "file:offset" or
/// "file[range]".

/// The kinds of name to read. `kNoInput` is a name that is not valid.
enum InputType { kNoInput, kFileInput, kStandardInput, kOffsetFileInput, kPipeInput };
/// The kinds of name to write. `kNoOutput` is a name that is not valid.
enum OutputType { kNoOutput, kFileOutput, kStandardOutput, kPipeOutput };

/// The kind of a name.
InputType ClassifyRxfilename(const std::string& rxfilename);
OutputType ClassifyWxfilename(const std::string& wxfilename);

/// The name as messages show it.
std::string PrintableRxfilename(const std::string& rxfilename);
std::string PrintableWxfilename(const std::string& wxfilename);

/// Splits "file[0:9,2:3]" into "file" and "0:9,2:3". It returns false if the name does not end in a
/// range.
bool ExtractRangeSpecifier(const std::string& rxfilename_with_range, std::string* data_rxfilename,
                           std::string* range);

/// Whether `name` has the form "options:file", with `ark` or `scp` among the options.
bool IsTableSpecifier(const std::string& name);

namespace internal {

/// A name taken apart.
struct ExtendedName {
  enum Kind { kFile, kStandardStream, kCommand };
  Kind kind = kFile;
  std::string text;   ///< The path, or the command.
  int64 offset = -1;  ///< None if negative.
};

// These throw if the name is of no kind.
ExtendedName ParseRxfilename(const std::string& rxfilename);
ExtendedName ParseWxfilename(const std::string& wxfilename);

struct RangedName {
  explicit RangedName(const std::string& name);
  std::string rxfilename, range;  ///< The second is empty if there is none.
};

/// What an output's extension asks for, in any case. It is nothing unless the output is a file.
struct Extension {
  explicit Extension(const std::string& wxfilename);
  bool is_gzip = false;
  std::string format;  ///< Such as "csv", for "a.CSV" or "a.csv.gz".
};

}  // namespace internal
}  // namespace kaldi
