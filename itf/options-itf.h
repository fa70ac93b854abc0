#pragma once

#include <string>

#include "base/kaldi-common.h"

namespace kaldi {

/// What a struct of options registers its fields with. ParseOptions is one.
class OptionsItf {
 public:
  virtual ~OptionsItf() = default;

  // `value` holds the default, and receives the setting.
  virtual void Register(const std::string& name, bool* value, const std::string& help) = 0;
  virtual void Register(const std::string& name, int32* value, const std::string& help) = 0;
  virtual void Register(const std::string& name, uint32* value, const std::string& help) = 0;
  virtual void Register(const std::string& name, float* value, const std::string& help) = 0;
  virtual void Register(const std::string& name, double* value, const std::string& help) = 0;
  virtual void Register(const std::string& name, std::string* value, const std::string& help) = 0;
};

}  // namespace kaldi
