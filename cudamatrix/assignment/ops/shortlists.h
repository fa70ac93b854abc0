// The pass over a large matrix that picks a few promising columns for each row.
#pragma once

#include "cudamatrix/assignment/ops/augmenting-paths.h"

namespace kaldi::internal::assign {

/// An entry in the list of a row or a column.
struct Partner {
  double cost;
  int64 index;
};

/// A shortlist has this many places, the best first. A spare place costs infinity.
constexpr int32 kShortlistLength = 16;

/// How a row ranks the columns. A little noise keeps similar rows from all picking the same ones.
struct Ranking {
  static constexpr uint32 kOffsetBits = 12;
  const double* v;
  const double* noise;  ///< From 0 to 1. It has 2^kOffsetBits more values than there are columns.
  double loudness;
  uint32 pass;

  CUMATRIX_HOST_DEVICE Ranking OfRow(int32 row) const {
    const uint32 mixed = (static_cast<uint32>(row) + pass * 0x632BE5ABU) * 0x9E3779B1U;
    return {v, noise + (mixed >> (32 - kOffsetBits)), loudness, pass};
  }
  CUMATRIX_HOST_DEVICE double operator()(Partner pair) const {
    return (pair.cost - v[pair.index]) + loudness * noise[pair.index];
  }
};

/// Deals a row's pairs into buckets, and lists the winners of the best buckets. So the first is the
/// best of all, and the others are nearly always the next best.
struct Buckets {
  /// No power of two, so that neighbours in an image seldom share a bucket.
  static constexpr int32 kCount = 88;
  double least[kCount];
  double start_of_least[kCount];  ///< In double, so that the loop is vectorised.

  /// Calls visit(start, bucket, row[start + bucket]) for the whole row. It does not wait.
  template <class ThreadGroup, class T, class Visit>
  static CUMATRIX_HOST_DEVICE void Deal(ThreadGroup group, const T* row, int32 length,
                                        Visit visit) {
    int32 start = 0;
    const auto in_run = [&start, visit](int32 bucket, T value) { visit(start, bucket, value); };
    for (; start + kCount <= length; start += kCount) group.Scan(row + start, kCount, in_run);
    group.Scan(row + start, length - start, in_run);
  }

  /// pair_at(n, row[n]) gives a Partner.
  template <class ThreadGroup, class T, class PairAt>
  CUMATRIX_HOST_DEVICE void Pick(ThreadGroup group, const T* row, int32 length, PairAt pair_at,
                                 Ranking rank, Partner* list) {
    group.ForEach(kCount, [this, list](int32 bucket) {
      least[bucket] = kInfinity<double>;
      start_of_least[bucket] = 0;
      if (bucket < kShortlistLength) list[bucket] = {kInfinity<double>, 0};
    });
    Deal(group, row, length, [this, pair_at, rank](int32 start, int32 bucket, T value) {
      const double key = rank(pair_at(int64{start} + bucket, value)), known = least[bucket];
      // Written as a choice, this would compile to a branch that is hard to predict.
      start_of_least[bucket] += (key < known ? 1.0 : 0.0) * (start - start_of_least[bucket]);
      least[bucket] = key < known ? key : known;
    });
    group.Once([] {});
    const int32 used = length < kCount - 8 ? (length + 7) / 8 * 8 : kCount;
    group.ForEach(used, [this, row, pair_at, list, used](int32 bucket) {
      const double key = least[bucket];
      int64 place = 0;
      for (int32 other = 0; other < used; ++other) place += least[other] < key ? 1 : 0;
      if (place >= kShortlistLength || key == kInfinity<double>) return;
      for (int32 other = 0; other < used; ++other)
        place += ((least[other] == key) & (other < bucket)) ? 1 : 0;
      const int32 n = static_cast<int32>(start_of_least[bucket]) + bucket;
      if (place < kShortlistLength) list[place] = pair_at(n, row[n]);
    });
  }
};

/// A group program, whose items are some rows of one matrix.
template <class Real>
struct PickShortlists {
  static constexpr const char* kName = MatchEach<Real>::kName;
  Stack<Real> costs;
  int32 cols;
  const int32* rows;
  Ranking ranking;
  Stack<Partner> lists;
  double* sizes;  ///< Null, or where each row's largest SizeOfCost goes.

  GroupShape Shape(int32 count) const { return {count, Buckets::kCount, sizeof(Buckets), 1}; }

  template <class ThreadGroup>
  CUMATRIX_HOST_DEVICE bool operator()(ThreadGroup group, int32 item, char* scratch,
                                       Stint /*stint*/) const {
    const Real* const row = costs.Row(0, rows[item]);
    auto* const buckets = reinterpret_cast<Buckets*>(scratch);
    const auto pair_at = [](int64 col, Real cost) { return Partner{cost, col}; };
    buckets->Pick(group, row, cols, pair_at, ranking.OfRow(rows[item]), lists.Row(item));
    if (sizes == nullptr) return true;

    double* const least = buckets->least;
    group.ForEach(Buckets::kCount, [least](int32 bucket) { least[bucket] = 0; });
    Buckets::Deal(group, row, cols, [least](int32 /*start*/, int32 bucket, double cost) {
      const double negated = -SizeOfCost(cost), known = least[bucket];
      least[bucket] = negated < known ? negated : known;
    });
    const auto itself = [](int32 bucket, double negated) { return Candidate{negated, bucket}; };
    const double size = -group.Least(least, Buckets::kCount, itself).value;
    group.Once([&] { sizes[item] = size; });
    return true;
  }
};

}  // namespace kaldi::internal::assign
