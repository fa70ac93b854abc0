/// Include `cudamatrix/swarm/swarm-lib.h`, which has everything on this page except FusedObjective.
/// For most problems, [Minimize](docs/api/minimize.md) is the better first choice. [Particle
/// swarms](docs/swarms.md) explains the method and its options, and
/// [examples/fit-curve.cc](examples/fit-curve.cc) fits a nonlinear curve to data.
///
/// ```cpp
/// #include "cudamatrix/swarm/swarm-lib.h"
///
/// Swarm<double> swarm(SwarmBox<double>(/*dim=*/2, -5, 5));
/// const auto result =
///     swarm.Minimize([](const VectorBase<double>& x) { return std::hypot(x(0) - 1, x(1) + 2); });
/// std::cout << result.best_value << " at " << result.best_position;
/// ```
///
/// A swarm draws from [Philox](docs/random.md), keyed by its seed. Iteration t uses subsequence 4t
/// for the move, 4t + 1 for scattering particles, and 4t + 2 for informants. Each element takes two
/// uniform values, in row order, with rows padded to a multiple of four.
#pragma once

#include "cudamatrix/swarm/minimize.h"
#include "cudamatrix/swarm/swarm-disguises.h"
#include "cudamatrix/swarm/swarm-functions.h"
#include "cudamatrix/swarm/swarm-history.h"
#include "cudamatrix/swarm/swarm-search.h"
#include "cudamatrix/swarm/swarm-steps.h"
#include "cudamatrix/swarm/swarm.h"
