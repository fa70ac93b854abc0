// Sample on the CPU. The elements of a batch make each attempt together, a strip at a time, and
// those that fail are listed for the next.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/functions/narrow-types.h"
#include "matrix/cpu/attempts.h"
#include "matrix/cpu/map.h"

namespace kaldi::internal {
namespace cpu {

/// Some of the elements of a batch, in order.
struct Offsets {
  int64 count = 0;
  alignas(64) std::array<uint16, kSampleBatch> at;

  void TakeAll(int64 elements) {
    count = elements;
    std::copy_n(kEveryOffset.begin(), count, at.begin());
  }
  /// Those of `all` whose flag is 0.
  void TakeUnflagged(const Flag* flags, const uint16* all, int64 length) {
    count = KeepUnflagged(flags, all, length, at.data());
  }
};

/// It does not depend on the type of the target, so fills of any type share its code.
template <class Law, class Real>
class SampleBatch {
 public:
  using Value = typename Law::Value;

  /// With `has_one_law`, only the first of each row of `parameters` is set and read.
  SampleBatch(uint64 key, bool has_one_law) : key_(key) { strip_.has_one_law = has_one_law; }

  alignas(64) std::array<Real, kSampleBatch> parameters[kParameterCount<Law>];
  alignas(64) std::array<Value, kSampleBatch> results;

  /// Gives a result to each of `pending`, among the `count` elements from `first` on.
  [[gnu::noinline]] void Settle(uint64 first, int64 count, Offsets& pending) {
    first_ = first;
    count_ = count;
    if (strip_.has_one_law) {
      for (int p = 0; p < kParameterCount<Law>; ++p) {
        std::fill_n(strip_.parameters[p].begin(), InWholeLanes(std::min(count, kStripLength)),
                    parameters[p][0]);
      }
    }
    if constexpr (kIsCountLaw<Law>) {
      SettleCounts(pending);
    } else {
      Repeat(pending, [&](int attempt) { TryAll(pending, attempt, [&] { TryStrip(strip_); }); });
    }
  }

 private:
  Law LawAt(int64 offset) const {
    Arguments<Law, Real> arguments;
    CUMATRIX_UNROLL
    for (int p = 0; p < kParameterCount<Law>; ++p) arguments.at[p] = parameters[p][offset];
    return arguments.ToLaw();
  }

  /// Counts are sorted by their method.
  void SettleCounts(Offsets& pending) {
    if (strip_.has_one_law) return LawAt(0).Walks() ? SettleWalks(pending) : SettleHats(pending);
    std::array<Flag, kSampleBatch> walks, uses_hat;
    for (int64 i = 0; i < pending.count; ++i) {
      walks[i] = LawAt(pending.at[i]).Walks() ? 1 : 0;
      uses_hat[i] = walks[i] ^ 1;
    }
    Offsets walking;
    walking.TakeUnflagged(uses_hat.data(), pending.at.data(), pending.count);
    pending.TakeUnflagged(walks.data(), pending.at.data(), pending.count);
    if (walking.count > 0) SettleWalks(walking);
    SettleHats(pending);
  }

  void SettleHats(Offsets& pending) {
    const auto try_hat = [&]<bool kTestsMass>(int attempt, std::bool_constant<kTestsMass>) {
      TryAll(pending, attempt, [&] {
        strip_.TryEach(
            [](Law law, const uint32* words) { return law.template TryHat<kTestsMass>(words); });
      });
    };
    Repeat(pending, [&](int attempt) {
      if (pending.count > kLanes) try_hat(attempt, std::false_type{});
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
      strip_.TryEach(
          [](Law law, const uint32* words) { return law.template TryRoughWalk<false>(words); });
    });
    Repeat(pending, [&](int attempt) {
      ForEachStrip(pending, [&](const uint16* offsets) {
        DrawWords(offsets, attempt);
        if (attempt == 0) Gather(&blocks[lead], offsets, false, strip_.words[0]);
        strip_.TryOneByOne([](Law law, const uint32* words) { return law.TryWalk(words); });
      });
    });
  }

  template <class Try>
  void Repeat(const Offsets& pending, const Try& try_all) {
    for (int attempt = 0; pending.count > 0 && attempt < kMostAttempts; ++attempt) try_all(attempt);
    for (int64 i = 0; i < pending.count; ++i)
      results[pending.at[i]] = LawAt(strip_.has_one_law ? 0 : pending.at[i]).Fallback();
  }

  template <class Try>
  void TryAll(Offsets& pending, int attempt, const Try& try_strip) {
    ForEachStrip(pending, [&](const uint16* offsets) {
      DrawWords(offsets, attempt);
      try_strip();
    });
  }

  void DrawWords(const uint16* offsets, int attempt) {
    for (int w = 0; w < Law::kWords; w += 4) {
      DrawStreamWords(key_, (attempt * Law::kWords + w) / 4, first_, offsets,
                      InWholeLanes(strip_.count), strip_.words + w);
    }
  }

  /// Calls try_strip(offsets) with the parameters of each strip, and drops what it accepts.
  template <class Try>
  void ForEachStrip(Offsets& pending, const Try& try_strip) {
    const bool is_whole = pending.count == count_;
    // Spare lanes repeat the last element.
    for (int64 i = pending.count; i % kLanes != 0; ++i) pending.at[i] = pending.at[i - 1];
    int64 kept = 0;
    for (int64 done = 0; done < pending.count; done += kStripLength) {
      const uint16* offsets = &pending.at[done];
      strip_.count = std::min(kStripLength, pending.count - done);
      for (int p = 0; p < kParameterCount<Law> && !strip_.has_one_law; ++p)
        Gather(parameters[p].data(), offsets, is_whole, strip_.parameters[p]);
      try_strip(offsets);
      if (is_whole) {
        std::copy_n(strip_.values.begin(), strip_.count, &results[done]);
      } else {
        for (int64 i = 0; i < strip_.count; ++i) results[offsets[i]] = strip_.values[i];
      }
      kept += KeepUnflagged(strip_.accepted.data(), offsets, strip_.count, &pending.at[kept]);
    }
    pending.count = kept;
  }

  template <class T>
  void Gather(const T* by_offset, const uint16* offsets, bool are_adjacent, StripRow<T>& row) const {
    const int64 copied = are_adjacent ? strip_.count : 0, lanes = InWholeLanes(strip_.count);
    std::copy_n(by_offset + offsets[0], copied, row.begin());
    for (int64 i = copied; i < lanes; ++i) row[i] = by_offset[offsets[i]];
  }

  uint64 key_, first_ = 0;
  int64 count_ = 0;
  Strip<Law, Real> strip_;
};

/// A count stops at the end of an integer's range.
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

/// Copies the parameters of the elements [begin, end) to the batch, and flags the valid elements.
template <class Law, class Real, class Given>
[[gnu::noinline]] void LoadParameters(const InOrScalar<Given>* given, Extent extent, int64 begin,
                                      int64 end, SampleBatch<Law, Real>& batch, Flag* is_valid) {
  RunSerially([&] {
    for (int p = 0; p < kParameterCount<Law>; ++p) {
      Real* next = batch.parameters[p].data();
      if (given[p].data == nullptr) {
        std::fill_n(next, end - begin, given[p].scalar);
        continue;
      }
      ForEachRun(extent, begin, end, [&](Position start, int64 length) {
        next = std::copy_n(given[p].Address(start), length, next);
      });
    }
    for (int64 i = 0; i < end - begin; ++i) {
      Arguments<Law, Given> arguments;
      CUMATRIX_UNROLL
      for (int p = 0; p < kParameterCount<Law>; ++p)
        arguments.at[p] = static_cast<Given>(batch.parameters[p][i]);
      is_valid[i] = arguments.AreValid() ? 1 : 0;
    }
  });
}

}  // namespace cpu

template <class Law, class T, class... Parameters>
void Cpu::Sample(const RandomSource& source, Extent extent, Out<T> output,
                 Parameters... parameters) {
  using Given = std::common_type_t<typename Parameters::Value...>;
  // A law that works in double is compiled once, for parameters of either precision.
  constexpr bool kTakesDoubles = requires { Law{double{parameters.scalar}...}; };
  using Real = std::conditional_t<kTakesDoubles, double, Given>;
  constexpr int64 kCostInMaps = 8;
  const Extent flat = Flattened(extent, output, parameters...);
  const uint64 key = source.KeyOfStreams();
  const InOrScalar<Given> given[] = {parameters...};
  const bool has_one_law =
      ((parameters.data == nullptr) && ...) && Arguments<Law, Given>{{parameters.scalar...}}.AreValid();
  const auto run = [&](int64 begin, int64 end) {
    cpu::SampleBatch<Law, Real> batch(key, has_one_law);
    for (int p = 0; p < kParameterCount<Law>; ++p) batch.parameters[p][0] = given[p].scalar;
    for (int64 first = begin, count = 0; first < end; first += count) {
      const uint64 index = source.first_element + first;
      count = std::min({cpu::kSampleBatch, end - first, cpu::CountBeforeCarry(index)});
      cpu::Offsets valid, invalid;
      valid.TakeAll(count);
      if (!has_one_law) {
        std::array<cpu::Flag, cpu::kSampleBatch> flags;
        cpu::LoadParameters(given, flat, first, first + count, batch, flags.data());
        invalid.TakeUnflagged(flags.data(), valid.at.data(), count);
        if (invalid.count > 0) {
          for (int64 i = 0; i < count; ++i) flags[i] ^= 1;
          valid.TakeUnflagged(flags.data(), valid.at.data(), count);
          batch.results.fill(0);
        }
      }
      batch.Settle(index, count, valid);
      const auto* next = batch.results.data();
      cpu::ForEachRun(flat, first, first + count, [&](Position start, int64 length) {
        cpu::StoreResults(next, length, output.Address(start));
        next += length;
      });
      for (int64 i = 0; i < invalid.count; ++i) {
        const int64 element = first + invalid.at[i];
        output.At(element / flat.cols, element % flat.cols) = portable::kNan<T>;
      }
    }
  };
  cpu::ForEachChunk(flat.rows * flat.cols, run, kCostInMaps);
}

}  // namespace kaldi::internal
