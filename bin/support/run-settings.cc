#include "bin/support/run-settings.h"

#include <algorithm>

#include "base/number-text.h"
#include "base/portable-math.h"
#include "bin/support/tool.h"
#include "kernels/random/stream.h"
#include "util/streams/input.h"
#include "util/streams/system.h"

namespace kaldi::tool {
namespace {

// Only an option's value means something to the user; the others are digests.
std::string Describe(const std::string& name, const std::string& value) {
  return name[0] == '-' ? name + '=' + value : "other " + name;
}

}  // namespace

template <class Real>
uint64 DigestOf(const MatrixBase<Real>& matrix) {
  uint64 digest = SplitMix(matrix.NumRows(), matrix.NumCols()), index = 0;
  for (int32 r = 0; r < matrix.NumRows(); ++r) {
    const Real* row = matrix.RowData(r);
    for (int32 c = 0; c < matrix.NumCols(); ++c)
      digest += SplitMix(portable::BitCast<portable::Bits<Real>>(row[c]), index++);
  }
  return digest;
}
template uint64 DigestOf(const MatrixBase<float>&);
template uint64 DigestOf(const MatrixBase<double>&);

uint64 DigestOf(const std::string& text) {
  uint64 digest = 0;
  for (const unsigned char byte : text) digest = SplitMix(digest, byte);
  return digest;
}

// The settings end the file, and what is before them can be parsed only by a run that has the seed.
std::optional<uint64> SavedSeed(const std::string& path) {
  constexpr std::string_view kName = "--seed ";
  if (!VersionOf(path)) return std::nullopt;
  const std::string bytes =
      UnlessRefused([&] {
        return std::string(
            std::istreambuf_iterator<char>(InputBase(path, kCheckpointFile).Stream()), {});
      }).value_or("");
  const size_t name = bytes.rfind(kName);
  if (name == std::string::npos) return std::nullopt;
  const std::string_view rest = std::string_view(bytes).substr(name + kName.size());
  return ParseNumber<uint64>(rest.substr(0, rest.find(' ')));
}

void WriteSettings(std::ostream& os, bool binary, const std::vector<RunSetting>& settings) {
  for (const RunSetting& setting : settings) {
    WriteToken(os, binary, setting.name);
    WriteToken(os, binary, setting.value);
  }
  WriteToken(os, binary, "</Run>");
}

std::string ReadConflict(std::istream& is, bool binary, const std::vector<RunSetting>& settings,
                         bool takes_changes) {
  std::string changeable;
  for (std::string name, value; ReadToken(is, binary, &name), name != "</Run>";) {
    ReadToken(is, binary, &value);
    const auto now = std::find_if(settings.begin(), settings.end(),
                                  [&](const RunSetting& setting) { return setting.name == name; });
    if (now == settings.end()) CUMATRIX_THROW << "it has the unknown setting " << Quoted(name);
    if (now->value == value) continue;
    std::string change = Describe(name, value);
    if (!now->may_change) return change + ". To start again, pass --resume=false";
    if (!takes_changes && changeable.empty()) changeable = std::move(change);
  }
  if (changeable.empty()) return "";
  return changeable + ". Pass --resume to go on from it with the new settings, or --resume=false " +
         "to start again";
}

}  // namespace kaldi::tool
