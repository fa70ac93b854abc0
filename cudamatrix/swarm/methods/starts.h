// Where attempts start.
#pragma once

#include "cudamatrix/swarm/methods/space.h"

namespace kaldi::internal::swarm {

/// Uniform over that share of each range, around its middle.
Numbers StartInMiddle(const Space& space, double share, RandStream* random);
/// Half of them are uniform. The rest are drawn toward 0, by up to a few powers of ten, since
/// bounds are often far wider than they need be.
Numbers StartAnywhere(const Space& space, RandStream* random);
/// Some variables of `x` are moved by a little or a lot, and an integer mostly by one.
Numbers StartNear(const Space& space, Numbers x, RandStream* random);

}  // namespace kaldi::internal::swarm
