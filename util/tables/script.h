// Script (scp) files: lines of a key and an extended filename.
#pragma once

#include <iosfwd>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "util/tables/core.h"

namespace kaldi {

using ScriptLines = std::vector<std::pair<std::string, std::string>>;

// Each returns false on failure, and logs the cause unless told not to. The readers append.
bool ReadScriptFile(const std::string& rxfilename, bool print_warnings, ScriptLines* script);
bool ReadScriptFile(std::istream& is, bool print_warnings, ScriptLines* script);
bool WriteScriptFile(const std::string& wxfilename, const ScriptLines& script);
bool WriteScriptFile(std::ostream& os, const ScriptLines& script);

namespace internal {

/// Reads a script a line at a time, and skips blank ones.
class ScriptReader {
 public:
  explicit ScriptReader(const std::string& rxfilename);
  explicit ScriptReader(std::istream& is) : place_("a script"), stream_(is) {}

  /// False at the end.
  bool Next();
  const std::string& Key() const { return key_; }
  const std::string& Filename() const { return filename_; }

 private:
  void ParseLine(std::string_view line);

  const std::string place_;
  Input input_;
  std::istream& stream_;
  int64 line_number_ = 0;
  std::string key_, filename_;
};

/// The filename of each key. Throws if a key is repeated, or `sorted` is not true of them.
std::map<std::string, std::string> ReadScriptByKey(const std::string& rxfilename, bool sorted);

/// Reads what the lines of a script name. Lines that share a file or an object share its reading.
class ScriptLoader {
 public:
  ScriptLoader(std::string script, EntryMaker make)
      : script_(std::move(script)), make_(std::move(make)) {}

  std::unique_ptr<TableEntry> Load(const std::string& key, const std::string& filename);
  /// On failure it logs the cause, and gives null.
  std::unique_ptr<TableEntry> LoadOrWarn(const std::string& key, const std::string& filename);

 private:
  std::unique_ptr<TableEntry> Read(const std::string& rxfilename);

  const std::string script_;
  const EntryMaker make_;
  Input input_;
  std::string whole_name_;
  std::unique_ptr<TableEntry> whole_;  // What the latest range was taken from.
};

}  // namespace internal
}  // namespace kaldi
