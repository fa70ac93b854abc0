#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/kaldi-common.h"
#include "itf/options-itf.h"

namespace kaldi {

/// Parses a command line in Kaldi's grammar: `--name=value` options, and then positional arguments.
/// Include `util/parse-options.h`.
///
/// Names ignore case and treat `_` as `-`, and the last setting wins. `--allow-pipes`, `--config`,
/// `--help`, `--print-args` and `--verbose` are always present. If a name is registered twice, it
/// warns, and sets only the first variable.
class ParseOptions : public OptionsItf {
 public:
  /// `usage` is the text that starts the help.
  explicit ParseOptions(const char* usage);
  /// Also answers `--version`, which prints `version` and exits.
  ParseOptions(const char* usage, std::string version);
  /// Only passes options on to `other`, each as `--prefix.name`.
  ParseOptions(std::string prefix, OptionsItf* other);
  ParseOptions(const ParseOptions&) = delete;
  ParseOptions& operator=(const ParseOptions&) = delete;

  /// Registers an option. `value` holds the default, and receives the setting.
  void Register(const std::string& name, bool* value, const std::string& help) override {
    Add(name, value, help, false);
  }
  void Register(const std::string& name, int32* value, const std::string& help) override {
    Add(name, value, help, false);
  }
  void Register(const std::string& name, uint32* value, const std::string& help) override {
    Add(name, value, help, false);
  }
  void Register(const std::string& name, float* value, const std::string& help) override {
    Add(name, value, help, false);
  }
  void Register(const std::string& name, double* value, const std::string& help) override {
    Add(name, value, help, false);
  }
  void Register(const std::string& name, std::string* value, const std::string& help) override {
    Add(name, value, help, false);
  }
  /// The same for `int64` and `uint64`.
  template <class T>
  void Register(const std::string& name, T* value, const std::string& help) {
    Add(name, value, help, false);
  }
  /// The same, but the help lists the option beside `--config` and `--help`.
  template <class T>
  void RegisterStandard(const std::string& name, T* value, const std::string& help) {
    Add(name, value, help, true);
  }
  /// Leaves an option's default out of the help. Use it where an option's absence means something
  /// that no value does.
  void HideDefault(const std::string& name);
  /// Removes an option that has been registered.
  void DisableOption(const std::string& name);

  /// Parses the command line, and throws for a bad option. For `--help` it prints the usage and
  /// exits. It returns the index in `argv` of the first positional argument.
  int Read(int argc, const char* const* argv);
  /// Reads options from a file that has one on each line. `#` starts a comment.
  void ReadConfigFile(const std::string& filename);

  /// Whether the command line or a config file gave this option.
  bool WasSet(const std::string& name) const;

  /// The number of positional arguments.
  int NumArgs() const { return static_cast<int>(arguments_.size()); }
  /// A positional argument, counting from 1.
  std::string GetArg(int index) const;
  /// The same, but it is empty if there is no such argument.
  std::string GetOptArg(int index) const;

  /// Prints the help to standard error.
  void PrintUsage(bool print_command_line = false) const;
  /// Prints a line of `name = value` for each option.
  void PrintConfig(std::ostream& os) const;

  /// Returns `word`, quoted if a shell would otherwise change it.
  static std::string Escape(const std::string& word);

 private:
  using Target =
      std::variant<bool*, int32*, int64*, uint32*, uint64*, float*, double*, std::string*>;
  struct Option {
    Target target;
    std::string help, type_and_default;
    bool is_standard;
    bool was_set = false;
  };

  void Add(const std::string& name, Target target, const std::string& help, bool is_standard);
  void Apply(const std::string& word);

  std::string usage_, version_, command_line_, prefix_;
  OptionsItf* other_ = nullptr;
  std::map<std::string, Option> options_;
  std::vector<std::string> arguments_;
  std::string config_;
  bool allow_pipes_ = false;
  bool help_ = false, shows_version_ = false;
  bool print_args_ = true;
  int32 verbose_ = GetVerboseLevel();
};

/// # Config files

/// Sets one or several structs of options from a file. Each struct has a member
/// `Register(OptionsItf*)`.
template <class... Configs>
void ReadConfigsFromFile(const std::string& filename, Configs*... configs) {
  ParseOptions options("");
  (configs->Register(&options), ...);
  options.ReadConfigFile(filename);
}
template <class Config>
void ReadConfigFromFile(const std::string& filename, Config* config) {
  ReadConfigsFromFile(filename, config);
}

}  // namespace kaldi
