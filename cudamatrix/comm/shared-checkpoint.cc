#include "cudamatrix/comm/shared-checkpoint.h"

#include <map>
#include <sstream>

#include "base/number-text.h"
#include "cudamatrix/comm/collectives.h"
#include "util/words.h"

namespace kaldi::internal::comm {
namespace {

class Discarding : public std::streambuf {
  int_type overflow(int_type /*byte*/) override { return 0; }
  std::streamsize xsputn(const char* /*bytes*/, std::streamsize count) override { return count; }
};

void CheckSameSettings(const Communicator& ranks, const std::vector<RunSetting>& settings) {
  std::string own;
  for (const RunSetting& setting : settings) own += setting.name + ' ' + setting.value + ' ';
  std::istringstream words(OfFirstRank(ranks, own));
  std::map<std::string, std::string> unmatched;
  for (std::string name, value; words >> name >> value;) unmatched[name] = value;
  RunOnAllRanks(ranks, [&] {
    for (const RunSetting& setting : settings) {
      const auto first = unmatched.extract(setting.name);
      if (first && first.mapped() == setting.value) continue;
      if (!setting.name.starts_with("--"))
        CUMATRIX_THROW << "it has other " << setting.name << " than rank 0";
      CUMATRIX_THROW << "it has " << setting.name << '=' << setting.value << ", unlike rank 0";
    }
    if (!unmatched.empty())
      CUMATRIX_THROW << "it has no " << unmatched.begin()->first << ", unlike rank 0";
  });
}

}  // namespace

uint64 SeedOfRun(const Communicator& ranks, std::optional<uint64> given,
                 const CheckpointOptions& checkpoint) {
  const uint64 own = ranks.Rank() == 0 ? internal::SeedOfRun(given, checkpoint) : 0;
  return given.value_or(static_cast<uint64>(OfFirstRank(ranks, static_cast<int64>(own))));
}

SharedCheckpoint::SharedCheckpoint(const Communicator& ranks, const CheckpointOptions& options,
                                   const std::vector<RunSetting>& settings)
    : ranks_(ranks), file_(options, settings), is_resumed_(file_.CanResume()), unsaved_(ranks) {
  if (ranks.Size() == 1) return;
  CheckAgree(ranks, is_resumed_ ? "a checkpoint to go on from"
                    : IsKept()  ? "no file " + Quoted(options.path)
                                : "no checkpoint");
  CheckSameSettings(ranks, settings);
}

void SharedCheckpoint::Save(const CheckpointFile::Writer& state,
                            const CheckpointFile::Writer& reports) {
  if (ranks_.Rank() == 0) {
    file_.Save(state, reports);
  } else if (IsKept()) {
    Discarding nowhere;
    std::ostream os(&nowhere);
    state(os, true);
    if (reports) reports(os, true);
  }
  unsaved_.Reset();
}

}  // namespace kaldi::internal::comm
