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
  CUMATRIX_HOST_DEVICE double operator()(int64 col, double cost) const {
    return (cost - v[col]) + loudness * noise[col];
  }
};

/// A team program. It deals a row's columns into groups, and lists the winners of the best groups.
/// So the first is the best of all, and the others are nearly always the next best.
template <class Real>
struct PickShortlists {
  static constexpr const char* kName = "linear assignment";
  /// No power of two, so that neighbours in an image seldom share a group.
  static constexpr int32 kGroups = 88;
  Stack<Real> costs;
  int32 cols;
  const int32* rows;
  Ranking ranking;
  Stack<Partner> lists;
  double* sizes;  ///< Null, or where each row's largest SizeOfCost goes.

  TeamShape Shape(int32 count) const { return {count, kGroups, 2 * sizeof(double) * kGroups, 1}; }

  template <class Team>
  CUMATRIX_HOST_DEVICE bool operator()(Team team, int32 item, char* scratch,
                                       Stint /*stint*/) const {
    const Real* const row = costs.Row(0, rows[item]);
    const Ranking rank = ranking.OfRow(rows[item]);
    auto* const least = reinterpret_cast<double*>(scratch);
    auto* const start_of_least = least + kGroups;  // In double, so that the loop is vectorised.
    Partner* const list = lists.Row(item);
    team.ForEach(kGroups, [=](int32 group) {
      least[group] = kInfinity<double>;
      start_of_least[group] = 0;
      if (group < kShortlistLength) list[group] = {kInfinity<double>, 0};
    });
    InRuns(team, row, [=](int32 start, int32 group, double cost) {
      const double key = rank(int64{start} + group, cost), known = least[group];
      // Written as a choice, this would compile to a branch that is hard to predict.
      start_of_least[group] += (key < known ? 1.0 : 0.0) * (start - start_of_least[group]);
      least[group] = key < known ? key : known;
    });
    team.Once([] {});
    team.ForEach(kGroups, [=](int32 group) {
      const double key = least[group];
      int64 place = 0;
      for (int32 other = 0; other < kGroups; ++other) place += least[other] < key ? 1 : 0;
      if (place >= kShortlistLength || key == kInfinity<double>) return;
      for (int32 other = 0; other < group; ++other) place += least[other] == key ? 1 : 0;
      const int32 col = static_cast<int32>(start_of_least[group]) + group;
      if (place < kShortlistLength) list[place] = {row[col], col};
    });
    if (sizes == nullptr) return true;

    team.ForEach(kGroups, [=](int32 group) { least[group] = 0; });
    InRuns(team, row, [=](int32 /*start*/, int32 group, double cost) {
      const double negated = -SizeOfCost(cost), known = least[group];
      least[group] = negated < known ? negated : known;
    });
    const auto itself = [](int32 group, double negated) { return Candidate{negated, group}; };
    const double size = -team.Least(least, kGroups, itself).value;
    team.Once([&] { sizes[item] = size; });
    return true;
  }

 private:
  template <class Team, class Visit>
  CUMATRIX_HOST_DEVICE void InRuns(Team team, const Real* row, Visit visit) const {
    const int32 end = cols;
    int32 start = 0;
    const auto in_run = [&start, visit](int32 group, double cost) { visit(start, group, cost); };
    for (; start + kGroups <= end; start += kGroups) team.Scan(row + start, kGroups, in_run);
    team.Scan(row + start, end - start, in_run);
  }
};

}  // namespace kaldi::internal::assign
