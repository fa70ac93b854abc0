// One function for each parser. Any bytes must give a result or a KaldiFatalError, and what is read
// must survive being written and read again; if not, the function throws std::logic_error.
#pragma once

#include <map>
#include <string>

namespace kaldi::fuzz {

using Target = void (*)(const std::string& bytes);

/// By the names of the folders in inputs/.
const std::map<std::string, Target>& Targets();

/// Runs a target quietly. Says whether the bytes were accepted.
bool Accepts(Target target, const std::string& bytes);

}  // namespace kaldi::fuzz
