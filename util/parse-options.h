#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/kaldi-error.h"
#include "base/kaldi-types.h"

namespace kaldi {

/// A command line in Kaldi's grammar: `--name=value` options, then positional arguments. Names
/// ignore case and treat `_` as `-`, and the last setting wins. --config, --help, --print-args and
/// --verbose are always present.
class ParseOptions {
 public:
  explicit ParseOptions(const char* usage);
  ParseOptions(const ParseOptions&) = delete;
  ParseOptions& operator=(const ParseOptions&) = delete;

  /// `value` holds the default, and receives the setting. T is one of the types in Target.
  template <class T>
  void Register(const std::string& name, T* value, const std::string& help) {
    Add(name, value, help, false);
  }

  /// Throws on a bad option. For --help it prints the usage and exits. Returns the index in argv
  /// of the first positional argument.
  int Read(int argc, const char* const* argv);
  /// One option per line, and `#` starts a comment.
  void ReadConfigFile(const std::string& filename);

  /// Whether the command line or a config file gave this option.
  bool WasSet(const std::string& name) const;

  int NumArgs() const { return static_cast<int>(arguments_.size()); }
  /// Counts from 1.
  std::string GetArg(int index) const;
  /// Empty if there is no such argument.
  std::string GetOptArg(int index) const;

  /// To standard error.
  void PrintUsage() const;

  /// `word`, quoted if a shell would otherwise change it.
  static std::string Escape(const std::string& word);

 private:
  using Target =
      std::variant<bool*, int32*, int64*, uint32*, uint64*, float*, double*, std::string*>;
  struct Option {
    Target target;
    std::string help;
    bool is_standard;
    bool was_set = false;
  };

  void Add(const std::string& name, Target target, const std::string& help, bool is_standard);
  void Apply(const std::string& word);

  std::string usage_;
  std::map<std::string, Option> options_;
  std::vector<std::string> arguments_;
  std::string config_;
  bool help_ = false;
  bool print_args_ = true;
  int32 verbose_ = GetVerboseLevel();
};

}  // namespace kaldi
