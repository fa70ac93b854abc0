#include "cudamatrix/assignment/large-matching.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "cudamatrix/assignment/auction.h"
#include "cudamatrix/assignment/sparse-paths.h"

namespace kaldi::internal::assign {
namespace {

double LargestDual(const Pairing& pairing) {
  double largest = 0;
  for (const Side* side : {&pairing.rows, &pairing.cols}) {
    for (const double dual : side->duals) largest = std::max(largest, std::abs(dual));
  }
  return largest;
}

/// A power of two to which the auction's duals are cut, so that sums of whole costs stay exact.
double GridOfDuals(const Pairing& pairing, double epsilon) {
  double coarsest = epsilon / 16;
  for (const double cost : pairing.rows.costs)
    coarsest = std::max(coarsest, std::abs(cost) * 0x1p-46);
  return std::ldexp(1.0, std::max(std::ilogb(coarsest), -1000));
}

class CoreSolver {
 public:
  CoreSolver(Shortlister* shortlister, Pairing* pairing)
      : shortlister_(*shortlister),
        pairing_(*pairing),
        rows_(pairing->rows),
        v_(pairing->cols.duals),
        all_(rows_.Size()),
        floors_(rows_.Size(), -kInfinity<double>) {
    std::iota(all_.begin(), all_.end(), 0);
  }

  bool Solve(int most_passes) {
    if (!Survey()) return false;
    if (const std::optional<double> loudness = LoudnessWithoutAuction()) {
      const std::vector<Partner> first = picked_;
      for (const int32 row : all_) floors_[row] = Best(row).cost;
      if (*loudness > 0) Repick(all_, *loudness, 1);
      if (Refine(*loudness, kInfinity<double>, std::min(most_passes, 12))) return true;
      Restart();
      picked_ = first;
    }
    const double epsilon = Auction();
    if (epsilon == 0) return false;
    picked_ = shortlister_.Pick(all_, v_, 2 * epsilon);
    return Refine(epsilon, 4096 * GridOfDuals(pairing_, epsilon), most_passes);
  }

  void WarmUp() {
    if (Survey() && !LoudnessWithoutAuction()) Auction();
  }

 private:
  static constexpr int64 kMostPairsPerRow = int64{12} * kShortlistLength;

  /// The first pass. False if a cost is invalid or near overflow, or a row has no column.
  bool Survey() {
    picked_ = shortlister_.Pick(all_, v_, 0);
    return shortlister_.LargestSize() <= 0x1p900 &&
           std::ranges::none_of(all_, [&](int32 row) { return std::isinf(Best(row).cost); });
  }

  /// Gives its last epsilon, or 0 if it failed.
  double Auction() {
    const double epsilon = HoldAuction(&shortlister_, &picked_, &pairing_);
    if (epsilon == 0) {
      Restart();
    } else {
      const double grid = GridOfDuals(pairing_, epsilon);
      for (double& dual : v_) dual = std::floor(dual / grid) * grid;
    }
    return epsilon;
  }

  void Restart() {
    pairing_ = Pairing(rows_.Size(), pairing_.cols.Size());
    floors_.assign(all_.size(), -kInfinity<double>);
  }

  const Partner& Best(int32 row) const { return ShortlistOf(picked_, row)[0]; }
  double Value(const Partner& partner) const { return partner.cost - v_[partner.index]; }
  /// By how much a pair breaks the duals.
  double Gain(int32 row, const Partner& partner) const { return rows_.duals[row] - Value(partner); }

  template <class Test>
  std::vector<int32> RowsThat(const Test& test) const {
    std::vector<int32> rows;
    std::ranges::copy_if(all_, std::back_inserter(rows), test);
    return rows;
  }

  /// An auction is not needed where few rows want the same column. And it would turn ties into
  /// small differences, which take many passes to settle.
  /// There this gives the noise that breaks the ties.
  std::optional<double> LoudnessWithoutAuction() const {
    std::vector<bool> is_wanted(v_.size());
    int32 tied = 0;
    double tie = kInfinity<double>;
    for (const int32 row : all_) {
      is_wanted[Best(row).index] = true;
      const auto last = ShortlistOf(picked_, row).last<4>();
      if (last.front().cost != last.back().cost || std::isinf(last.back().cost)) continue;
      ++tied;
      tie = std::min(tie, std::abs(last.back().cost));
    }
    if (tied > rows_.Size() / 8) return tie * 0x1p-40 + 0x1p-900;
    if (10 * std::count(is_wanted.begin(), is_wanted.end(), true) >= 7 * std::ssize(all_)) return 0;
    return std::nullopt;
  }

  /// Renews these rows' shortlists, but for the first `kept` places.
  void Repick(const std::vector<int32>& rows, double loudness, int32 kept) {
    if (rows.empty()) return;
    const std::vector<Partner> lists = shortlister_.Pick(rows, v_, loudness);
    for (int32 n = 0; n < std::ssize(rows); ++n) {
      std::copy_n(ShortlistOf(lists, n).begin(), kShortlistLength - kept,
                  picked_.begin() + int64{kShortlistLength} * rows[n] + kept);
    }
  }

  /// Adds the picked pairs that is_wanted(row, partner) accepts.
  template <class IsWanted>
  void Widen(const IsWanted& is_wanted) {
    PairLists wider(core_.NumCols());
    wider.Reserve(core_.NumPairs() + std::ssize(picked_));
    std::vector<int32> last_row(core_.NumCols(), -1);
    for (const int32 row : all_) {
      const auto add = [&](const Partner& partner) {
        if (std::exchange(last_row[partner.index], row) != row) wider.Add(partner);
      };
      for (const Partner& partner : core_[row]) add(partner);
      for (const Partner& partner : ShortlistOf(picked_, row)) {
        if (partner.cost < kInfinity<double> && is_wanted(row, partner)) add(partner);
      }
      wider.EndRow();
    }
    core_ = std::move(wider);
  }

  /// Finds the best of all the columns for each row whose dual may be too great. `before` has the
  /// column duals of the last pass.
  void PriceRows(const std::vector<double>& before, double rounding) {
    if (!std::ranges::equal(v_, before, std::less_equal()))
      floors_.assign(all_.size(), -kInfinity<double>);
    const std::vector<int32> doubtful = RowsThat(
        [&](int32 row) { return rows_.mates[row] < 0 || rows_.duals[row] > floors_[row]; });
    Repick(doubtful, rounding, 0);
    for (const int32 row : doubtful) floors_[row] = Value(Best(row));
  }

  /// Starts a core from the shortlists, at column duals that are good to about `epsilon`. A row
  /// whose dual would rise by over `reach` in one pass waits for more pairs.
  bool Refine(double epsilon, double reach, int most_passes) {
    core_ = PairLists(pairing_.cols.Size());
    for (const int32 row : all_) {
      if (rows_.mates[row] >= 0) core_.Add({rows_.costs[row], rows_.mates[row]});
      core_.EndRow();
    }
    Widen([](int32 /*row*/, const Partner& /*partner*/) { return true; });
    FitRowDuals(core_, &pairing_);
    for (int pass = 1; pass <= most_passes; ++pass) {
      if (core_.NumPairs() > kMostPairsPerRow * rows_.Size()) break;
      const std::vector<double> before = v_;
      const bool is_complete = CompletePairing(core_, reach, &pairing_);
      if (!is_complete && std::isinf(reach)) break;
      if (!is_complete) reach *= 4;
      // Each pass rounds the duals again, so a gain that is no more than that shows nothing.
      const double rounding = pass * 0x1p-52 * LargestDual(pairing_);
      PriceRows(before, rounding);
      std::vector<double> gains;
      const std::vector<int32> needy = RowsThat([&](int32 row) {
        if (Gain(row, Best(row)) <= rounding) return rows_.mates[row] < 0;
        gains.push_back(Gain(row, Best(row)));
        return true;
      });
      if (needy.empty()) return true;
      // Without noise, many rows would all pick the few columns whose duals are too great.
      if (gains.size() > size_t{4} * kShortlistLength)
        Repick(needy, epsilon + 2 * MedianOf(gains), 1);
      for (const int32 row : needy) {
        rows_.duals[row] = std::min(rows_.duals[row], Value(Best(row)));
        pairing_.Free(row);
      }
      Widen([&](int32 row, const Partner& partner) {
        return rows_.mates[row] < 0 || Gain(row, partner) > -2 * epsilon;
      });
    }
    return false;
  }

  Shortlister& shortlister_;
  Pairing& pairing_;
  Side& rows_;
  std::vector<double>& v_;
  std::vector<int32> all_;
  std::vector<Partner> picked_;  // Each row's latest shortlist.
  std::vector<double> floors_;   // A row values no column at less, as long as no column dual rises.
  PairLists core_{0};
};

}  // namespace

bool MatchOnCore(Shortlister* shortlister, int most_passes, Pairing* pairing) {
  return CoreSolver(shortlister, pairing).Solve(most_passes);
}

void WarmUp(Shortlister* shortlister, Pairing* pairing) {
  CoreSolver(shortlister, pairing).WarmUp();
}

}  // namespace kaldi::internal::assign
