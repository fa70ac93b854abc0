#pragma once

#include <string>

#include "kernels/random/rand-options.h"

namespace kaldi {

/// "tausworthe" or "philox".
const char* RandEngineName(RandEngine engine);
RandEngine RandEngineFromName(const std::string& name);

}  // namespace kaldi
