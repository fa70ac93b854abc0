// Sample on the CPU. The elements of a batch make each attempt together, a strip at a time, and
// those that fail are listed for the next.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/functions/narrow-types.h"
#include "matrix/cpu/attempts.h"
#include "matrix/patterns.h"

namespace kaldi::internal {
namespace cpu {

using BatchFlags = std::array<Flag, kSampleBatch>;

/// Some of the elements of a batch, in order.
struct Offsets {
  int64 count = 0;
  alignas(64) std::array<uint16, kSampleBatch> at;

  void TakeAll(int64 elements) {
    count = elements;
    std::copy_n(kEveryOffset.begin(), count, at.begin());
  }
  void TakeUnflagged(const BatchFlags& flags, int64 elements) {
    count = KeepUnflagged(flags.data(), kEveryOffset.data(), elements, at.data());
  }
};

/// It does not depend on the type of the target, so fills of any type share its code.
template <class Sampler, class Real>
class SampleBatch {
 public:
  using Value = typename Sampler::Value;

  explicit SampleBatch(uint64 key) : key_(key) {}

  /// Takes the parameters of the elements [begin, begin + count).
  template <class Given>
  [[gnu::noinline]] void Load(const InOrScalar<Given>* given, Extent extent, int64 begin,
                              int64 count) {
    count_ = count;
    invalid_.count = 0;
    Arguments<Sampler, Given> numbers;
    bool are_numbers = true;
    for (int p = 0; p < kParameters; ++p) {
      parameters_[p][0] = numbers.at[p] = given[p].scalar;
      are_numbers &= given[p].data == nullptr;
    }
    strip_.has_one_sampler = are_numbers && numbers.AreValid();
    for (int p = 0; p < kParameters; ++p) {
      Real* next = parameters_[p].data();
      if (strip_.has_one_sampler) {
        std::fill_n(strip_.parameters[p].begin(), InWholeLanes(std::min(count, kStripLength)),
                    *next);
        continue;
      }
      if (given[p].data == nullptr) {
        std::fill_n(next, count, given[p].scalar);
      } else {
        ForEachRun(extent, begin, begin + count, [&](Position start, int64 length) {
          next = std::copy_n(given[p].Address(start), length, next);
        });
      }
      std::fill(parameters_[p].begin() + count, parameters_[p].begin() + InWholeLanes(count), 0);
    }
    if (strip_.has_one_sampler) return;
    ForEachLane(count,
                [this](int64 i) { is_valid_[i] = ArgumentsAt<Given>(i).AreValid() ? 1 : 0; });
    invalid_.TakeUnflagged(is_valid_, count);
  }

  /// Draws the valid elements, and gives 0 to the others. `first` is the index of the first stream.
  [[gnu::noinline]] const Value* Settle(uint64 first) {
    first_ = first;
    for (int64 i = 0; i < invalid_.count; ++i) results_[invalid_.at[i]] = 0;
    Offsets pending;
    if constexpr (kIsCountSampler<Sampler>) {
      Select(pending, [](auto arguments) { return arguments.ToSampler().Walks(); });
      if (pending.count > 0) SettleWalks(pending);
      Select(pending, [](auto arguments) { return !arguments.ToSampler().Walks(); });
      SettleHats(pending);
    } else {
      Select(pending, [](auto /*arguments*/) { return true; });
      Repeat(pending, [&](int attempt) { TryAll(pending, attempt, [&] { TryStrip(strip_); }); });
    }
    return results_.data();
  }

  const Offsets& Invalid() const { return invalid_; }

 private:
  static constexpr int kParameters = kParameterCount<Sampler>;

  template <class T = Real>
  Arguments<Sampler, T> ArgumentsAt(int64 offset) const {
    Arguments<Sampler, T> arguments;
    CUMATRIX_UNROLL
    for (int p = 0; p < kParameters; ++p) arguments.at[p] = static_cast<T>(parameters_[p][offset]);
    return arguments;
  }

  /// The valid elements whose arguments are wanted. It asks about the invalid ones too.
  template <class Test>
  void Select(Offsets& selected, Test is_wanted) const {
    if (strip_.has_one_sampler) return selected.TakeAll(is_wanted(ArgumentsAt(0)) ? count_ : 0);
    BatchFlags is_left;
    ForEachLane(count_, [&](int64 i) {
      const Flag wanted = is_wanted(ArgumentsAt(i)) ? 1 : 0;
      is_left[i] = (wanted & is_valid_[i]) ^ 1;
    });
    selected.TakeUnflagged(is_left, count_);
  }

  void SettleHats(Offsets& pending) {
    const auto try_hat = [&]<bool kTestsMass>(int attempt, std::bool_constant<kTestsMass>) {
      TryAll(pending, attempt, [&] {
        strip_.ForEachSharingSampler([this](int64 i, Sampler sampler, const uint32* words) {
          strip_.Note(i, sampler.template TryHat<kTestsMass>(words));
        });
      });
    };
    Repeat(pending, [&](int attempt) {
      // For one vector, the squeeze would seldom save the full test.
      if (pending.count > kStripLanes) try_hat(attempt, std::false_type{});
      try_hat(attempt, std::true_type{});
    });
  }

  void SettleWalks(Offsets& pending) {
    std::array<uint32, kSampleBatch + 4> blocks;
    const auto lead = static_cast<int64>(first_ % 4);
    DrawPhiloxWords(key_, kLeadingSubsequence, first_ / 4, DivideRoundingUp(lead + count_, 4),
                    blocks.data());
    const bool is_whole = pending.count == count_;
    ForEachStrip(pending, [&](const uint16* offsets) {
      Gather(&blocks[lead], offsets, is_whole, strip_.words[0]);
      TryRoughWalks(strip_);
    });
    Repeat(pending, [&](int attempt) {
      ForEachStrip(pending, [&](const uint16* offsets) {
        DrawWords(offsets, attempt);
        if (attempt == 0) Gather(&blocks[lead], offsets, false, strip_.words[0]);
        strip_.TryOneByOne(
            [](Sampler sampler, const uint32* words) { return sampler.TryWalk(words); });
      });
    });
  }

  template <class Try>
  void Repeat(const Offsets& pending, const Try& try_all) {
    for (int attempt = 0; pending.count > 0 && attempt < kMostAttempts; ++attempt) try_all(attempt);
    for (int64 i = 0; i < pending.count; ++i)
      results_[pending.at[i]] =
          ArgumentsAt(strip_.has_one_sampler ? 0 : pending.at[i]).ToSampler().Fallback();
  }

  template <class Try>
  void TryAll(Offsets& pending, int attempt, const Try& try_strip) {
    ForEachStrip(pending, [&](const uint16* offsets) {
      DrawWords(offsets, attempt);
      try_strip();
    });
  }

  void DrawWords(const uint16* offsets, int attempt) {
    for (int w = 0; w < Sampler::kWords; w += 4) {
      DrawStreamWords(key_, (attempt * Sampler::kWords + w) / 4, first_, offsets,
                      InWholeLanes(strip_.count), strip_.words + w);
    }
  }

  /// Calls try_strip(offsets) with the parameters of each strip, and drops what it accepts.
  template <class Try>
  void ForEachStrip(Offsets& pending, const Try& try_strip) {
    const bool is_whole = pending.count == count_;
    // Spare lanes repeat the last element.
    for (int64 i = pending.count; i % kStripLanes != 0; ++i) pending.at[i] = pending.at[i - 1];
    int64 kept = 0;
    for (int64 done = 0; done < pending.count; done += kStripLength) {
      const uint16* offsets = &pending.at[done];
      strip_.count = std::min(kStripLength, pending.count - done);
      for (int p = 0; p < kParameters && !strip_.has_one_sampler; ++p)
        Gather(parameters_[p].data(), offsets, is_whole, strip_.parameters[p]);
      try_strip(offsets);
      if (is_whole) {
        std::copy_n(strip_.values.begin(), strip_.count, &results_[done]);
      } else {
        for (int64 i = 0; i < strip_.count; ++i) results_[offsets[i]] = strip_.values[i];
      }
      kept += KeepUnflagged(strip_.accepted.data(), offsets, strip_.count, &pending.at[kept]);
    }
    pending.count = kept;
  }

  template <class T>
  void Gather(const T* by_offset, const uint16* offsets, bool are_adjacent,
              StripRow<T>& row) const {
    const int64 copied = are_adjacent ? strip_.count : 0, lanes = InWholeLanes(strip_.count);
    std::copy_n(by_offset + offsets[0], copied, row.begin());
    for (int64 i = copied; i < lanes; ++i) row[i] = by_offset[offsets[i]];
  }

  uint64 key_, first_ = 0;
  int64 count_ = 0;
  Strip<Sampler, Real> strip_;
  /// With one sampler, only the first of each row is set.
  alignas(64) std::array<Real, kSampleBatch> parameters_[kParameters];
  alignas(64) std::array<Value, kSampleBatch> results_;
  BatchFlags is_valid_;
  Offsets invalid_;
};

/// A count stops at the end of an int64's range.
template <class Value, class T>
void StoreResults(const Value* results, int64 count, T* target) {
  if constexpr (std::is_same_v<Value, double> && std::is_same_v<T, int64>) {
    // AVX2 has no such conversion. But a count below 2^52 is the fraction of its sum with 2^52.
    uint64 all_bits = 0;
    for (int64 i = 0; i < count; ++i) {
      const uint64 bits =
          portable::BitCast<uint64>(results[i] + 0x1p52) ^ portable::BitCast<uint64>(0x1p52);
      target[i] = static_cast<int64>(bits);
      all_bits |= bits;
    }
    if (all_bits >> 52 != 0)
      std::transform(results, results + count, target, portable::Narrowed<int64, double>);
  } else {
    for (int64 i = 0; i < count; ++i) target[i] = static_cast<T>(results[i]);
  }
}

}  // namespace cpu

template <class Sampler, class T, class... Parameters>
void Cpu::Sample(const RandomSource& source, Extent extent, Out<T> output,
                 Parameters... parameters) {
  using Given = std::common_type_t<typename Parameters::Value...>;
  // A sampler that works in double is compiled once, for parameters of either precision.
  constexpr bool kTakesDoubles = requires { Sampler{double{parameters.scalar}...}; };
  using Real = std::conditional_t<kTakesDoubles, double, Given>;
  constexpr int64 kCostInMaps = 8;
  const Extent flat = Flattened(extent, output, parameters...);
  const uint64 key = source.KeyOfStreams();
  const InOrScalar<Given> given[] = {parameters...};
  const auto run = [&](int64 begin, int64 end) {
    cpu::SampleBatch<Sampler, Real> batch(key);
    for (int64 first = begin, count = 0; first < end; first += count) {
      const uint64 index = source.first_element + first;
      count = std::min({cpu::kSampleBatch, end - first, cpu::CountBeforeCarry(index)});
      batch.Load(given, flat, first, count);
      const auto* next = batch.Settle(index);
      cpu::ForEachRun(flat, first, first + count, [&](Position start, int64 length) {
        cpu::StoreResults(next, length, output.Address(start));
        next += length;
      });
      for (int64 i = 0; i < batch.Invalid().count; ++i) {
        const int64 element = first + batch.Invalid().at[i];
        output.At(element / flat.cols, element % flat.cols) = portable::kNan<T>;
      }
    }
  };
  cpu::ForEachChunk(flat.rows * flat.cols, run, kCostInMaps);
}

}  // namespace kaldi::internal
