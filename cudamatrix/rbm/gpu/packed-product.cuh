// The product of states that are bits with float weights, on the tensor cores.
//
// Units come in groups of 16. Lane 4g + t of a warp has units 4t to 4t + 3 of each group, in rows g
// and g + 8 of 16. Those eight states are a byte, and four groups are a word. A lane's sums have
// the same rows and units, so one layer's draws are the next layer's factor as they stand.
#pragma once

#include <cuda_fp16.h>

#include "cudamatrix/rbm/gpu/fours.cuh"
#include "cudamatrix/rbm/gpu/tensor-cores.cuh"

namespace kaldi::internal::gpu {

constexpr int kGroupUnits = 16, kWordUnits = kPanelSteps * kGroupUnits, kWarpRows = 16;

/// Where a byte keeps unit `i` of four, in the upper (0) or lower (1) row.
__device__ constexpr int BitOfState(int lower, int i) { return lower + i / 2 * 2 + i % 2 * 4; }

__host__ __device__ constexpr int32 WordsOfUnits(int32 units) {
  return static_cast<int32>(DivideRoundingUp(units, kWordUnits));
}

/// The weights into `kGroups` groups of units, which a block keeps in shared memory. Each is two
/// halves: the weight rounded, and the rest.
template <int kGroups>
class WeightSlice {
 public:
  static constexpr int kUnits = kGroups * kGroupUnits;
  static constexpr int kPanelBytes = 2 * kUnits * kPanelColumnBytes;

  struct Sums {
    float at[kUnits] = {};

    __device__ float Input(int group, int lower, int i) const {
      const int index = 8 * group + i / 2 * 4 + 2 * lower + i % 2;
      return portable::Fma(at[kUnits / 2 + index], 1 / kRestScale, at[index]) * (1 / kScale / kOn);
    }
  };

  static size_t SharedBytes(int32 depth) {
    return size_t{kPanelBytes} * WordsOfUnits(depth) + kPanelAlignment;
  }

  __device__ WeightSlice(char* shared, int32 depth)
      : panels_(shared + -SharedAddress(shared) % kPanelAlignment), words_(WordsOfUnits(depth)) {}

  /// The whole block calls it, with a line of `weights` for each unit.
  template <int kThreads, class Weights>
  __device__ void Fill(const Weights& weights, int32 first_unit) const {
    constexpr int kStepsAtOnce = kThreads / (4 * kUnits), kInFlight = 14;
    const int unit = threadIdx.x / 4 % kUnits, t = threadIdx.x % 4;
    const int column = unit / 16 * 16 + unit % 4 / 2 * 8 + unit % 16 / 4 * 2 + unit % 2;
    const int steps = words_ * kPanelSteps;
#pragma unroll 1
    for (int first = threadIdx.x / (4 * kUnits); first < steps; first += kInFlight * kStepsAtOnce) {
      Four loaded[kInFlight];
#pragma unroll
      for (int k = 0; k < kInFlight; ++k)
        loaded[k] = weights.Load(first_unit + unit, (first + k * kStepsAtOnce) * 16 + 4 * t);
#pragma unroll
      for (int k = 0; k < kInFlight; ++k) {
        const uint32 step = first + k * kStepsAtOnce;
        if (step >= steps) break;
#pragma unroll
        for (int pair = 0; pair < 2; ++pair) {
          StoreSplit(panels_ + step / kPanelSteps * kPanelBytes +
                         PanelOffset(column, step % kPanelSteps * 2 + pair) + 4 * t,
                     loaded[k].at[2 * pair], loaded[k].at[2 * pair + 1]);
        }
      }
    }
  }

  /// `words` is the lane's first, and the others follow a warp apart.
  __device__ Sums Multiply(const uint32* words) const {
    Sums sums;
    uint32 next = *words;
#pragma unroll 1
    for (int32 panel = 0; panel < words_; ++panel) {
      const uint32 word = next;
      if (panel + 1 < words_) next = words[(panel + 1) * kWarpSize];
      uint32 states[kPanelSteps][4];
#pragma unroll
      for (int step = 0; step < kPanelSteps; ++step) {
        // The byte's two nibbles go to the two halves, and each bit then to the one bit of kOn.
        const uint32 spread = (word >> 8 * step & 0xff) * 0x1001;
#pragma unroll
        for (int i = 0; i < 4; ++i) states[step][i] = spread << (14 - i) & 0x40004000;
      }
      MultiplyByPanel(sums.at, states, SharedAddress(panels_) + panel * kPanelBytes);
    }
    return sums;
  }

 private:
  // The scales let weights reach 10^6, and keep the rest clear of the subnormal halves.
  static constexpr float kOn = 2, kScale = 0x1p-4F, kRestScale = 0x1p11F, kLargestHalf = 65504;

  __device__ static float Scaled(float weight) {
    const float scaled = weight * kScale;
    return fabsf(scaled) > kLargestHalf ? copysignf(kLargestHalf, scaled) : scaled;
  }

  __device__ static void StoreSplit(char* address, float first, float second) {
    const float x = Scaled(first), y = Scaled(second);
    const __half2 rounded = __floats2half2_rn(x, y);
    *reinterpret_cast<__half2*>(address) = rounded;
    *reinterpret_cast<__half2*>(address + kPanelBytes / 2) = __floats2half2_rn(
        (x - __low2float(rounded)) * kRestScale, (y - __high2float(rounded)) * kRestScale);
  }

  char* panels_;
  int32 words_;
};

}  // namespace kaldi::internal::gpu
