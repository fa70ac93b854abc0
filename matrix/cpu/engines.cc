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
    for (int step = 0; step < kSteps; ++step) words[step * count + i] = state.Next();
    table.Store(first + i, state);
  }
}

void StoreInColumn(const PhiloxBlock<uint32>& block, int64 column, WordRow* rows) {
  for (int w = 0; w < 4; ++w) rows[w][column] = block.at[w];
}

#ifdef __x86_64__

// Eight words. The compiler's own vectorisation of a widening product spends four times the
// shuffles.
struct Lanes {
  __m256i words;
};

[[CUMATRIX_TARGET_AVX2]] inline Lanes Broadcast(uint32 word) {
  return {_mm256_set1_epi32(static_cast<int32>(word))};
}
[[CUMATRIX_TARGET_AVX2]] inline Lanes operator+(const Lanes& a, uint32 b) {
  return {_mm256_add_epi32(a.words, Broadcast(b).words)};
}
[[CUMATRIX_TARGET_AVX2]] inline Lanes operator^(const Lanes& a, const Lanes& b) {
  return {a.words ^ b.words};
}
[[CUMATRIX_TARGET_AVX2]] inline Lanes operator^(const Lanes& a, uint32 b) {
  return a ^ Broadcast(b);
}

constexpr int kSwapOfMiddleLanes = _MM_SHUFFLE(3, 1, 2, 0);

// The high words come out with the middle two of each four lanes swapped, which saves a shuffle.
// A low word meets only high words of the next round, and those have been swapped back.
[[CUMATRIX_TARGET_AVX2]] inline WideProduct<Lanes> MultiplyWide(const Lanes& x, uint32 factor) {
  const __m256i factors = Broadcast(factor).words;
  const __m256 even = _mm256_castsi256_ps(_mm256_mul_epu32(x.words, factors));
  const __m256 odd = _mm256_castsi256_ps(
      _mm256_mul_epu32(_mm256_shuffle_epi32(x.words, _MM_SHUFFLE(3, 3, 1, 1)), factors));
  return {{_mm256_mullo_epi32(x.words, factors)},
          {_mm256_castps_si256(_mm256_shuffle_ps(even, odd, _MM_SHUFFLE(3, 1, 3, 1)))}};
}

// Independent chains hide the latency of products. Words 1 and 3 of a counter must be the same in
// every lane.
template <int kChains, class Counter, class Store>
[[CUMATRIX_TARGET_AVX2]] inline void RunChains(const PhiloxKeys& keys, int64 first,
                                               const Counter& counter, const Store& store) {
  static_assert(kPhiloxRounds % 2 == 0);
  PhiloxBlock<Lanes> chains[kChains];
  CUMATRIX_UNROLL
  for (int c = 0; c < kChains; ++c) counter(first + 8 * c, chains[c]);
  CUMATRIX_UNROLL
  for (uint32 round = 0; round < kPhiloxRounds; ++round) {
    CUMATRIX_UNROLL
    for (auto& chain : chains) {
      PhiloxRound(chain, keys, round);
      // Left free, g++ puts off the low products, and spills. It may hoist parts of the first
      // rounds.
      if (round >= 2) {
        asm volatile(""
                     : "+x"(chain.at[0].words), "+x"(chain.at[1].words), "+x"(chain.at[2].words),
                       "+x"(chain.at[3].words));
      }
    }
  }
  CUMATRIX_UNROLL
  for (int c = 0; c < kChains; ++c) {
    for (const int low : {1, 3})
      chains[c].at[low].words = _mm256_shuffle_epi32(chains[c].at[low].words, kSwapOfMiddleLanes);
    store(first + 8 * c, chains[c]);
  }
}

// Calls counter(i, x) and then store(i, x) for each eight of `count` blocks, rounded up.
template <class Counter, class Store>
[[CUMATRIX_TARGET_AVX2]] inline void RunPhilox(uint64 key, int64 count, const Counter& counter,
                                               const Store& store) {
  constexpr int kChains = kCountersAtOnce / 8;
  const PhiloxKeys keys(key);
  int64 done = 0;
  for (; done + kCountersAtOnce <= count; done += kCountersAtOnce)
    RunChains<kChains>(keys, done, counter, store);
  for (; done < count; done += 8) RunChains<1>(keys, done, counter, store);
}

struct SuccessiveCounters {
  uint64 subsequence, first;
  Lanes order;

  [[CUMATRIX_TARGET_AVX2]] void operator()(int64 i, PhiloxBlock<Lanes>& x) const {
    x = {{order + LowWord(first + i), Broadcast(HighWord(first)), Broadcast(LowWord(subsequence)),
          Broadcast(HighWord(subsequence))}};
  }
};

struct CountersOfStreams {
  uint32 block;
  uint64 first;
  const uint16* offsets;

  [[CUMATRIX_TARGET_AVX2]] void operator()(int64 i, PhiloxBlock<Lanes>& x) const {
    const __m128i eight = _mm_loadu_si128(reinterpret_cast<const __m128i*>(offsets + i));
    x = {{Broadcast(block), Broadcast(0), Lanes{_mm256_cvtepu16_epi32(eight)} + LowWord(first),
          Broadcast(HighWord(first))}};
  }
};

// Lanes hold blocks 0 2 4 6 1 3 5 7, so that a transpose within each half puts them in order.
struct StoreBlocks {
  uint32* words;

  [[CUMATRIX_TARGET_AVX2]] void operator()(int64 i, const PhiloxBlock<Lanes>& x) const {
    const __m256i low01 = _mm256_unpacklo_epi32(x.at[0].words, x.at[1].words);
    const __m256i low23 = _mm256_unpacklo_epi32(x.at[2].words, x.at[3].words);
    const __m256i high01 = _mm256_unpackhi_epi32(x.at[0].words, x.at[1].words);
    const __m256i high23 = _mm256_unpackhi_epi32(x.at[2].words, x.at[3].words);
    auto* out = reinterpret_cast<__m256i*>(words + 4 * i);
    _mm256_storeu_si256(out, _mm256_unpacklo_epi64(low01, low23));
    _mm256_storeu_si256(out + 1, _mm256_unpackhi_epi64(low01, low23));
    _mm256_storeu_si256(out + 2, _mm256_unpacklo_epi64(high01, high23));
    _mm256_storeu_si256(out + 3, _mm256_unpackhi_epi64(high01, high23));
  }
};

struct StoreInRows {
  WordRow* rows;

  [[CUMATRIX_TARGET_AVX2]] void operator()(int64 i, const PhiloxBlock<Lanes>& x) const {
    for (int w = 0; w < 4; ++w)
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(&rows[w][i]), x.at[w].words);
  }
};

[[gnu::flatten, CUMATRIX_TARGET_AVX2]] void DrawBlocksInLanes(uint64 seed, uint64 subsequence,
                                                              uint64 first, int64 count,
                                                              uint32* words) {
  const Lanes order{_mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7)};
  RunPhilox(seed, count, SuccessiveCounters{subsequence, first, order}, StoreBlocks{words});
}

[[gnu::flatten, CUMATRIX_TARGET_AVX2]] void DrawRowsInLanes(uint64 seed, uint64 subsequence,
                                                            uint64 first, int64 count,
                                                            WordRow* rows) {
  const Lanes order{_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)};
  RunPhilox(seed, count, SuccessiveCounters{subsequence, first, order}, StoreInRows{rows});
}

[[gnu::flatten, CUMATRIX_TARGET_AVX2]] void DrawStreamsInLanes(uint64 key, uint32 block,
                                                               uint64 first, const uint16* offsets,
                                                               int64 count, WordRow* rows) {
  RunPhilox(key, count, CountersOfStreams{block, first, offsets}, StoreInRows{rows});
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
  if (UseAvx2()) done = std::min(count, CountBeforeCarry(first)) / 8 * 8;
  if (done > 0) DrawBlocksInLanes(seed, subsequence, first, done, words);
#endif
  for (; done < count; ++done) {
    std::copy_n(Philox(seed, subsequence, first + done).at, 4, words + 4 * done);
  }
}

void DrawPhiloxRows(uint64 seed, uint64 subsequence, uint64 first, int64 count, WordRow* rows) {
#ifdef __x86_64__
  if (UseAvx2() && count <= CountBeforeCarry(first))
    return DrawRowsInLanes(seed, subsequence, first, count, rows);
#endif
  for (int64 i = 0; i < count; ++i) StoreInColumn(Philox(seed, subsequence, first + i), i, rows);
}

void DrawStreamWords(uint64 key, uint32 block, uint64 first, const uint16* offsets, int64 count,
                     WordRow* rows) {
#ifdef __x86_64__
  if (UseAvx2()) return DrawStreamsInLanes(key, block, first, offsets, count, rows);
#endif
  for (int64 i = 0; i < count; ++i) StoreInColumn(Philox(key, first + offsets[i], block), i, rows);
}

}  // namespace kaldi::internal::cpu
