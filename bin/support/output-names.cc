#include "bin/support/output-names.h"

#include <filesystem>
#include <utility>

#include "base/number-text.h"
#include "bin/support/tool.h"
#include "util/streams/filenames.h"
#include "util/tables/specifiers.h"

namespace kaldi::tool {
namespace {

/// Empty for a stream, a command or a device, which keep nothing that could be lost.
std::filesystem::path FileOf(const std::string& name) {
  std::error_code error;
  if (ClassifyRxfilename(name) != kFileInput || std::filesystem::is_other(name, error)) return {};
  return std::filesystem::weakly_canonical(std::filesystem::absolute(name, error), error);
}

/// The files that an output writes: a table's archive and list, or else itself.
std::vector<std::string> NamesWrittenBy(const std::string& output) {
  std::string archive, list;
  const WspecifierType type = ClassifyWspecifier(output, &archive, &list, nullptr);
  if (type == kNoWspecifier) return {output};
  return {archive, type == kBothWspecifier ? list : ""};
}

}  // namespace

void CheckOutputsApart(const std::vector<std::string>& inputs,
                       const std::vector<std::string>& outputs, bool prints) {
  std::vector<std::filesystem::path> taken;
  for (const std::string& input : inputs) {
    std::string name;
    taken.push_back(
        FileOf(ClassifyRspecifier(input, &name, nullptr) == kNoRspecifier ? input : name));
  }
  for (const std::string& output : outputs) {
    for (const std::string& name : NamesWrittenBy(output)) {
      if (name == "-" && std::exchange(prints, true))
        CUMATRIX_THROW << "two results would go to standard output; give one of them a file";
      const std::filesystem::path file = FileOf(name);
      if (!file.empty() && std::find(taken.begin(), taken.end(), file) != taken.end())
        CUMATRIX_THROW << Quoted(name) << " is named for two uses, so one would be lost";
      taken.push_back(file);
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
