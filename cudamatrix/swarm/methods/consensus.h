// How many independent starts of a search ended at its best point.
#pragma once

#include "cudamatrix/swarm/methods/attempt.h"

namespace kaldi::internal::swarm {

struct Consensus {
  /// An ending that followed from the best point so far is not independent.
  void Add(const Space& space, const Ending& ending, bool is_independent) {
    starts += is_independent ? 1 : 0;
    if (Agree(space, ending.point, point)) {
      agreeing += is_independent ? 1 : 0;
      has_converged |= ending.has_converged;
      if (ending.point.Beats(point)) point = ending.point;
    } else if (ending.point.IsFeasible() && ending.point.Beats(point)) {
      *this = {ending.point, starts, 1, ending.has_converged};
    }
  }

  void Transfer(SearchArchive* archive, const Space& space) {
    archive->Place("<Consensus>", &point, space);
    archive->Count("<Starts>", &starts);
    archive->Count("<Agreeing>", &agreeing);
    archive->Field("<HasConverged>", &has_converged);
  }

  Point point;
  int64 starts = 0, agreeing = 0;
  bool has_converged = false;
};

}  // namespace kaldi::internal::swarm
