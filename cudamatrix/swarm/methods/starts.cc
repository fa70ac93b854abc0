#include "cudamatrix/swarm/methods/starts.h"

namespace kaldi::internal::swarm {

Numbers StartInMiddle(const Space& space, double share, RandStream* random) {
  Numbers x(space.Dim());
  for (int32 i = 0; i < space.Dim(); ++i)
    x[i] = space.At(i, 0.5 + share * (DrawShare(random) - 0.5));
  return x;
}

Numbers StartAnywhere(const Space& space, RandStream* random) {
  Numbers x = StartInMiddle(space, 1, random);
  if (DrawShare(random) < 0.5) return x;
  const double depth = 12 * DrawShare(random) * DrawShare(random);
  for (int32 i = 0; i < space.Dim(); ++i) {
    const double zero = space.Allowed(i, 0);
    x[i] = space.Allowed(i, zero + (x[i] - zero) * portable::Exp(-depth * DrawShare(random)));
  }
  return x;
}

Numbers StartNear(const Space& space, Numbers x, RandStream* random) {
  const double reach = 0.5 * portable::Exp(-3 * DrawShare(random));
  const double chance = portable::Exp(-portable::Log<double>(space.Dim()) * DrawShare(random));
  const auto surely = static_cast<int32>(DrawShare(random) * space.Dim());
  for (int32 i = 0; i < space.Dim(); ++i) {
    if (DrawShare(random) >= chance && i != surely) continue;
    const double along = 2 * DrawShare(random) - 1;
    const double step = space.IsInteger(i)
                            ? std::copysign(1 + reach * along * along * space.Width(i) / 8, along)
                            : reach * along * space.Width(i);
    const double moved = space.Allowed(i, x[i] + step);
    x[i] = moved != x[i] ? moved : space.Allowed(i, x[i] - step);
  }
  return x;
}

}  // namespace kaldi::internal::swarm
