#include "bin/support/rbm-checkpoint.h"

#include <algorithm>
#include <filesystem>

#include "base/fields.h"
#include "base/portable-math.h"
#include "matrix/random/stream.h"
#include "util/kaldi-io.h"

namespace kaldi::tool {
namespace {

constexpr int32 kRunVersion = 1;

// Only an option's value means something to the user; the others are digests.
std::string Describe(const std::string& name, const std::string& value) {
  return name[0] == '-' ? name + '=' + value : "other " + name;
}

}  // namespace

uint64 DigestOf(const MatrixBase<float>& matrix) {
  uint64 digest = SplitMix(matrix.NumRows(), matrix.NumCols()), index = 0;
  for (int32 r = 0; r < matrix.NumRows(); ++r) {
    const float* row = matrix.RowData(r);
    for (int32 c = 0; c < matrix.NumCols(); ++c)
      digest += SplitMix(portable::BitCast<uint32>(row[c]), index++);
  }
  return digest;
}

bool RbmCheckpoint::Exists() const { return !path_.empty() && std::filesystem::exists(path_); }

void RbmCheckpoint::Save(const RbmTrainer& trainer, const RbmReports& reports) const {
  if (path_.empty()) return;
  Output output(path_, true);
  std::ostream& os = output.Stream();
  trainer.Write(os, true);
  WriteToken(os, true, "<Run>");
  WriteField(os, true, "<Version>", kRunVersion);
  reports.Write(os, true);
  for (const RunSetting& setting : settings_) {
    WriteToken(os, true, setting.name);
    WriteToken(os, true, setting.value);
  }
  WriteToken(os, true, "</Run>");
  output.Close();
}

std::string RbmCheckpoint::ReadSettings(std::istream& is, bool binary, bool takes_changes) const {
  std::string changeable;
  for (std::string name, value; ReadToken(is, binary, &name), name != "</Run>";) {
    ReadToken(is, binary, &value);
    const auto now = std::find_if(settings_.begin(), settings_.end(),
                                  [&](const RunSetting& setting) { return setting.name == name; });
    if (now == settings_.end()) CUMATRIX_THROW << "it has the unknown setting " << Quoted(name);
    if (now->value == value) continue;
    std::string change = Describe(name, value);
    if (!now->may_change) return change + ". To start again, pass --resume=false";
    if (!takes_changes && changeable.empty()) changeable = std::move(change);
  }
  if (changeable.empty()) return "";
  return changeable + ". Pass --resume to go on from it with the new settings, or --resume=false " +
         "to start again";
}

void RbmCheckpoint::Load(bool takes_changes, RbmTrainer* trainer, RbmReports* reports) const {
  std::string conflict;
  try {
    bool binary = false;
    Input input(path_, &binary);
    std::istream& is = input.Stream();
    trainer->Read(is, binary);
    ExpectToken(is, binary, "<Run>");
    ExpectVersion(is, binary, "it", kRunVersion);
    reports->Read(is, binary);
    conflict = ReadSettings(is, binary, takes_changes);
  } catch (const OutOfMemoryError&) {
    throw;
  } catch (const KaldiFatalError& error) {
    CUMATRIX_THROW << "the checkpoint " << Quoted(path_)
                   << " is from a run with other layers, --batch-size, --method or --temperatures, "
                   << "or is damaged: " << error.what() << ". To start again, pass --resume=false";
  }
  if (!conflict.empty())
    CUMATRIX_THROW << "the checkpoint " << Quoted(path_) << " is from a run with " << conflict;
}

void RbmCheckpoint::Remove() const {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

}  // namespace kaldi::tool
