#include "bin/support/rbm-checkpoint.h"

#include <filesystem>

#include "base/fields.h"
#include "util/kaldi-io.h"

namespace kaldi::tool {
namespace {

constexpr int32 kRunVersion = 1;

}  // namespace

bool RbmCheckpoint::Exists() const { return !path_.empty() && std::filesystem::exists(path_); }

void RbmCheckpoint::Save(const RbmTrainer& trainer, const RbmReports& reports) const {
  if (path_.empty()) return;
  Output output;
  output.OpenOrThrow(path_, true, true, kCheckpointFile);
  std::ostream& os = output.Stream();
  trainer.Write(os, true);
  WriteToken(os, true, "<Run>");
  WriteField(os, true, "<Version>", kRunVersion);
  reports.Write(os, true);
  WriteSettings(os, true, settings_);
  output.Close();
}

void RbmCheckpoint::Load(bool takes_changes, RbmTrainer* trainer, RbmReports* reports) const {
  std::string conflict;
  try {
    bool binary = false;
    Input input;
    input.OpenOrThrow(path_, &binary, kCheckpointFile);
    std::istream& is = input.Stream();
    trainer->Read(is, binary);
    ExpectToken(is, binary, "<Run>");
    ExpectVersion(is, binary, "it", kRunVersion);
    reports->Read(is, binary);
    conflict = ReadConflict(is, binary, settings_, takes_changes);
    input.Claim().NoteWhole();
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
