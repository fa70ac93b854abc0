#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/kaldi-error.h"
#include "util/streams/input.h"

namespace kaldi {

/// # Script files
///
/// Each line of a script (scp) file has a key and an extended filename. For plain lists of
/// integers, see the [utilities](docs/api/utilities.md).

/// The key and the filename of each line.
using ScriptLines = std::vector<std::pair<std::string, std::string>>;

/// Appends the lines of a script to `script`. On failure it returns false, and with
/// `print_warnings` logs the cause. A command among the lines is read like any other name, but runs
/// only if SetPipesAllowed permits it.
bool ReadScriptFile(const std::string& rxfilename, bool print_warnings, ScriptLines* script);
bool ReadScriptFile(std::istream& is, bool print_warnings, ScriptLines* script);
/// Writes a script. On failure it logs the cause and returns false.
bool WriteScriptFile(const std::string& wxfilename, const ScriptLines& script);
bool WriteScriptFile(std::ostream& os, const ScriptLines& script);

namespace internal {

/// Reads a script a line at a time, and skips blank ones.
class ScriptReader {
 public:
  explicit ScriptReader(const std::string& rxfilename,
                        FileKind::Contents contents = FileKind::kUnstated);
  explicit ScriptReader(std::istream& is) : place_("a script"), stream_(is) {}

  /// False at the end.
  bool Next();
  const std::string& Key() const { return key_; }
  const std::string& Filename() const { return filename_; }

  const ReadClaim& Claim() const { return input_.Claim(); }
  /// Throws if what is left shows a command or gzip data to have been bad.
  void CheckRest() {
    WithContext(place_, [&] { input_.CheckRest(); });
  }

 private:
  void ParseLine(std::string_view line);

  const std::string place_;
  InputBase input_;
  std::istream& stream_;
  int64 line_number_ = 0;
  std::string key_, filename_;
};

/// The filename of each key. Throws if a key is repeated, or `sorted` is not true of them.
std::map<std::string, std::string> ReadScriptByKey(const std::string& rxfilename,
                                                   FileKind::Contents contents, bool sorted,
                                                   ReadClaim* claim);

}  // namespace internal
}  // namespace kaldi
