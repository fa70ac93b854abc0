// A kernel that was compiled while the program ran.
#pragma once

#include <string>

#include "base/kaldi-types.h"

struct CUfunc_st;

namespace kaldi::internal::gpu {

struct Grid {
  int64 blocks;
  int threads, shared_bytes = 0;
  /// The blocks in each cluster.
  int cluster = 1;
  /// Whether all blocks run at once, so that they may wait for each other.
  bool is_together = false;
};

/// It belongs to the GPU that was active when it was made, and is never unloaded, since a CUDA
/// graph may hold it.
class LoadedKernel {
 public:
  LoadedKernel(const std::string& image, const char* name);

  /// Whether the card has room for one of the grid's clusters.
  bool Fits(const Grid& grid) const;
  /// The most blocks of `threads` that it can make a cluster of.
  int MaxClusterBlocks(int threads) const;
  /// How many blocks of `threads` it can run at once.
  int64 ResidentBlocks(int threads) const;

  void Launch(const Grid& grid, void** arguments) const;
  /// Each argument has the very bytes of the kernel's parameter.
  template <class... Arguments>
  void LaunchWith(const Grid& grid, const Arguments&... arguments) const {
    const void* addresses[] = {&arguments...};
    Launch(grid, const_cast<void**>(addresses));
  }

 private:
  CUfunc_st* function_ = nullptr;
  int ordinal_;
  bool is_hopper_or_later_;
};

}  // namespace kaldi::internal::gpu
