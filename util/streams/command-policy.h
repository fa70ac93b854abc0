// Which shell commands may run.
#pragma once

#include <string>

namespace kaldi {

/// By default a name that the program gives may be a command, and a line of an scp file may not,
/// unless the environment has CUMATRIX_ALLOW_PIPES=1. After true both may, and after false neither
/// may. The setting is the whole process's, and --allow-pipes makes it too.
void SetPipesAllowed(bool allowed);

namespace internal {

/// Throws, with the remedy, if `name` is a command and a list may not have one.
void CheckListedName(const std::string& name);
/// For a name from a list that a program may open later, when its origin no longer shows.
void RememberListedName(const std::string& name);

void CheckCommandAllowed(const std::string& command);

}  // namespace internal
}  // namespace kaldi
