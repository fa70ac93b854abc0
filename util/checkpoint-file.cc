#include "util/checkpoint-file.h"

#include <algorithm>
#include <filesystem>

#include "base/fields.h"
#include "base/number-text.h"
#include "base/portable-math.h"
#include "kernels/random/stream.h"
#include "util/fresh-seed.h"
#include "util/streams/input.h"
#include "util/streams/output.h"
#include "util/streams/system.h"

namespace kaldi::internal {
namespace {

constexpr int32 kRunVersion = 1;
/// A run has a few dozen settings, each a word or a number.
constexpr int32 kMostSettingsBytes = 1 << 14;

[[noreturn]] void ThrowConflict(const std::string& path, const RunSetting& saved) {
  const bool is_digest = !saved.name.starts_with("--");
  const std::string evidence = is_digest ? "other " + saved.name : saved.name + '=' + saved.value;
  throw CheckpointError(
      "the checkpoint " + Quoted(path) + " is from a run with " +
          evidence.substr(is_digest ? 0 : 2),
      saved.may_change ? CheckpointError::kChangedSetting : CheckpointError::kOtherRun, evidence);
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

// The settings end the file, and what is before them can be parsed only by a run that has them.
SavedSettings::SavedSettings(const CheckpointOptions& checkpoint) {
  if (checkpoint.resume == Resume::kNever || !VersionOf(checkpoint.path)) return;
  const auto read_tail = [&] {
    InputBase input(checkpoint.path, kCheckpointFile);
    std::streambuf* const bytes = input.Stream().rdbuf();
    bytes->pubseekoff(-kMostSettingsBytes, std::ios::end);  // A short or gzip file stays at 0.
    return std::string(std::istreambuf_iterator<char>(bytes), {});
  };
  tail_ = UnlessRefused(read_tail).value_or("");
}

std::optional<std::string> SavedSettings::Find(const std::string& name) const {
  const size_t place = tail_.rfind(name + ' ');
  if (place == std::string::npos) return std::nullopt;
  const size_t value = place + name.size() + 1;
  return tail_.substr(value, tail_.find(' ', value) - value);
}

uint64 SeedOfRun(std::optional<uint64> given, const CheckpointOptions& checkpoint) {
  if (!given) given = SavedSeed(checkpoint);
  return given ? *given : FreshSeed();
}

CheckpointFile::CheckpointFile(CheckpointOptions options, std::vector<RunSetting> settings)
    : options_(std::move(options)), settings_(std::move(settings)) {}

bool CheckpointFile::CanResume() const {
  return options_.resume != Resume::kNever && std::filesystem::exists(options_.path);
}

void CheckpointFile::Save(const Writer& state, const Writer& reports) const {
  if (options_.path.empty()) return;
  Output output;
  output.OpenOrThrow(options_.path, true, true, kCheckpointFile);
  std::ostream& os = output.Stream();
  state(os, true);
  WriteToken(os, true, "<Run>");
  WriteField(os, true, "<Version>", kRunVersion);
  if (reports) reports(os, true);
  for (const RunSetting& setting : settings_) {
    WriteToken(os, true, setting.name);
    WriteToken(os, true, setting.value);
  }
  WriteToken(os, true, "</Run>");
  output.Close();
}

void CheckpointFile::Load(const Reader& state, const Reader& reports) const {
  std::optional<RunSetting> conflict;
  Parse([&] {
    bool binary = false;
    Input input;
    input.OpenOrThrow(options_.path, &binary, kCheckpointFile);
    std::istream& is = input.Stream();
    state(is, binary);
    ExpectToken(is, binary, "<Run>");
    ExpectVersion(is, binary, "it", kRunVersion);
    if (reports) reports(is, binary);
    conflict = ReadConflict(is, binary);
    input.Claim().NoteWhole();
  });
  if (conflict) ThrowConflict(options_.path, *conflict);
}

void CheckpointFile::Parse(const std::function<void()>& read) const {
  try {
    read();
  } catch (const OutOfMemoryError&) {
    throw;
  } catch (const KaldiFatalError& error) {
    throw CheckpointError(
        "cannot go on from the checkpoint " + Quoted(options_.path) + ": " + error.what(),
        CheckpointError::kUnreadable, error.what());
  }
}

std::optional<RunSetting> CheckpointFile::ReadConflict(std::istream& is, bool binary) const {
  std::optional<RunSetting> changeable;
  std::vector<std::string> seen;
  for (RunSetting saved; ReadToken(is, binary, &saved.name), saved.name != "</Run>";) {
    ReadToken(is, binary, &saved.value);
    const auto now =
        std::find_if(settings_.begin(), settings_.end(),
                     [&](const RunSetting& setting) { return setting.name == saved.name; });
    if (now == settings_.end())
      CUMATRIX_THROW << "it has the unknown setting " << Quoted(saved.name);
    seen.push_back(saved.name);
    if (now->value == saved.value) continue;
    saved.may_change = now->may_change;
    if (!saved.may_change) return saved;
    if (!changeable && options_.resume != Resume::kWithChanges) changeable = saved;
  }
  for (const RunSetting& setting : settings_) {
    if (setting.is_required && std::ranges::count(seen, setting.name) == 0) return setting;
  }
  return changeable;
}

}  // namespace kaldi::internal
