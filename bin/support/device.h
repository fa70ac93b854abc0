#pragma once

#include <string>

#include "cudamatrix/cu-device.h"

namespace kaldi::tool {

/// The value of the JSON key "device".
inline std::string SelectedDevice() { return CuDevice::Instantiate().Enabled() ? "gpu" : "cpu"; }

}  // namespace kaldi::tool
