// The Draw kernels. A thread draws one pack of values at a time, from an engine in its registers.
#pragma once

#include "kernels/cuda/packs.cuh"
#include "kernels/random/source.h"

namespace kaldi::internal::gpu {

/// Block b starts at element b * block_elements. Its threads take a pack each, move on by `step`
/// elements, and stop after `reach`. Only the first `lanes` elements have a thread that starts
/// there.
struct Walk {
  int threads;
  int64 block_elements, step, reach, lanes;
  int64 drawn;     ///< Elements to draw, in whole groups.
  int64 lead;      ///< How many of those lie before the target, in a shard.
  int64 elements;  ///< The size of the target.
};

/// A thread keeps its N states from the first tile of the target to the last.
template <int N>
class TauswortheEngine {
 public:
  using Registers = TauswortheState[N];

  explicit TauswortheEngine(const RandomSource& source) : table_(source.table) {}

  /// There are only as many threads as states, so each needs several packs in flight. More than
  /// this would not fit in the 64 registers that let all the threads run at once.
  static constexpr int Unroll(int loads) { return loads == 0 ? 3 : loads == 1 ? 4 : 2; }

  int64 NumStates() const { return table_.size; }

  __device__ void Start(Registers& states, int64 first) const {
    const auto z1 = LoadPack<N>(Row(0) + first), z2 = LoadPack<N>(Row(1) + first),
               z3 = LoadPack<N>(Row(2) + first), z4 = LoadPack<N>(Row(3) + first);
#pragma unroll
    for (int i = 0; i < N; ++i) states[i] = {z1.at[i], z2.at[i], z3.at[i], z4.at[i]};
  }

  template <int kWords>
  __device__ void Next(Registers& states, int64 /*index*/, uint32* words) const {
#pragma unroll
    for (int i = 0; i < N * kWords; ++i) words[i] = states[i / kWords].Next();
  }

  __device__ void Finish(const Registers& states, int64 first) const {
    Pack<uint32, N> rows[4];
#pragma unroll
    for (int i = 0; i < N; ++i) {
      rows[0].at[i] = states[i].z1;
      rows[1].at[i] = states[i].z2;
      rows[2].at[i] = states[i].z3;
      rows[3].at[i] = states[i].z4;
    }
#pragma unroll
    for (int row = 0; row < 4; ++row) StorePack(Row(row) + first, rows[row]);
  }

 private:
  __device__ uint32* Row(int row) const { return table_.words + row * table_.size; }

  TauswortheTable table_;
};

/// With no state to keep, each block takes one short stretch of the target.
template <int N>
class PhiloxEngine {
 public:
  struct Registers {
    uint64 subsequence;
  };

  explicit PhiloxEngine(const RandomSource& source)
      : keys_(source.seed),
        call_(source.call),
        counted_(source.counted),
        lead_(source.first_element % kElementsPerGroup),
        origin_(source.first_element - lead_) {}

  static constexpr int Unroll(int /*loads*/) { return 1; }

  int64 Lead() const { return lead_; }

  __device__ void Start(Registers& registers, int64 /*first*/) const {
    registers.subsequence = counted_ == nullptr ? call_ : call_ + *counted_;
  }

  template <int kWords>
  __device__ void Next(const Registers& registers, int64 index, uint32* words) const {
    const uint64 element = origin_ + index;
    const PhiloxBlock<uint32> block = Philox(keys_, registers.subsequence, element / (4 / kWords));
    const bool second_half = N * kWords == 2 && element % 4 != 0;
#pragma unroll
    for (int i = 0; i < N * kWords; ++i) words[i] = second_half ? block.at[i % 2 + 2] : block.at[i];
  }

  __device__ void Finish(const Registers& /*none*/, int64 /*first*/) const {}

 private:
  PhiloxKeys keys_;
  uint64 call_;
  const uint64* counted_;
  int64 lead_, origin_;
};

template <int N, class Variate, class Engine>
__device__ __forceinline__ Pack<typename Variate::Value, N> NextValues(
    const Engine& engine, typename Engine::Registers& registers, int64 index) {
  uint32 words[N * Variate::kWords];
  engine.template Next<Variate::kWords>(registers, index, words);
  Pack<typename Variate::Value, N> values;
#pragma unroll
  for (int i = 0; i < N; i += 2) Variate::ConvertPair(words + i * Variate::kWords, values.at + i);
  return values;
}

/// For aligned targets with a thread for each pack. With no loop, a thread asks for its operands
/// and its states together, and so waits for memory once.
template <class Engine, int N, class Locate, class Functor, class... Operands>
__global__ void __launch_bounds__(kMaxBlockSize)
    OnePackDrawKernel(Engine engine, Walk walk, Locate locate, Functor functor,
                      Operands... operands) {
  AwaitEarlierWork();
  const int64 first = blockIdx.x * walk.block_elements + threadIdx.x * N;
  if (first >= walk.elements) return;
  typename Engine::Registers registers;
  engine.Start(registers, first);
  const auto draw_pack = [&](int /*k*/, auto&... packs) {
    const auto values = NextValues<N, typename Functor::Variate>(engine, registers, first);
    engine.Finish(registers, first);
#pragma unroll
    for (int i = 0; i < N; ++i) functor(values.at[i], packs.at[i]...);
  };
  VisitPacks<N, 1>(locate, first, 0, draw_pack, operands...);
}

/// For targets whose packs are aligned.
template <class Engine, int N, int kUnroll, class Locate, class Functor, class... Operands>
__global__ void __launch_bounds__(kMaxBlockSize)
    PackedDrawKernel(Engine engine, Walk walk, Locate locate, Functor functor,
                     Operands... operands) {
  AwaitEarlierWork();
  using Variate = typename Functor::Variate;
  const int64 begin = blockIdx.x * walk.block_elements;
  const int64 first = begin + threadIdx.x * N;
  if (first >= walk.lanes) return;
  typename Engine::Registers registers;
  engine.Start(registers, first);

  int64 index = first;
  const auto draw_pack = [&](int k, auto&... packs) {
    const auto values = NextValues<N, Variate>(engine, registers, index + k * walk.step);
#pragma unroll
    for (int i = 0; i < N; ++i) functor(values.at[i], packs.at[i]...);
  };
  const auto complete = [&](int count) {
    for (int k = 0; k < count; ++k) {
      const int64 warp_first = index + k * walk.step - threadIdx.x % kWarpSize * N;
      CompleteRows<kWarpSize>(locate, warp_first, min(warp_first + kWarpSize * N, walk.elements),
                              operands...);
    }
  };
  const int64 last_pack = min(begin + walk.reach, walk.elements) - N;
  if (const int64 width = blockDim.x * N; kUnroll > 1 && begin + width <= walk.lanes) {
    // Every thread of the block makes the same number of these trips.
    const int64 last_batch = last_pack - (kUnroll - 1) * walk.step - (begin + width - N - first);
#pragma unroll 1
    for (; index <= last_batch; index += kUnroll * walk.step) {
      VisitPacks<N, kUnroll>(locate, index, walk.step, draw_pack, operands...);
      complete(kUnroll);
      __syncthreads();  // Warps that drift apart scatter their accesses over DRAM pages.
    }
  }
#pragma unroll 1
  for (; index <= last_pack; index += walk.step) {
    VisitPacks<N, 1>(locate, index, walk.step, draw_pack, operands...);
    complete(1);
  }
  if (index < min(begin + walk.reach, walk.drawn)) {
    const auto values = NextValues<N, Variate>(engine, registers, index);
#pragma unroll
    for (int i = 0; i < N - 1; ++i) {
      if (index + i >= walk.elements) break;
      VisitElement(
          locate(index + i), [&](auto&... elements) { functor(values.at[i], elements...); },
          operands...);
    }
  }
  engine.Finish(registers, first);
}

/// For any target. A warp deals out its values through shared memory, so that adjacent threads
/// still touch adjacent elements.
template <class Engine, int N, class Functor, class... Operands>
__global__ void __launch_bounds__(kMaxBlockSize)
    UnalignedDrawKernel(Engine engine, Walk walk, Locator locate, Functor functor,
                        Operands... operands) {
  AwaitEarlierWork();
  using Variate = typename Functor::Variate;
  __shared__ Pack<typename Variate::Value, N> drawn[kMaxBlockSize];
  const int lane = threadIdx.x % kWarpSize;
  const int64 begin = blockIdx.x * walk.block_elements;
  const int64 warp_first = begin + (threadIdx.x - lane) * N;
  const int64 end = min(begin + walk.reach, walk.drawn);
  const int64 width = min(walk.lanes - warp_first, int64{kWarpSize * N});
  const bool draws = lane * N < width;
  if (width <= 0) return;
  typename Engine::Registers registers;
  if (draws) engine.Start(registers, warp_first + lane * N);

  const auto* warp_values = drawn[threadIdx.x - lane].at;
  // Below this index the whole warp draws, and all that it draws is in the target.
  const int64 whole_end = width < kWarpSize * N ? 0 : walk.lead + walk.elements - width + 1;
  for (int64 index = warp_first; index < end; index += walk.step) {
    const int64 start = index - walk.lead;
    const bool whole = start >= 0 && index < whole_end;
    if (whole || (draws && index + lane * N < end)) {
      drawn[threadIdx.x] = NextValues<N, Variate>(engine, registers, index + lane * N);
    }
    __syncwarp();
    if (whole) {
      const Stretch<kWarpSize * N> stretch(locate, start, operands...);
      const auto use_value = [&](int k, auto&... packs) {
        functor(warp_values[stretch.OffsetOf(lane + k * kWarpSize)], packs.at[0]...);
      };
      stretch.IsInsideRow()
          ? VisitPacks<1, N>(stretch.InsideRow(), lane, kWarpSize, use_value, operands...)
          : VisitPacks<1, N>(stretch, lane, kWarpSize, use_value, operands...);
      CompleteRows<kWarpSize>(locate, start, start + kWarpSize * N, operands...);
    } else {
      const int64 stop = min(start + width, walk.elements);
#pragma unroll 1
      for (int offset = lane; start + offset < stop; offset += kWarpSize) {
        if (start + offset < 0) continue;
        VisitElement(
            locate(start + offset),
            [&](auto&... elements) { functor(warp_values[offset], elements...); }, operands...);
      }
    }
    __syncwarp();
  }
  if (draws) engine.Finish(registers, warp_first + lane * N);
}

}  // namespace kaldi::internal::gpu
