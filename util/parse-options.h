#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "base/kaldi-common.h"
#include "itf/options-itf.h"

namespace kaldi {

/// A command line in Kaldi's grammar: `--name=value` options, then positional arguments. Names
/// ignore case and treat `_` as `-`, and the last setting wins. --allow-pipes, --config, --help,
/// --print-args and --verbose are always present. A name that is registered again keeps its first
/// variable, with a warning.
class ParseOptions : public OptionsItf {
 public:
  explicit ParseOptions(const char* usage);
  /// Also has --version, which prints `version` and exits.
  ParseOptions(const char* usage, std::string version);
  /// Only passes options on to `other`, each as --prefix.name.
  ParseOptions(std::string prefix, OptionsItf* other);
  ParseOptions(const ParseOptions&) = delete;
  ParseOptions& operator=(const ParseOptions&) = delete;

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
  /// For int64 and uint64.
  template <class T>
  void Register(const std::string& name, T* value, const std::string& help) {
    Add(name, value, help, false);
  }
  /// The usage lists it beside --config and --help.
  template <class T>
  void RegisterStandard(const std::string& name, T* value, const std::string& help) {
    Add(name, value, help, true);
  }
  /// For an option whose absence means something that no value does.
  void HideDefault(const std::string& name);
  /// Removes an option that is registered.
  void DisableOption(const std::string& name);

  /// Throws on a bad option. For --help it prints the usage and exits. Returns the index in argv of
  /// the first positional argument.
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
  void PrintUsage(bool print_command_line = false) const;
  /// One line of `name = value` for each option.
  void PrintConfig(std::ostream& os) const;

  /// `word`, quoted if a shell would otherwise change it.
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

/// Sets the options that each config's Register(OptionsItf*) names from one file.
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
