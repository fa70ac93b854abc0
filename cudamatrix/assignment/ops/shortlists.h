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

/// Deals a row's pairs into groups, and lists the winners of the best groups. So the first is the
/// best of all, and the others are nearly always the next best.
struct Groups {
  /// No power of two, so that neighbours in an image seldom share a group.
  static constexpr int32 kCount = 88;
  double least[kCount];
  double start_of_least[kCount];  ///< In double, so that the loop is vectorised.

  /// Calls visit(start, group, row[start + group]) for the whole row. It does not wait.
  template <class Team, class T, class Visit>
  static CUMATRIX_HOST_DEVICE void Deal(Team team, const T* row, int32 length, Visit visit) {
    int32 start = 0;
    const auto in_run = [&start, visit](int32 group, T value) { visit(start, group, value); };
    for (; start + kCount <= length; start += kCount) team.Scan(row + start, kCount, in_run);
    team.Scan(row + start, length - start, in_run);
  }

  /// pair_at(n, row[n]) gives a Partner.
  template <class Team, class T, class PairAt>
  CUMATRIX_HOST_DEVICE void Pick(Team team, const T* row, int32 length, PairAt pair_at,
                                 Ranking rank, Partner* list) {
    team.ForEach(kCount, [this, list](int32 group) {
      least[group] = kInfinity<double>;
      start_of_least[group] = 0;
      if (group < kShortlistLength) list[group] = {kInfinity<double>, 0};
    });
    Deal(team, row, length, [this, pair_at, rank](int32 start, int32 group, T value) {
      const double key = rank(pair_at(int64{start} + group, value)), known = least[group];
      // Written as a choice, this would compile to a branch that is hard to predict.
      start_of_least[group] += (key < known ? 1.0 : 0.0) * (start - start_of_least[group]);
      least[group] = key < known ? key : known;
    });
    team.Once([] {});
    const int32 used = length < kCount - 8 ? (length + 7) / 8 * 8 : kCount;
    team.ForEach(used, [this, row, pair_at, list, used](int32 group) {
      const double key = least[group];
      int64 place = 0;
      for (int32 other = 0; other < used; ++other) place += least[other] < key ? 1 : 0;
      if (place >= kShortlistLength || key == kInfinity<double>) return;
      for (int32 other = 0; other < used; ++other)
        place += ((least[other] == key) & (other < group)) ? 1 : 0;
      const int32 n = static_cast<int32>(start_of_least[group]) + group;
      if (place < kShortlistLength) list[place] = pair_at(n, row[n]);
    });
  }
};

/// A team program, whose items are some rows of one matrix.
template <class Real>
struct PickShortlists {
  static constexpr const char* kName = MatchEach<Real>::kName;
  Stack<Real> costs;
  int32 cols;
  const int32* rows;
  Ranking ranking;
  Stack<Partner> lists;
  double* sizes;  ///< Null, or where each row's largest SizeOfCost goes.

  TeamShape Shape(int32 count) const { return {count, Groups::kCount, sizeof(Groups), 1}; }

  template <class Team>
  CUMATRIX_HOST_DEVICE bool operator()(Team team, int32 item, char* scratch,
                                       Stint /*stint*/) const {
    const Real* const row = costs.Row(0, rows[item]);
    auto* const groups = reinterpret_cast<Groups*>(scratch);
    const auto pair_at = [](int64 col, Real cost) { return Partner{cost, col}; };
    groups->Pick(team, row, cols, pair_at, ranking.OfRow(rows[item]), lists.Row(item));
    if (sizes == nullptr) return true;

    double* const least = groups->least;
    team.ForEach(Groups::kCount, [least](int32 group) { least[group] = 0; });
    Groups::Deal(team, row, cols, [least](int32 /*start*/, int32 group, double cost) {
      const double negated = -SizeOfCost(cost), known = least[group];
      least[group] = negated < known ? negated : known;
    });
    const auto itself = [](int32 group, double negated) { return Candidate{negated, group}; };
    const double size = -team.Least(least, Groups::kCount, itself).value;
    team.Once([&] { sizes[item] = size; });
    return true;
  }
};

}  // namespace kaldi::internal::assign
