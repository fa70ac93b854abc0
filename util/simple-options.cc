#include "util/simple-options.h"

#include <algorithm>

namespace kaldi {

void SimpleOptions::Add(const std::string& name, Variable variable, const std::string& help) {
  variables_.insert_or_assign({name, variable.index()}, variable);
  infos_.emplace_back(name, OptionInfo(help, static_cast<OptionType>(variable.index())));
}

void SimpleOptions::Register(const std::string& name, bool* value, const std::string& help) {
  Add(name, value, help);
}
void SimpleOptions::Register(const std::string& name, int32* value, const std::string& help) {
  Add(name, value, help);
}
void SimpleOptions::Register(const std::string& name, uint32* value, const std::string& help) {
  Add(name, value, help);
}
void SimpleOptions::Register(const std::string& name, float* value, const std::string& help) {
  Add(name, value, help);
}
void SimpleOptions::Register(const std::string& name, double* value, const std::string& help) {
  Add(name, value, help);
}
void SimpleOptions::Register(const std::string& name, std::string* value, const std::string& help) {
  Add(name, value, help);
}

template <class T, class Given>
bool SimpleOptions::SetAs(const std::string& name, const Given& value) {
  T* variable = Find<T>(name);
  if (variable != nullptr) *variable = static_cast<T>(value);
  return variable != nullptr;
}

bool SimpleOptions::SetOption(const std::string& name, bool value) {
  return SetAs<bool>(name, value);
}
bool SimpleOptions::SetOption(const std::string& name, int32 value) {
  return SetAs<int32>(name, value) || SetAs<uint32>(name, value);
}
bool SimpleOptions::SetOption(const std::string& name, uint32 value) {
  return SetAs<uint32>(name, value) || SetAs<int32>(name, value);
}
bool SimpleOptions::SetOption(const std::string& name, float value) {
  return SetAs<float>(name, value) || SetAs<double>(name, value);
}
bool SimpleOptions::SetOption(const std::string& name, double value) {
  return SetAs<double>(name, value) || SetAs<float>(name, value);
}
bool SimpleOptions::SetOption(const std::string& name, const std::string& value) {
  return SetAs<std::string>(name, value);
}
bool SimpleOptions::SetOption(const std::string& name, const char* value) {
  return SetAs<std::string>(name, value);
}

bool SimpleOptions::GetOptionType(const std::string& name, OptionType* type) const {
  const auto found =
      std::ranges::find_if(infos_, [&](const auto& info) { return info.first == name; });
  if (found != infos_.end()) *type = found->second.type;
  return found != infos_.end();
}

}  // namespace kaldi
