#include "bin/support/output-names.h"

#include <unistd.h>

#include <utility>

#include "bin/support/tool.h"
#include "util/streams/filenames.h"
#include "util/streams/system.h"
#include "util/tables/specifiers.h"

namespace kaldi::tool {
namespace {

/// The files that an output writes: a table's archive and list, or else itself.
std::vector<std::string> NamesWrittenBy(const std::string& output) {
  std::string archive, list;
  const WspecifierType type = ClassifyWspecifier(output, &archive, &list, nullptr);
  if (type == kNoWspecifier) return {output};
  return {archive, type == kBothWspecifier ? list : ""};
}

}  // namespace

void CheckPrintsOnce(const std::vector<std::string>& outputs, bool prints) {
  const std::optional<FileVersion> redirected = VersionOf("/dev/stdout");
  for (const std::string& output : outputs) {
    for (const std::string& name : NamesWrittenBy(output)) {
      const bool is_printed =
          NamedDescriptor(name) == STDOUT_FILENO || (redirected && VersionOf(name) == redirected);
      if (is_printed && std::exchange(prints, true))
        CUMATRIX_THROW << "two results would go to standard output; give one of them a file";
    }
  }
}

void CheckSvgName(const char* what, const std::string& name) {
  if (const std::string format = Extension(name).format; !format.empty() && format != "svg")
    CUMATRIX_THROW << what << " is an SVG picture, so end its name in .svg";
}

void CheckCsvName(const char* what, const std::string& name) {
  for (const char* other : {"npy", "png", "svg", "tsv"}) {
    if (Extension(name).format == other)
      CUMATRIX_THROW << what << " is written as CSV, so its name cannot end in ." << other;
  }
}

}  // namespace kaldi::tool
