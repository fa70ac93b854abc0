// Sample on the CPU. Each step is one loop over the elements that still need it, which the compiler
// can vectorise.
#pragma once

#include <array>

#include "kernels/random/counts.h"
#include "matrix/cpu/engines.h"
#include "matrix/cpu/map.h"

namespace kaldi::internal {
namespace cpu {

constexpr int64 kSampleBatch = 256;

/// The elements of a batch that have no value yet.
template <class Law, class Real, class T>
class Unsettled {
 public:
  Unsettled(uint64 key, T* results) : key_(key), results_(results) {}

  /// It is written either way, so that there is no branch to mispredict.
  void AddIf(bool is_wanted, int64 offset, const Arguments<Law, Real>& arguments) {
    offsets_[count_] = static_cast<uint32>(offset);
    for (int p = 0; p < kParameterCount<Law>; ++p) parameters_[p][count_] = arguments.at[p];
    count_ += is_wanted ? 1 : 0;
  }

  bool Empty() const { return count_ == 0; }

  /// `first` is the index of offset 0.
  void DrawWords(uint64 first, int attempt) {
    for (int w = 0; w < Law::kWords; w += 4) {
      for (int64 i = 0; i < RoundUp(count_, kCountersAtOnce); ++i) {
        words_[w][i] = (attempt * Law::kWords + w) / 4;
        words_[w + 1][i] = 0;
        words_[w + 2][i] = LowWord(first + offsets_[i]);
        words_[w + 3][i] = HighWord(first + offsets_[i]);
      }
      ApplyPhilox(key_, count_, kSampleBatch, &words_[0][0] + w * kSampleBatch);
    }
  }
  void SetFirstWords(const uint32* by_offset) {
    for (int64 i = 0; i < count_; ++i) words_[0][i] = by_offset[offsets_[i]];
  }

  /// Settle, with the words in hand and then with those of each later attempt, until none is left.
  template <class Try>
  void SettleAll(uint64 first, const Try& attempt) {
    for (int next = 1; !Empty() && next <= kMostAttempts; ++next) {
      Settle(attempt);
      DrawWords(first, next);
    }
    for (; count_ > 0; --count_)
      results_[offsets_[count_ - 1]] = static_cast<T>(ArgumentsAt(count_ - 1).ToLaw().Fallback());
  }

  /// Drops the elements whose attempt(law, words) is accepted.
  template <class Try>
  void Settle(const Try& attempt) {
    std::array<T, kSampleBatch> values;
    std::array<Real, kSampleBatch> accepted;  // Bytes would make the vectors four times as long.
    // g++ 12 keeps a const struct in memory, and then does not vectorise.
    const auto note = [&](int64 i, Trial<typename Law::Value> trial) {
      values[i] = static_cast<T>(trial.value);
      accepted[i] = trial.accepted ? 1 : 0;
    };
    if constexpr (requires { &Law::Begin; }) {
      std::array<double, kSampleBatch> begun;
      ForEach([&](int64 i, Law law, const uint32* words) { begun[i] = law.Begin(words); });
      ForEach([&](int64 i, Law law, const uint32* words) { note(i, law.Finish(begun[i], words)); });
    } else {
      ForEach([&](int64 i, Law law, const uint32* words) { note(i, attempt(law, words)); });
    }
    std::array<uint32, kSampleBatch> kept;
    int64 count = 0;
    for (int64 i = 0; i < count_; ++i) {
      results_[offsets_[i]] = values[i];
      kept[count] = static_cast<uint32>(i);
      count += portable::BitCast<portable::Bits<Real>>(accepted[i]) == 0 ? 1 : 0;
    }
    for (count_ = 0; count_ < count;) {
      const uint32 from = kept[count_];
      for (auto& row : words_) row[count_] = row[from];
      AddIf(true, offsets_[from], ArgumentsAt(from));
    }
  }

 private:
  template <class Visit>
  void ForEach(const Visit& visit) const {
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 i = 0; i < count_; ++i) {
      Words<Law::kWords> words;
#pragma GCC unroll 24
      for (int w = 0; w < Law::kWords; ++w) words.at[w] = words_[w][i];
      visit(i, ArgumentsAt(i).ToLaw(), words.at);
    }
  }

  Arguments<Law, Real> ArgumentsAt(int64 i) const {
    Arguments<Law, Real> arguments;
    CUMATRIX_UNROLL
    for (int p = 0; p < kParameterCount<Law>; ++p) arguments.at[p] = parameters_[p][i];
    return arguments;
  }

  uint64 key_;
  T* results_;
  int64 count_ = 0;
  alignas(64) uint32 offsets_[kSampleBatch] = {};
  alignas(64) Real parameters_[kParameterCount<Law>][kSampleBatch];
  alignas(64) uint32 words_[Law::kWords][kSampleBatch] = {};
};

/// Takes valid elements, and settles them together.
template <class Law, class Real, class T>
struct SampleBatch {
  Unsettled<Law, Real, T> all;

  SampleBatch(uint64 key, T* results) : all(key, results) {}

  void Add(int64 offset, const Arguments<Law, Real>& arguments) {
    all.AddIf(true, offset, arguments);
  }
  void Settle(uint64 first) {
    all.DrawWords(first, 0);
    if constexpr (kHasShortcut<Law>)
      all.Settle([](const Law& law, const uint32* words) { return law.TryQuickly(words); });
    all.SettleAll(first, [](const Law& law, const uint32* words) { return law.Try(words); });
  }
};

/// Counts are sorted by their method.
template <class Masses, class Real, class T>
struct SampleBatch<CountLaw<Real, Masses>, Real, T> {
  using Law = CountLaw<Real, Masses>;
  uint64 key;
  Unsettled<Law, Real, T> walking, under_hat;

  SampleBatch(uint64 fill_key, T* results)
      : key(fill_key), walking(key, results), under_hat(key, results) {}

  void Add(int64 offset, const Arguments<Law, Real>& arguments) {
    const bool walks = arguments.ToLaw().Walks();
    walking.AddIf(walks, offset, arguments);
    under_hat.AddIf(!walks, offset, arguments);
  }

  void Settle(uint64 first) {
    under_hat.DrawWords(first, 0);
    under_hat.Settle(
        [](const Law& law, const uint32* words) { return law.template TryHat<false>(words); });
    under_hat.SettleAll(first, [](const Law& law, const uint32* words) {
      return law.template TryHat<true>(words);
    });
    if (walking.Empty()) return;

    std::array<uint32, kSampleBatch + 4> blocks;
    DrawPhiloxWords(key, kLeadingSubsequence, first / 4, blocks.size() / 4, blocks.data());
    walking.SetFirstWords(&blocks[first % 4]);
    walking.Settle([](const Law& law, const uint32* words) {
      return law.template TryRoughWalk<false>(words);
    });
    walking.DrawWords(first, 0);
    walking.SetFirstWords(&blocks[first % 4]);
    walking.SettleAll(first,
                      [](const Law& law, const uint32* words) { return law.TryWalk(words); });
  }
};

}  // namespace cpu

template <class Law, class T, class... Parameters>
void Cpu::Sample(const RandomSource& source, Extent extent, Out<T> output,
                 Parameters... parameters) {
  using Real = std::common_type_t<typename Parameters::Value...>;
  constexpr int64 kCostInMaps = 8;
  const Extent flat = Flattened(extent, output, parameters...);
  const uint64 key = source.KeyOfStreams();
  const auto run = [&](int64 begin, int64 end) {
    std::array<T, cpu::kSampleBatch> results;
    cpu::SampleBatch<Law, Real, T> batch(key, results.data());
    for (int64 first = begin; first < end; first += cpu::kSampleBatch) {
      const int64 stop = std::min(first + cpu::kSampleBatch, end);
      int64 offset = 0;
      cpu::ForEachRun(flat, first, stop, [&](Position p, int64 length) {
        for (const int64 last = offset + length; offset < last; ++offset, ++p.col) {
          const Arguments<Law, Real> arguments{{parameters.template Load<1>(p).at[0]...}};
          results[offset] = portable::kNan<T>;
          if (arguments.AreValid()) batch.Add(offset, arguments);
        }
      });
      batch.Settle(source.first_element + first);
      const T* next = results.data();
      cpu::ForEachRun(flat, first, stop, [&](Position start, int64 length) {
        std::copy_n(next, length, output.Address(start));
        next += length;
      });
    }
  };
  cpu::ForEachChunk(flat.rows * flat.cols, run, kCostInMaps);
}

}  // namespace kaldi::internal
