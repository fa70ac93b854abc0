// What the ranks on one machine must share.
#pragma once

#include <string>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi::internal::comm {

/// Its machine's name, and the cores that it may use.
std::string WhereThisProcessRuns();

struct PlaceOnMachine {
  /// `places` has each rank's WhereThisProcessRuns.
  static PlaceOnMachine Among(const std::vector<std::string>& places, int32 rank);

  int32 local_rank = 0;
  int32 ranks_on_cores = 1;  ///< Those that have this one's cores, with itself.
};

/// While it lives, the CPU's calls take only this rank's share of its cores, unless the program has
/// chosen a number of threads.
class ShareOfCores {
 public:
  explicit ShareOfCores(const PlaceOnMachine& place);
  ~ShareOfCores();
  ShareOfCores(const ShareOfCores&) = delete;
  ShareOfCores& operator=(const ShareOfCores&) = delete;

 private:
  int32 before_, share_;
};

}  // namespace kaldi::internal::comm
