#pragma once

#include <string>

namespace kaldi::internal {

/// From now on it gets the path of each file before that is opened for reading, and "/dev/stdin"
/// for standard input. It may throw.
void SetInputHook(void (*hook)(const std::string& path));

}  // namespace kaldi::internal
