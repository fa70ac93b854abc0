#include "bin/support/ranks.h"

#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

#include "bin/support/launch.h"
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
    piece = comm::TextsOfAll(ranks, piece)[0];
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

}  // namespace

int OnEachRank(int (*main)(const Communicator& ranks, int argc, char** argv), int argc,
               char** argv) {
  const Communicator& ranks = RanksOfThisRun();
  if (ranks.Size() > 1) SetInputHook(PrepareForAllRanks);
  return comm::Together(ranks, [&] { return main(ranks, argc, argv); });
}

bool HaveArguments(const Communicator& ranks, const ParseOptions& options, int count) {
  const bool has_them = HasArguments(options, count);
  if (comm::OfFirstRank(ranks, has_them ? 1 : 0) == 0) return false;
  if (!has_them) CUMATRIX_THROW << "it has other arguments than rank 0";
  return true;
}

void SettleSeed(const Communicator& ranks, const ParseOptions& options, uint64* seed,
                std::optional<uint64> saved) {
  if (ranks.Rank() == 0) SettleSeed(options, seed, saved);
  const auto first = static_cast<uint64>(comm::OfFirstRank(ranks, static_cast<int64>(*seed)));
  if (!options.WasSet("seed")) *seed = first;
}

}  // namespace kaldi::tool
