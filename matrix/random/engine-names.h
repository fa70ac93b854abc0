#pragma once

#include <string>

#include "kernels/random/rand-options.h"

namespace kaldi {

/// # Names of engines

/// Converts an engine to or from its name, which is "tausworthe" or "philox".
const char* RandEngineName(RandEngine engine);
RandEngine RandEngineFromName(const std::string& name);

}  // namespace kaldi
