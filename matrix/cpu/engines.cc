#include "matrix/cpu/engines.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>

#include "matrix/cpu/tasks.h"

namespace kaldi::internal::cpu {
namespace {

template <int kSteps>
void StepStates(TauswortheTable table, int64 first, int64 count, uint32* words) {
  CUMATRIX_INDEPENDENT_ITERATIONS
  for (int64 i = 0; i < count; ++i) {
    TauswortheState state = table.Load(first + i);
    for (int step = 0; step < kSteps; ++step) words[i * kSteps + step] = state.Next();
    table.Store(first + i, state);
  }
}

#ifdef __x86_64__

// Eight words. The compiler's own vectorisation of a widening product spends twice the shuffles.
struct Lanes {
  __m256i words;
};

[[CUMATRIX_TARGET_AVX2]] inline Lanes Broadcast(uint32 word) {
  return {_mm256_set1_epi32(static_cast<int32>(word))};
}
[[CUMATRIX_TARGET_AVX2]] inline Lanes operator^(const Lanes& a, const Lanes& b) {
  return {a.words ^ b.words};
}
[[CUMATRIX_TARGET_AVX2]] inline Lanes operator^(const Lanes& a, uint32 b) {
  return a ^ Broadcast(b);
}

[[CUMATRIX_TARGET_AVX2]] inline WideProduct<Lanes> MultiplyWide(const Lanes& x, uint32 factor) {
  const __m256i factors = Broadcast(factor).words;
  const __m256 first = _mm256_castsi256_ps(
      _mm256_mul_epu32(_mm256_shuffle_epi32(x.words, _MM_SHUFFLE(1, 1, 0, 0)), factors));
  const __m256 second = _mm256_castsi256_ps(
      _mm256_mul_epu32(_mm256_shuffle_epi32(x.words, _MM_SHUFFLE(3, 3, 2, 2)), factors));
  return {{_mm256_castps_si256(_mm256_shuffle_ps(first, second, _MM_SHUFFLE(2, 0, 2, 0)))},
          {_mm256_castps_si256(_mm256_shuffle_ps(first, second, _MM_SHUFFLE(3, 1, 3, 1)))}};
}

// Lanes hold blocks 0 2 4 6 1 3 5 7, so that a transpose within each half puts them in order.
[[CUMATRIX_TARGET_AVX2]] inline void StoreBlocks(const PhiloxBlock<Lanes>& x, uint32* words) {
  const __m256i low01 = _mm256_unpacklo_epi32(x.at[0].words, x.at[1].words);
  const __m256i low23 = _mm256_unpacklo_epi32(x.at[2].words, x.at[3].words);
  const __m256i high01 = _mm256_unpackhi_epi32(x.at[0].words, x.at[1].words);
  const __m256i high23 = _mm256_unpackhi_epi32(x.at[2].words, x.at[3].words);
  auto* out = reinterpret_cast<__m256i*>(words);
  _mm256_storeu_si256(out, _mm256_unpacklo_epi64(low01, low23));
  _mm256_storeu_si256(out + 1, _mm256_unpackhi_epi64(low01, low23));
  _mm256_storeu_si256(out + 2, _mm256_unpacklo_epi64(high01, high23));
  _mm256_storeu_si256(out + 3, _mm256_unpackhi_epi64(high01, high23));
}

constexpr int64 kChains = kCountersAtOnce / 8;  // Independent work hides the latency of products.

[[CUMATRIX_TARGET_AVX2]] inline void RunRounds(const PhiloxKeys& keys,
                                               PhiloxBlock<Lanes> (&chains)[kChains]) {
  CUMATRIX_UNROLL
  for (uint32 round = 0; round < kPhiloxRounds; ++round) {
    CUMATRIX_UNROLL
    for (auto& chain : chains) PhiloxRound(chain, keys, round);
  }
}

// Draws as many whole batches as fit before the counter's low word wraps, and returns their blocks.
[[gnu::flatten, CUMATRIX_TARGET_AVX2]] int64 DrawPhiloxBatches(uint64 seed, uint64 subsequence,
                                                               uint64 first, int64 count,
                                                               uint32* words) {
  const PhiloxKeys keys(seed);
  count = std::min(count, (int64{1} << 32) - LowWord(first)) / kCountersAtOnce * kCountersAtOnce;
  for (int64 done = 0; done < count; done += kCountersAtOnce) {
    PhiloxBlock<Lanes> chains[kChains];
    CUMATRIX_UNROLL
    for (int64 c = 0; c < kChains; ++c) {
      const Lanes low{_mm256_add_epi32(Broadcast(LowWord(first + done + 8 * c)).words,
                                       _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7))};
      chains[c] = {{low, Broadcast(HighWord(first)), Broadcast(LowWord(subsequence)),
                    Broadcast(HighWord(subsequence))}};
    }
    RunRounds(keys, chains);
    CUMATRIX_UNROLL
    for (int64 c = 0; c < kChains; ++c) StoreBlocks(chains[c], words + 4 * (done + 8 * c));
  }
  return count;
}

[[gnu::flatten, CUMATRIX_TARGET_AVX2]] void ApplyPhiloxInLanes(uint64 key, int64 count,
                                                               int64 stride, uint32* words) {
  const PhiloxKeys keys(key);
  for (int64 done = 0; done < count; done += kCountersAtOnce) {
    const auto place = [&](int64 i) {
      return reinterpret_cast<__m256i*>(words + i % 4 * stride + done + i / 4 * 8);
    };
    PhiloxBlock<Lanes> chains[kChains];
    CUMATRIX_UNROLL
    for (int64 i = 0; i < 4 * kChains; ++i)
      chains[i / 4].at[i % 4] = {_mm256_loadu_si256(place(i))};
    RunRounds(keys, chains);
    CUMATRIX_UNROLL
    for (int64 i = 0; i < 4 * kChains; ++i)
      _mm256_storeu_si256(place(i), chains[i / 4].at[i % 4].words);
  }
}

#endif

}  // namespace

void DrawTauswortheWords(const TauswortheTable& table, int64 first, int64 count, int steps,
                         uint32* words) {
  ForEachTask(0, 1, [&](int64 /*index*/) {
    steps == 1 ? StepStates<1>(table, first, count, words)
               : StepStates<2>(table, first, count, words);
  });
}

void DrawPhiloxWords(uint64 seed, uint64 subsequence, uint64 first, int64 count, uint32* words) {
  int64 done = 0;
#ifdef __x86_64__
  if (UseAvx2()) done = DrawPhiloxBatches(seed, subsequence, first, count, words);
#endif
  for (; done < count; ++done) {
    std::copy_n(Philox(seed, subsequence, first + done).at, 4, words + 4 * done);
  }
}

void ApplyPhilox(uint64 key, int64 count, int64 stride, uint32* words) {
#ifdef __x86_64__
  if (UseAvx2()) return ApplyPhiloxInLanes(key, count, stride, words);
#endif
  for (uint32* at = words; at < words + count; ++at) {
    const PhiloxBlock<uint32> block =
        Philox(key, JoinWords(at[2 * stride], at[3 * stride]), JoinWords(at[0], at[stride]));
    for (int64 w = 0; w < 4; ++w) at[w * stride] = block.at[w];
  }
}

}  // namespace kaldi::internal::cpu
