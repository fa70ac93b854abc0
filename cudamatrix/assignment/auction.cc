#include "cudamatrix/assignment/auction.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/interruption.h"

namespace kaldi::internal::assign {
namespace {

class ShortlistAuction {
 public:
  ShortlistAuction(Shortlister* shortlister, std::vector<Partner>* lists, Pairing* pairing)
      : shortlister_(*shortlister),
        pairing_(*pairing),
        v_(pairing->cols.duals),
        rows_(pairing->rows.Size()),
        lists_(*lists),
        lengths_(rows_),
        horizons_(rows_),
        spreads_(rows_) {}

  double Run() {
    for (int32 row = 0; row < rows_; ++row) NoteNewList(row);
    epsilon_ = FirstEpsilon();
    if (!RaiseEpsilon()) return 0;
    // It may stop once the best few columns of a row are far apart, compared with epsilon.
    const double least = epsilon_ * 0x1p-30;
    while (epsilon_ > std::max(least, MedianOf(spreads_) / 256)) {
      epsilon_ /= kFactor;
      FreeUnhappyRows();
      for (int round = 0; !Settle() && round < kMostRounds; ++round) Refresh();
    }
    Shift(*std::max_element(v_.begin(), v_.end()));
    return epsilon_;
  }

 private:
  static constexpr double kFactor = 4;
  static constexpr int kMostRounds = 32;  // For one epsilon. Each is a call to the device.

  /// Until nearly all rows find room. Those that do not would each leave a long path to search.
  bool RaiseEpsilon() {
    const double most = 64 * std::max(shortlister_.LargestSize(), epsilon_);
    for (int64 waiting = rows_; !Settle() && NumFree() > rows_ / 128; Refresh()) {
      if (NumFree() > waiting / 2) epsilon_ *= kFactor;
      if (epsilon_ > most) return false;
      waiting = NumFree();
    }
    return true;
  }

  std::span<const Partner> ListOf(int32 row) const {
    return ShortlistOf(lists_, row).first(lengths_[row]);
  }
  double Value(const Partner& partner) const { return partner.cost - v_[partner.index]; }
  int64 NumFree() const { return std::ssize(bidders_) + std::ssize(stale_); }

  /// A few times the usual lead of a row's best column over the next.
  double FirstEpsilon() const {
    std::vector<double> leads(rows_);
    for (int32 row = 0; row < rows_; ++row) {
      if (lengths_[row] > 1) leads[row] = ListOf(row)[1].cost - ListOf(row)[0].cost;
    }
    const double lead = MedianOf(leads), largest = shortlister_.LargestSize();
    return lead > 0 ? lead * kFactor : largest > 0x1p-900 ? largest * 0x1p-12 : 1;
  }

  /// Matched rows at their horizon get new lists too, or a chain of bids would take a round each.
  void Refresh() {
    if (stale_.empty()) return;
    for (int32 row = 0; row < rows_; ++row) {
      const int32 col = pairing_.rows.mates[row];
      if (col >= 0 && Value({pairing_.rows.costs[row], col}) > horizons_[row])
        stale_.push_back(row);
    }
    const std::vector<Partner> picked = shortlister_.Pick(stale_, v_, 8 * epsilon_);
    for (int32 n = 0; n < std::ssize(stale_); ++n) {
      std::ranges::copy(ShortlistOf(picked, n), &lists_[size_t{kShortlistLength} * stale_[n]]);
      NoteNewList(stale_[n]);
    }
    stale_.clear();
  }

  void NoteNewList(int32 row) {
    const auto is_used = [](const Partner& place) { return place.cost < kInfinity<double>; };
    lengths_[row] = std::ranges::count_if(ShortlistOf(lists_, row), is_used);
    double least = kInfinity<double>, most = -kInfinity<double>;
    for (const Partner& partner : ListOf(row)) {
      least = std::min(least, Value(partner));
      most = std::max(most, Value(partner));
    }
    const bool is_full = lengths_[row] == kShortlistLength;
    horizons_[row] = kInfinity<double>;
    if (is_full || shortlister_.MayOmit()) horizons_[row] = most;
    spreads_[row] = most - least;
    if (pairing_.rows.mates[row] < 0) bidders_.push_back(row);
  }

  void Evict(int64 col) {
    const int32 row = pairing_.cols.mates[col];
    if (row < 0) return;
    pairing_.Free(row);
    bidders_.push_back(row);
  }

  void Bid(int32 row) {
    double least = kInfinity<double>, second = kInfinity<double>;
    int32 best_place = 0;
    const auto list = ListOf(row);
    for (int32 place = 0; place < std::ssize(list); ++place) {
      const double value = Value(list[place]);
      second = std::min(second, std::max(least, value));
      best_place = value < least ? place : best_place;
      least = std::min(least, value);
    }
    if (!(least - horizons_[row] <= epsilon_ * 2)) return stale_.push_back(row);
    const Partner best = list[best_place];
    // A bounded bid keeps a huge cost that stands for a forbidden pair out of the duals.
    v_[best.index] -=
        std::clamp(std::min(second, horizons_[row]) - least, 0.0, 8 * epsilon_) + epsilon_;
    Evict(best.index);
    pairing_.Join(row, best);
  }

  /// Takes bids for a while. True if few enough rows are left.
  bool Settle() {
    const int64 few = std::max(4, rows_ / 1024), most_bids = int64{32} * rows_;
    int64 bids = 0;
    do {
      for (; bids < most_bids && !bidders_.empty() && NumFree() > few; ++bids) {
        if (bids % 4096 == 0) ThrowIfInterrupted();
        const int32 row = bidders_.front();
        bidders_.pop_front();
        Bid(row);
      }
      LevelSpareColumns();
      bids += rows_ / 2;  // About what that cost.
    } while (bids < most_bids && bidders_.size() > stale_.size() / 4 && NumFree() > few);
    return NumFree() <= few;
  }

  /// The columns that will be left over share the greatest dual, which is 0.
  void LevelSpareColumns() {
    if (std::ssize(v_) == rows_) return;
    std::vector<double> lowered;
    std::ranges::copy_if(v_, std::back_inserter(lowered), [](double dual) { return dual < 0; });
    if (std::ssize(lowered) < rows_) return;
    std::nth_element(lowered.begin(), lowered.begin() + rows_ - 1, lowered.end());
    Shift(lowered[rows_ - 1]);
    for (size_t col = 0; col < v_.size(); ++col) {
      if (v_[col] > 0) Evict(static_cast<int64>(col));
      v_[col] = std::min(v_[col], 0.0);
    }
  }

  void Shift(double level) {
    for (double& dual : v_) dual -= level;
    for (double& horizon : horizons_) horizon += level;
  }

  void FreeUnhappyRows() {
    for (int32 row = 0; row < rows_; ++row) {
      const int32 col = pairing_.rows.mates[row];
      if (col < 0) continue;
      double least = horizons_[row];
      for (const Partner& partner : ListOf(row)) least = std::min(least, Value(partner));
      if (Value({pairing_.rows.costs[row], col}) > least + epsilon_) Evict(col);
    }
  }

  Shortlister& shortlister_;
  Pairing& pairing_;
  std::vector<double>& v_;
  const int32 rows_;
  double epsilon_ = 0;
  std::vector<Partner>& lists_;
  std::vector<int64> lengths_;
  std::vector<double> horizons_;  // About the least value of a column that is off the list.
  std::vector<double> spreads_;   // Of the values on a list, when it was new.
  std::deque<int32> bidders_;
  std::vector<int32> stale_;  // Free rows that need a new list.
};

}  // namespace

double MedianOf(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

double HoldAuction(Shortlister* shortlister, std::vector<Partner>* lists, Pairing* pairing) {
  return ShortlistAuction(shortlister, lists, pairing).Run();
}

}  // namespace kaldi::internal::assign
