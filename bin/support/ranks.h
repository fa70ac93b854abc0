// What the tools that run over ranks share.
#pragma once

#include "bin/support/tool.h"
#include "cudamatrix/comm/collectives.h"
#include "util/checkpoint.h"

namespace kaldi::tool {

/// Runs `main` on each of the ranks that were launched, or on this process alone. If one fails, all
/// do. Every rank must read the same inputs in the same order, and they share standard input.
int OnEachRank(int (*main)(const Communicator& ranks, int argc, char** argv), int argc,
               char** argv);

/// Logs a line for each rank, which is "Rank N" and then what that rank gave.
void LogEachRank(const Communicator& ranks, const std::string& own);

/// HasArguments, if that holds on all the ranks.
bool HaveArguments(const Communicator& ranks, const ParseOptions& options, int count);

/// Unless --seed was given, takes the one that comm::SeedOfRun chooses, and logs it.
void SettleSeed(const Communicator& ranks, const ParseOptions& options, uint64* seed,
                const CheckpointOptions& checkpoint = {});

}  // namespace kaldi::tool
