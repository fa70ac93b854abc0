#pragma once

#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/kaldi-common.h"
#include "itf/options-itf.h"

namespace kaldi {

/// Options that code sets and reads by name, with no command line. Names must match exactly.
/// Include `util/simple-options.h`.
class SimpleOptions : public OptionsItf {
 public:
  /// The type of an option.
  enum OptionType { kBool, kInt32, kUint32, kFloat, kDouble, kString };

  /// An option's help text, `doc`, and its `type`.
  struct OptionInfo {
    OptionInfo(std::string help, OptionType of_type) : doc(std::move(help)), type(of_type) {}
    std::string doc;
    OptionType type;
  };

  void Register(const std::string& name, bool* value, const std::string& help) override;
  void Register(const std::string& name, int32* value, const std::string& help) override;
  void Register(const std::string& name, uint32* value, const std::string& help) override;
  void Register(const std::string& name, float* value, const std::string& help) override;
  void Register(const std::string& name, double* value, const std::string& help) override;
  void Register(const std::string& name, std::string* value, const std::string& help) override;

  /// Sets an option, or returns false if none has that name and type. Either kind of integer sets
  /// the other, and so does either kind of real.
  bool SetOption(const std::string& name, bool value);
  bool SetOption(const std::string& name, int32 value);
  bool SetOption(const std::string& name, uint32 value);
  bool SetOption(const std::string& name, float value);
  bool SetOption(const std::string& name, double value);
  bool SetOption(const std::string& name, const std::string& value);
  bool SetOption(const std::string& name, const char* value);

  /// Reads an option, or returns false if none has that name and exactly that type.
  template <class T>
  bool GetOption(const std::string& name, T* value) const {
    const T* variable = Find<T>(name);
    if (variable != nullptr) *value = *variable;
    return variable != nullptr;
  }

  /// Gives an option's type, or returns false if none has that name.
  bool GetOptionType(const std::string& name, OptionType* type) const;
  /// All the options, in the order in which they were registered.
  std::vector<std::pair<std::string, OptionInfo>> GetOptionInfoList() const { return infos_; }

 private:
  /// In the order of OptionType.
  using Variable = std::variant<bool*, int32*, uint32*, float*, double*, std::string*>;

  void Add(const std::string& name, Variable variable, const std::string& help);

  template <class T>
  T* Find(const std::string& name) const {
    const auto found = variables_.find({name, Variable(static_cast<T*>(nullptr)).index()});
    return found == variables_.end() ? nullptr : std::get<T*>(found->second);
  }
  template <class T, class Given>
  bool SetAs(const std::string& name, const Given& value);

  std::map<std::pair<std::string, size_t>, Variable> variables_;  ///< By name and type.
  std::vector<std::pair<std::string, OptionInfo>> infos_;
};

}  // namespace kaldi
