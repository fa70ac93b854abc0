#include "bin/support/ranks.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <iomanip>

#include "bin/support/launch.h"
#include "cudamatrix/comm/group.h"
#include "cudamatrix/comm/shared-checkpoint.h"
#include "util/streams/input-hook.h"
#include "util/streams/system.h"

namespace kaldi::tool {
namespace {

/// Launchers give it to rank 0 alone.
void ShareStandardInput(const Communicator& ranks) {
  const int copy = memfd_create("standard input", MFD_CLOEXEC);
  if (copy < 0) ThrowSystemError("keep a copy of standard input");
  for (std::string piece;;) {
    piece.resize(ranks.Rank() == 0 ? 1 << 22 : 0);
    piece.resize(std::fread(piece.data(), 1, piece.size(), stdin));
    if (std::ferror(stdin) != 0) ThrowSystemError("read standard input");
    piece = comm::OfFirstRank(ranks, piece);
    if (piece.empty()) break;
    if (write(copy, piece.data(), piece.size()) != std::ssize(piece))
      ThrowSystemError("keep a copy of standard input");
  }
  lseek(copy, 0, SEEK_SET);
  dup2(copy, STDIN_FILENO);
  close(copy);
}

void PrepareForAllRanks(const std::string& path) {
  static bool has_shared = false;
  std::error_code ignored;
  if (path == "/dev/stdin" && !std::exchange(has_shared, true))
    ShareStandardInput(RanksOfThisRun());
  if (std::filesystem::is_fifo(path, ignored))
    CUMATRIX_THROW << "it can be read only once, and several ranks need it; give a file";
}

void LogTraffic(const Communicator& ranks) {
  const comm::Traffic& traffic = GroupOf(ranks)->TrafficSoFar();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  Message own;
  own << std::fixed << std::setprecision(3) << " waited " << traffic.seconds_waiting << " s at "
      << traffic.meetings << " exchanges, took " << traffic.bytes_passed
      << " bytes from single ranks and " << traffic.bytes_gathered << " from all in "
      << traffic.seconds_moving << " s, and held at most " << usage.ru_maxrss << " KiB";
  LogEachRank(ranks, own.Text());
}

}  // namespace

int OnEachRank(int (*main)(const Communicator& ranks, int argc, char** argv), int argc,
               char** argv) {
  const Communicator& ranks = RanksOfThisRun();
  if (ranks.Size() > 1) SetInputHook(PrepareForAllRanks);
  const int status = comm::Together(ranks, [&] { return main(ranks, argc, argv); });
  if (ranks.Size() > 1 && comm::OfFirstRank(ranks, GetVerboseLevel()) >= 1) LogTraffic(ranks);
  return status;
}

void LogEachRank(const Communicator& ranks, const std::string& own) {
  for (int32 rank = 0; const std::string& line : comm::TextsOfAll(ranks, own))
    KALDI_LOG << "Rank " << rank++ << line;
}

bool HaveArguments(const Communicator& ranks, const ParseOptions& options, int count) {
  const bool has_them = HasArguments(options, count);
  if (comm::OfFirstRank(ranks, has_them ? 1 : 0) == 0) return false;
  if (!has_them) CUMATRIX_THROW << "it has other arguments than rank 0";
  return true;
}

void SettleSeed(const Communicator& ranks, const ParseOptions& options, uint64* seed,
                const CheckpointOptions& checkpoint) {
  const auto given = options.WasSet("seed") ? std::optional(*seed) : std::nullopt;
  *seed = comm::SeedOfRun(ranks, given, checkpoint);
  if (!given && ranks.Rank() == 0) LogSeed(*seed);
}

}  // namespace kaldi::tool
