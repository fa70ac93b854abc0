// Chooses how a kernel divides its operands among its threads.
#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>

#include "cudamatrix/gpu/launch.cuh"
#include "kernels/cuda/packs.cuh"

namespace kaldi::internal::gpu {

/// Whether every row is made of whole, aligned packs of n.
template <class... Operands>
bool HasWholePacks(int n, Extent extent, const Operands&... operands) {
  return extent.cols % n == 0 && (operands.IsAligned(n, true) && ...);
}

template <int N>
using PackSize = std::integral_constant<int, N>;

/// Returns launch(PackSize, locator), with the widest pack and cheapest locator that will do.
template <class Launcher, class... Operands>
auto WithLayout(Extent extent, const Launcher& launch, const Operands&... operands) {
  constexpr int kN = kPackSize<Operands...>;
  const Extent flat = Flattened(extent, operands...);
  // Between flat rows the stride does not matter, so only the start must be aligned.
  if (flat.rows == 1 && (operands.IsAligned(kN, false) && ...)) {
    return launch(PackSize<kN>{}, FlatLocator{});
  }
  if (HasWholePacks(kN, extent, operands...)) return launch(PackSize<kN>{}, Locator(extent.cols));
  return launch(PackSize<1>{}, Locator(extent.cols));
}

/// Calls launch(PackSize), with the widest pack that every row allows.
template <class Launcher, class... Operands>
void WithRowPacks(Extent extent, const Launcher& launch, const Operands&... operands) {
  constexpr int kN = kPackSize<Operands...>;
  HasWholePacks(kN, extent, operands...) ? launch(PackSize<kN>{}) : launch(PackSize<1>{});
}

/// A split costs a second launch, so each thread must keep at least this many packs.
constexpr int64 kMinPacksPerThread = 8;

/// The smallest group that leaves each thread at most `share` of the packs, but no more than
/// `most`.
inline int GroupSize(int64 packs, int share, int most) {
  return static_cast<int>(
      std::min<uint64>(most, std::bit_ceil<uint64>(DivideRoundingUp(packs, share))));
}

}  // namespace kaldi::internal::gpu
