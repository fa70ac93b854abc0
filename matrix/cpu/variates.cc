// A CPU looks only so far ahead, so it overlaps more iterations of a short loop than of a long one.
// That is why the logarithms here have loops of their own.
#include "matrix/cpu/variates.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "kernels/random/variates.h"
#include "matrix/cpu/strip.h"

namespace kaldi::internal::cpu {
namespace {

template <class Variate>
constexpr bool kIsNormal = std::is_same_v<Variate, NormalVariate<typename Variate::Value>>;

void TakeLogs(int64 count, double* values) {
  ForEachIndex(count, [=](int64 i) { values[i] = portable::LogOfPositive(values[i]); });
}

#ifdef __x86_64__
// The compiler would cross the halves of a register twice as often. Returns how many pairs it did.
[[CUMATRIX_TARGET_AVX2]] int64 SplitPairsInEights(const uint32* words, int64 pairs, uint32* firsts,
                                                  uint32* seconds) {
  constexpr int kInOrder = _MM_SHUFFLE(3, 1, 2, 0);
  int64 i = 0;
  for (; i + 8 <= pairs; i += 8) {
    const auto* both = reinterpret_cast<const float*>(words + 2 * i);
    const __m256 a = _mm256_loadu_ps(both), b = _mm256_loadu_ps(both + 8);
    const __m256i even = _mm256_castps_si256(_mm256_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0)));
    const __m256i odd = _mm256_castps_si256(_mm256_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1)));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(firsts + i),
                        _mm256_permute4x64_epi64(even, kInOrder));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(seconds + i),
                        _mm256_permute4x64_epi64(odd, kInOrder));
  }
  return i;
}
#endif

void SplitPairs(const uint32* words, int64 pairs, WordRow& firsts, WordRow& seconds) {
  int64 i = 0;
#ifdef __x86_64__
  if (UseAvx2()) i = SplitPairsInEights(words, pairs, firsts.data(), seconds.data());
#endif
  for (; i < pairs; ++i) {
    firsts[i] = words[2 * i];
    seconds[i] = words[2 * i + 1];
  }
}

// Each column of `rows` has the words of a pair.
template <class Variate>
void ConvertPairs(const WordRow* rows, int64 pairs, typename Variate::Value* values) {
  constexpr int kWords = 2 * Variate::kWords;
  if constexpr (kIsNormal<Variate>) {
    alignas(64) StripRow<typename Variate::Value> logs;
    ConvertToLogs(rows, pairs, logs.data());
    ForEachIndex(pairs, [=, log = logs.data()](int64 i) {
      Variate::FinishPair(log[i], WordsAt<kWords>(rows, i).at, values + 2 * i);
    });
  } else {
    ForEachIndex(
        pairs, [=](int64 i) { Variate::ConvertPair(WordsAt<kWords>(rows, i).at, values + 2 * i); });
  }
}

}  // namespace

void ConvertToLogs(const WordRow* rows, int64 count, float* logs) {
  ForEachIndex(count, [=](int64 i) { logs[i] = LogUniformVariate<float>::Convert(&rows[0][i]); });
}

void ConvertToLogs(const WordRow* rows, int64 count, double* logs) {
  ForEachIndex(count,
               [=](int64 i) { logs[i] = UniformVariate<double>::Convert(WordsAt<2>(rows, i).at); });
  TakeLogs(count, logs);
}

template <class Variate>
void Variates<Variate>::FromTausworthe(TauswortheTable table, int64 first, int64 count,
                                       Value* values) {
  constexpr int kWords = Variate::kWords;
  if constexpr (std::is_same_v<Variate, LogUniformVariate<double>>) {
    Variates<UniformVariate<double>>::FromTausworthe(table, first, count, values);
    TakeLogs(count, values);
  } else if constexpr (kIsNormal<Variate>) {
    alignas(64) uint32 words[kWords * kVariateBatch];
    DrawTauswortheWords(table, first, count, kWords, words);
    alignas(64) WordRow rows[2 * kWords];
    for (int w = 0; w < kWords; ++w)
      SplitPairs(words + w * count, count / 2, rows[w], rows[kWords + w]);
    ConvertPairs<Variate>(rows, count / 2, values);
  } else {
    // A value that needs only its own words takes them from the registers, with no shuffles.
    ForEachIndex(count, [=](int64 i) {
      TauswortheState state = table.Load(first + i);
      uint32 words[kWords];
      for (uint32& word : words) word = state.Next();
      table.Store(first + i, state);
      values[i] = Variate::Convert(words);
    });
  }
}

template <class Variate>
void Variates<Variate>::FromPhilox(const RandomSource& source, int64 first, int64 count,
                                   Value* values) {
  if constexpr (std::is_same_v<Variate, LogUniformVariate<double>>) {
    Variates<UniformVariate<double>>::FromPhilox(source, first, count, values);
    TakeLogs(count, values);
  } else if constexpr (Variate::kWords == 2) {
    alignas(64) WordRow rows[4];
    DrawPhiloxRows(source.seed, source.call, first / 2, count / 2, rows);
    ConvertPairs<Variate>(rows, count / 2, values);
  } else {
    alignas(64) uint32 words[kVariateBatch];
    DrawPhiloxWords(source.seed, source.call, first / 4, count / 4, words);
    if constexpr (kIsNormal<Variate>) {
      alignas(64) WordRow rows[2];
      SplitPairs(words, count / 2, rows[0], rows[1]);
      ConvertPairs<Variate>(rows, count / 2, values);
    } else {
      ForEachIndex(count,
                   [=, word = &words[0]](int64 i) { values[i] = Variate::Convert(word + i); });
    }
  }
}

template struct Variates<WordVariate>;
template struct Variates<UniformVariate<float>>;
template struct Variates<UniformVariate<double>>;
template struct Variates<LogUniformVariate<float>>;
template struct Variates<LogUniformVariate<double>>;
template struct Variates<NearerEndVariate<float>>;
template struct Variates<NearerEndVariate<double>>;
template struct Variates<NormalVariate<float>>;
template struct Variates<NormalVariate<double>>;

}  // namespace kaldi::internal::cpu
