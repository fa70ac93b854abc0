// Checks of the names of a tool's outputs, made before any work. They skip empty names.
#pragma once

#include <string>
#include <vector>

namespace kaldi::tool {

/// Throws if two results would go to standard output, or to the file that the shell has made that.
/// `prints` is whether one goes there already. Any name may be a table.
void CheckPrintsOnce(const std::vector<std::string>& outputs, bool prints);

/// These throw if the extension promises another format. `what` is such as "--curve".
void CheckSvgName(const char* what, const std::string& name);
void CheckCsvName(const char* what, const std::string& name);

}  // namespace kaldi::tool
