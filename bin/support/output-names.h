// Checks of the names of a tool's outputs, made before any work. They skip empty names.
#pragma once

#include <string>
#include <vector>

namespace kaldi::tool {

/// Throws if an output would replace an input or another output, or if two results would go to
/// standard output. `prints` is whether one goes there already. Any name may be a table.
void CheckOutputsApart(const std::vector<std::string>& inputs,
                       const std::vector<std::string>& outputs, bool prints = false);

/// These throw if the extension promises another format. `what` is such as "--curve".
void CheckSvgName(const char* what, const std::string& name);
void CheckCsvName(const char* what, const std::string& name);

}  // namespace kaldi::tool
