#pragma once

#include <string>

#include "base/kaldi-common.h"

namespace kaldi {

/// The interface with which a struct of options registers its fields, in `itf/options-itf.h`.
/// ParseOptions and SimpleOptions implement it.
class OptionsItf {
  // A Kaldi that links this library keeps its own copy of this header, so the members must stay in
  // Kaldi's order.
 public:
  /// Registers an option. `value` holds the default, and receives the setting.
  virtual void Register(const std::string& name, bool* value, const std::string& help) = 0;
  virtual void Register(const std::string& name, int32* value, const std::string& help) = 0;
  virtual void Register(const std::string& name, uint32* value, const std::string& help) = 0;
  virtual void Register(const std::string& name, float* value, const std::string& help) = 0;
  virtual void Register(const std::string& name, double* value, const std::string& help) = 0;
  virtual void Register(const std::string& name, std::string* value, const std::string& help) = 0;

  virtual ~OptionsItf() = default;
};

}  // namespace kaldi
