// The processes that mpirun started, or this one alone. bin/mpi/ or bin/no-mpi/ defines it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cudamatrix/dot/exact-accumulator.h"

namespace kaldi::tool {

/// As it stands it is one process. Every rank must make the same calls, and if one fails, all
/// throw.
class Ranks {
 public:
  /// Joins the other ranks, if there are any. Only rank 0 then writes to std::cerr.
  static const Ranks& OfThisRun();

  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  virtual int32 Own() const { return 0; }
  virtual int32 Count() const { return 1; }
  virtual ExactAccumulator Accumulate(const std::function<ExactAccumulator()>& local) const {
    return local();
  }
  /// The text that rank `from` gives.
  virtual std::string TextOf(int32 /*from*/, const std::string& own) const { return own; }
  virtual void SelectGpu(const std::string& use_gpu) const;

  void Run(const std::function<void()>& work) const;

 protected:
  /// What the environment says of the launcher that started this process.
  struct Launch {
    std::string launcher;
    int32 size;     ///< 0 if it does not say.
    bool has_link;  ///< Whether it offers a way to find the other ranks.
  };
  /// Nothing if it has started no other ranks. MPI is then not worth starting.
  static std::optional<Launch> FindLaunch();
};

}  // namespace kaldi::tool
