// A strip is a few attempts at a sampler, with a row for each of their parameters and words. A step
// of an attempt is then one loop, which the compiler can vectorise.
#pragma once

#include <array>
#include <numeric>

#include "kernels/random/rejection.h"
#include "matrix/cpu/engines.h"
#include "matrix/cpu/tasks.h"

namespace kaldi::internal::cpu {

/// 0 or 1. Its size makes a loop take 16 elements at once, which hides the latency of the maths.
using Flag = uint16;
constexpr int64 kStripLanes = 16;

template <class T>
using StripRow = std::array<T, kStripLength>;

/// Strips are taken from a batch of this many elements, which are named by their offsets in it.
constexpr int64 kSampleBatch = 1024;

inline constexpr auto kEveryOffset = [] {
  std::array<uint16, kSampleBatch> offsets{};
  std::iota(offsets.begin(), offsets.end(), 0);
  return offsets;
}();

/// Copies the offsets whose flag is 0 to `kept`, which may be at or before them, and counts them.
/// All three need room for `count` rounded up to whole lanes.
int64 KeepUnflagged(const Flag* flags, const uint16* offsets, int64 count, uint16* kept);

/// How many elements a loop over `count` visits. Whole vectors need no second copy of the loop.
inline int64 InWholeLanes(int64 count) { return UseAvx2() ? RoundUp(count, kStripLanes) : count; }

template <class Work, class... Arguments>
[[gnu::noinline]] void RunWithoutAvx2(Work work, Arguments... arguments) {
  work(arguments...);
}

/// Calls work(arguments...), which is compiled for this CPU, and not again for each caller.
template <class Work, class... Arguments>
void RunApart(Work work, Arguments... arguments) {
  UseAvx2() ? RunWithAvx2(work, arguments...) : RunWithoutAvx2(work, arguments...);
}

// It copies `visit` member by member, so that the compiler knows that no store changes it. To copy
// it as an argument would stall for longer than a short loop takes.
template <class Visit>
void VisitIndexes(const Visit* visit, int64 count) {
  const Visit own = *visit;
  CUMATRIX_INDEPENDENT_ITERATIONS
  for (int64 i = 0; i < count; ++i) own(i);
}

/// Calls visit(i) for each i below `count`, in any order.
template <class Visit>
void ForEachIndex(int64 count, const Visit& visit) {
  RunApart([](const Visit* given, int64 end) { VisitIndexes(given, end); }, &visit, count);
}

/// The same below InWholeLanes(count). A loop with no Flag in it may round to half that width.
template <int64 kWidth = kStripLanes, class Visit>
void ForEachLane(int64 count, const Visit& visit) {
  if (!UseAvx2()) return VisitIndexes(&visit, count);
  RunWithAvx2([](const Visit* given, int64 end) { VisitIndexes(given, end & -kWidth); }, &visit,
              count + kWidth - 1);
}

/// Calls visit(i) for each i below `count` whose flag is 0. It suits steps that few elements take.
template <class Visit>
void ForEachUnflagged(const Flag* flags, int64 count, const Visit& visit) {
  StripRow<uint16> places;
  const int64 found = KeepUnflagged(flags, kEveryOffset.data(), count, places.data());
  if (found == 0) return;
  RunSerially([&] {
    for (int64 i = 0; i < found; ++i) visit(places[i]);
  });
}

template <int kCount>
Words<kCount> WordsAt(const WordRow* rows, int64 i) {
  Words<kCount> words;
#pragma GCC unroll 24
  for (int w = 0; w < kCount; ++w) words.at[w] = rows[w][i];
  return words;
}

/// The rows hold valid parameters up to InWholeLanes(count).
template <class Sampler, class Real>
struct Strip {
  int64 count;
  bool has_one_sampler;
  alignas(64) StripRow<Real> parameters[kParameterCount<Sampler>];
  alignas(64) WordRow words[Sampler::kWords];
  alignas(64) StripRow<typename Sampler::Value> values;
  alignas(64) StripRow<Flag> accepted;

  Sampler SamplerAt(int64 i) const {
    Arguments<Sampler, Real> arguments;
    CUMATRIX_UNROLL
    for (int p = 0; p < kParameterCount<Sampler>; ++p) arguments.at[p] = parameters[p][i];
    return arguments.ToSampler();
  }
  Words<Sampler::kWords> WordsOf(int64 i) const { return WordsAt<Sampler::kWords>(words, i); }

  // g++ 12 keeps a const struct in memory, and then does not vectorise.
  void Note(int64 i, Trial<typename Sampler::Value> trial) {
    values[i] = trial.value;
    accepted[i] = trial.accepted ? 1 : 0;
  }

  /// Calls visit(i, sampler, words) for each lane.
  template <int64 kWidth = kStripLanes, class Visit>
  void ForEach(Visit visit) const {
    ForEachLane<kWidth>(count, [this, visit](int64 i) { visit(i, SamplerAt(i), WordsOf(i).at); });
  }

  /// ForEach, with a second loop for a strip of one sampler. The compiler moves what depends on the
  /// sampler alone out of that one. g++ 12 then fails to vectorise some samplers, such as Zipf's.
  template <int64 kWidth = kStripLanes, class Visit>
  void ForEachSharingSampler(Visit visit) const {
    if (!has_one_sampler) return ForEach<kWidth>(visit);
    ForEachLane<kWidth>(count, [this, visit, sampler = SamplerAt(0)](int64 i) {
      visit(i, sampler, WordsOf(i).at);
    });
  }

  /// Notes attempt(sampler, words) for each element. It is for what cannot be vectorised, and so
  /// should skip the spare lanes.
  template <class Attempt>
  void TryOneByOne(Attempt attempt) {
    RunSerially([this, &attempt] {
      const Attempt own = attempt;
      for (int64 i = 0, end = count; i < end; ++i) Note(i, own(SamplerAt(i), WordsOf(i).at));
    });
  }
};

}  // namespace kaldi::internal::cpu
