// Sample on the GPU. A warp gives each element one attempt, the quick kind if the sampler has one.
// Those that fail wait until there are 32, so the costly attempts and the repeats run with no idle
// lane.
#pragma once

#include "kernels/cuda/warp-queue.cuh"
#include "kernels/random/counts.h"
#include "kernels/random/source.h"

namespace kaldi::internal::gpu {

/// A warp starts this many elements in each lane between two looks at its queue.
constexpr int kTriesPerTrip = 4;
constexpr int kTripElements = kTriesPerTrip * kWarpSize;
constexpr int kSampleThreads = 128;

/// Blocks on a multiprocessor. Eight leave each thread 64 registers, too few for wider parameters.
template <class... Parameters>
constexpr int kSampleBlocks = (Parameters::kElementBytes + ...) <= 8 ? 8 : 5;

/// An element and the number of its next attempt.
template <class Sampler, class Real>
struct alignas(16) Ticket {
  static constexpr uint64 kOneAttempt = uint64{1} << 56;
  uint64 attempt_and_index;
  Arguments<Sampler, Real> arguments;

  __device__ int64 Index() const { return attempt_and_index % kOneAttempt; }
  __device__ int Attempt() const { return attempt_and_index / kOneAttempt; }
};

/// The words of a fill's elements. All threads of a block make it together.
class FillWords {
 public:
  __device__ explicit FillWords(const RandomSource& source)
      : keys_(source.KeyOfStreams()), first_(source.first_element) {
#pragma unroll
    for (int round = 0; round < kPhiloxRounds; ++round) {
      keys_.low[round] = KeptInRegister(keys_.low[round]);
      keys_.high[round] = KeptInRegister(keys_.high[round]);
    }
    if (source.readers == nullptr) return;
    __syncthreads();
    if (threadIdx.x != 0) return;
    __threadfence();
    // The count wraps to 0, ready for the next fill.
    if (atomicInc(source.readers, gridDim.x - 1) == gridDim.x - 1) source.table.StepFirst();
  }

  /// The target's element `index`, as the whole fill counts it. The sum is hidden from the
  /// compiler, which would otherwise repeat it for each of a trip's elements.
  __device__ uint64 Element(int64 index) const {
    uint64 element = first_ + index;
    asm("" : "+l"(element));
    return element;
  }

  template <int kCount>
  __device__ Words<kCount> OfAttempt(uint64 element, uint32 attempt) const {
    Words<kCount> words;
#pragma unroll
    for (int w = 0; w < kCount; w += 4)
      memcpy(words.at + w, Philox(keys_, element, attempt * (kCount / 4) + w / 4).at, 16);
    return words;
  }

  __device__ PhiloxBlock<uint32> LeadingBlock(uint64 element) const {
    return Philox(keys_, kLeadingSubsequence, element / 4);
  }
  __device__ uint32 LeadingWord(uint64 element) const {
    const PhiloxBlock<uint32> block = LeadingBlock(element);
    const uint32 place = element % 4;
    return place < 2 ? (place == 0 ? block.at[0] : block.at[1])
                     : (place == 2 ? block.at[2] : block.at[3]);
  }

 private:
  PhiloxKeys keys_;
  uint64 first_;
};

/// Calls use(i, trial) with the first attempt of element + 32 i. Lane 0's element starts a
/// leading block.
template <class Sampler, class Real, class Use>
__device__ __forceinline__ void StartTrip(
    const FillWords& words, uint64 element,
    const Arguments<Sampler, Real> (&arguments)[kTriesPerTrip], const Use& use) {
  const auto own_words = [&](int i) {
    return words.OfAttempt<Sampler::kWords>(element + i * kWarpSize, 0);
  };
  if constexpr (kIsCountSampler<Sampler>) {
    __shared__ Pack<uint32, 4> blocks[kSampleThreads];
    const int lane = threadIdx.x % kWarpSize;
    bool any_walks = false, all_walk = true;
#pragma unroll
    for (const Arguments<Sampler, Real>& one : arguments) {
      any_walks |= one.ToSampler().SurelyWalks();
      all_walk &= one.ToSampler().SurelyWalks();
    }
    if (__any_sync(~0U, any_walks)) {
      __syncwarp();
      blocks[threadIdx.x] =
          portable::BitCast<Pack<uint32, 4>>(words.LeadingBlock(element + 3 * lane));
      __syncwarp();
    }
    const uint32* leading = blocks[threadIdx.x - lane].at + lane;
    const auto walk = [&](int i) {
      return arguments[i].ToSampler().TryRoughWalk(leading + i * kWarpSize);
    };
    if (__all_sync(~0U, all_walk)) {  // With the other method out of the way, it is a tenth faster.
#pragma unroll
      for (int i = 0; i < kTriesPerTrip; ++i) use(i, walk(i));
      return;
    }
#pragma unroll
    for (int i = 0; i < kTriesPerTrip; ++i) {
      const Sampler sampler = arguments[i].ToSampler();
      use(i, sampler.SurelyWalks() ? walk(i) : sampler.TrySqueeze(own_words(i).at));
    }
  } else {
#pragma unroll
    for (int i = 0; i < kTriesPerTrip; ++i)
      use(i, FirstTry(arguments[i].ToSampler(), own_words(i).at));
  }
}

/// Makes the ticket's attempt in full, and counts it. A bad element is accepted as NaN.
template <class T, class Sampler, class Real>
__device__ __forceinline__ Trial<T> Redeem(const FillWords& words, Ticket<Sampler, Real>* ticket) {
  if (!ticket->arguments.AreValid()) return {portable::kNan<T>, true};
  const Sampler sampler = ticket->arguments.ToSampler();
  const uint64 element = words.Element(ticket->Index());
  Words<Sampler::kWords> own = words.OfAttempt<Sampler::kWords>(element, ticket->Attempt());
  if constexpr (kIsCountSampler<Sampler>) {
    if (sampler.Walks() && ticket->Attempt() == 0) own.at[0] = words.LeadingWord(element);
  }
  auto trial = sampler.Try(own.at);
  ticket->attempt_and_index += ticket->kOneAttempt;
  if (!trial.accepted && ticket->Attempt() == kMostAttempts) trial = {sampler.Fallback(), true};
  return {static_cast<T>(trial.value), trial.accepted};
}

template <class Sampler, class Locate, class T, class... Parameters>
__global__ void __launch_bounds__(kSampleThreads, kSampleBlocks<Parameters...>)
    SampleKernel(RandomSource source, Locate locate, int64 elements, Out<T> output,
                 Parameters... parameters) {
  AwaitEarlierWork();
  using Real = std::common_type_t<typename Parameters::Value...>;
  using Item = Ticket<Sampler, Real>;
  __shared__ Item rooms[kSampleThreads / kWarpSize][kTripElements + kWarpSize];
  WarpQueue<Item> queue(rooms[threadIdx.x / kWarpSize]);
  const FillWords words(source);
  const auto load = [&](int64 index) {
    return Arguments<Sampler, Real>{{parameters.template Load<1>(locate(index)).at[0]...}};
  };

  // Trips cover [head, end). The few elements outside go straight to the first warp's queue.
  const int64 head = min(-source.first_element & 3, elements);
  const int64 end = head + ((elements - head) & -kTripElements), others = elements - (end - head);
  const int lane = threadIdx.x % kWarpSize;
  const uint32 thread = blockIdx.x * kSampleThreads + threadIdx.x;
  for (int64 other = lane; thread < kWarpSize && other - lane < others; other += kWarpSize) {
    const int64 index = min(other < head ? other : other - head + end, elements - 1);
    queue.PushIf(other < others, {static_cast<uint64>(index), load(index)});
  }

  int64 index = head + (thread - lane) * kTriesPerTrip + lane;
  const uint32 step = gridDim.x * kSampleThreads * kTriesPerTrip;
  uint32 trips = index < end ? (end - 1 - index) / step + 1 : 0;
  Arguments<Sampler, Real> ahead[kTriesPerTrip] = {};
  const auto load_ahead = [&](int64 first) {
#pragma unroll
    for (int i = 0; i < kTriesPerTrip; ++i) ahead[i] = load(first + i * kWarpSize);
  };
  if (trips > 0) load_ahead(index);
  while (true) {
    for (; trips > 0 && !queue.FillsWarp(); index += step) {
      Arguments<Sampler, Real> arguments[kTriesPerTrip];
      memcpy(arguments, ahead, sizeof ahead);
      if (--trips > 0) load_ahead(index + step);
      // Bad parameters do no harm in an attempt, and a branch around it would cost.
      StartTrip(words, words.Element(index), arguments, [&](int i, auto trial) {
        const int64 mine = index + i * kWarpSize;
        // Even a rejected value is stored, since a sector with a gap would first have to be read.
        *output.Address(locate(mine)) = static_cast<T>(trial.value);
        queue.PushIf(!(trial.accepted & arguments[i].AreValid()),
                     {mine + (kHasShortcut<Sampler> ? 0 : Item::kOneAttempt), arguments[i]});
      });
    }
    if (queue.Empty()) return;

    Item ticket{};
    Trial<T> trial{0, true};
    if (queue.Pop(&ticket)) {
      trial = Redeem<T>(words, &ticket);
      if (trial.accepted) *output.Address(locate(ticket.Index())) = trial.value;
    }
    queue.PushIf(!trial.accepted, ticket);
  }
}

}  // namespace kaldi::internal::gpu
