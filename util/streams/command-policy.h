// Which shell commands may run.
#pragma once

#include <string>

namespace kaldi {

/// Sets which names may run shell commands, for the whole process, as `--allow-pipes` does. By
/// default a name that the program gives may be a command, but a line of an scp file may not,
/// unless the environment has `CUMATRIX_ALLOW_PIPES=1`. After true both may, and after false
/// neither may.
void SetPipesAllowed(bool allowed);

namespace internal {

/// Throws, with the remedy, if `name` is a command and a list may not have one.
void CheckListedName(const std::string& name);
/// For a name from a list that a program may open later, when its origin no longer shows.
void RememberListedName(const std::string& name);

void CheckCommandAllowed(const std::string& command);

}  // namespace internal
}  // namespace kaldi
