// Weights as integers, whose sums are the same in any order. Each unit has a scale of its own, so
// that its largest weight becomes kMostSteps. A few weights that are far larger than the rest would
// leave those too few bits, so they stay floats. They are the unit's outliers.
#pragma once

#include "cudamatrix/rbm/ops/state-bits.h"

namespace kaldi::internal::rbm {

/// Three signed bytes hold it.
constexpr int32 kMostSteps = 8000000;
/// Up to this, a sum of one byte from each unit fits in 32 bits.
constexpr int32 kMostCutUnits = 1 << 23;

/// The bits of |x|, which sort as the sizes do, with NaN last.
CUMATRIX_HOST_DEVICE int32 SizeOf(float x) { return portable::BitCast<int32>(x) & 0x7fffffff; }

CUMATRIX_HOST_DEVICE int32 MostOutliers(int32 depth) { return 4 + depth / 32; }

/// How a unit's weights are cut. Those above the limit are outliers.
struct Cut {
  int32 limit;  ///< A SizeOf.
  float range, steps_of_one;
  int32 least_near;

  CUMATRIX_HOST_DEVICE explicit Cut(int32 largest)
      : limit(largest),
        range(portable::BitCast<float>(largest > SizeOf(0x1p-100F) ? largest : SizeOf(0x1p-100F))),
        steps_of_one(float{kMostSteps} / range),
        least_near(SizeOf(portable::BitCast<float>(largest) / 24)) {}

  CUMATRIX_HOST_DEVICE bool IsFinite() const { return range < portable::kInfinity<float>; }
  CUMATRIX_HOST_DEVICE float Scale() const {
    return IsFinite() ? range / float{kMostSteps} : portable::kNan<float>;
  }
  CUMATRIX_HOST_DEVICE int32 StepsOf(float weight) const {
    return static_cast<int32>(
        ::rintf(SizeOf(weight) <= limit && IsFinite() ? weight * steps_of_one : 0));
  }
};

/// What a cut finds among a unit's weights. The first cut is at the largest of them.
struct Survey {
  int32 near = 0;         ///< How many are of the cut's least_near or more.
  int32 largest_far = 0;  ///< Among the others.

  CUMATRIX_HOST_DEVICE void Add(const Cut& cut, float weight) {
    const int32 size = SizeOf(weight), far = size < cut.least_near ? size : 0;
    near += size < cut.least_near ? 0 : 1;
    largest_far = far > largest_far ? far : largest_far;
  }
  /// Then the near ones become outliers, and the next cut is at largest_far.
  CUMATRIX_HOST_DEVICE bool CallsForAnotherCut(const Cut& cut, int32 depth) const {
    return near <= MostOutliers(depth) && largest_far > 0 && cut.IsFinite();
  }
};

/// At the inverse temperature beta, a unit's activation is base + beta * (input + tilt).
struct FourUnits {
  Four scales;  ///< Negative for a unit that has outliers.
  Four tilts, bases;
};

/// A layer of Bernoulli units, with its weights from the `depth` units of the other layer. Both
/// are padded to whole words, with zeros.
struct CutLayer {
  const float* weights;
  int32 units, depth;
  uint32 unit_stride, depth_stride;
  const float *bias, *base = nullptr;  ///< With no base, it is 0.

  int32* steps = nullptr;  ///< Each device has its own order for them.
  FourUnits* fours = nullptr;
  int32* outliers = nullptr;  ///< For each unit: how many, and then their places in rising order.

  CUMATRIX_HOST_DEVICE int32 Words() const { return (units + kWordUnits - 1) / kWordUnits; }
  CUMATRIX_HOST_DEVICE int32 DepthWords() const { return (depth + kWordUnits - 1) / kWordUnits; }
  CUMATRIX_HOST_DEVICE const float* Weight(int32 unit, int32 place) const {
    return weights + int64{unit} * unit_stride + int64{place} * depth_stride;
  }
  CUMATRIX_HOST_DEVICE int32* OutliersOf(int32 unit) const {
    return outliers + int64{unit} * (1 + MostOutliers(depth));
  }

  CUMATRIX_HOST_DEVICE void TakeScale(int32 unit, const Cut& cut, bool has_outliers) const {
    fours[unit / 4].scales.at[unit % 4] = has_outliers ? -cut.Scale() : cut.Scale();
  }
  CUMATRIX_HOST_DEVICE void TakeBias(int32 unit) const {
    const float own_base = base != nullptr && unit < units ? base[unit] : 0;
    fours[unit / 4].tilts.at[unit % 4] = unit < units ? bias[unit] - own_base : 0;
    fours[unit / 4].bases.at[unit % 4] = own_base;
  }

  /// For a unit whose scale is negative.
  CUMATRIX_HOST_DEVICE float WithOutliers(float input, const StateBits& given, int32 row,
                                          int32 unit) const {
    const int32* list = OutliersOf(unit);
    CUMATRIX_NO_UNROLL
    for (int32 i = 1; i <= list[0]; ++i) {
      if (given.IsOn(row, list[i])) input += *Weight(unit, list[i]);
    }
    return input;
  }
};

/// `steps` is the float nearest to the sum of a unit's steps from the units that are on.
CUMATRIX_HOST_DEVICE float InputOf(float steps, float scale) { return steps * ::fabsf(scale); }

}  // namespace kaldi::internal::rbm
