// A sparse assignment problem on the host, and a matching of it with duals.
#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "cudamatrix/assignment/ops/shortlists.h"

namespace kaldi::internal::assign {

/// The allowed pairs of a dense or sparse matrix on the host. Each row is valid until the next.
struct CostRows {
  int32 rows, cols;
  std::function<std::span<const Partner>(int32 row)> read;
};

/// For each row, the columns that it may take.
class PairLists {
 public:
  explicit PairLists(int32 cols) : cols_(cols) {}

  /// visit(add) calls add(row, partner) for every pair, with the rows in any order. It runs twice.
  template <class Visit>
  static PairLists Grouped(int32 rows, int32 cols, const Visit& visit) {
    PairLists lists(cols);
    std::vector<int64>& starts = lists.starts_;
    starts.assign(rows + size_t{2}, 0);
    visit([&](int64 row, Partner /*partner*/) { ++starts[row + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    lists.partners_.resize(starts.back());
    visit([&](int64 row, Partner partner) { lists.partners_[starts[row + 1]++] = partner; });
    starts.pop_back();
    return lists;
  }

  int32 NumRows() const { return static_cast<int32>(starts_.size() - 1); }
  int32 NumCols() const { return cols_; }
  int64 NumPairs() const { return std::ssize(partners_); }
  std::span<const Partner> operator[](int64 row) const {
    return {partners_.data() + starts_[row], partners_.data() + starts_[row + 1]};
  }
  const std::vector<Partner>& All() const { return partners_; }

  void Reserve(int64 pairs) { partners_.reserve(pairs); }
  /// To the row that is being made. It leaves out a forbidden pair.
  void Add(Partner partner) {
    if (partner.cost != kInfinity<double>) partners_.push_back(partner);
  }
  void EndRow() { starts_.push_back(NumPairs()); }

  /// shorten(row, its partners) moves those that it keeps to the front, and gives their number.
  template <class Shorten>
  void ShortenRows(const Shorten& shorten) {
    int64 end = 0;
    for (int32 row = 0; row < NumRows(); ++row) {
      const std::span partners(partners_.data() + starts_[row],
                               partners_.data() + starts_[row + 1]);
      const size_t kept = shorten(row, partners);
      if (end < starts_[row]) std::copy_n(partners.begin(), kept, partners_.begin() + end);
      starts_[row] = std::exchange(end, end + static_cast<int64>(kept));
    }
    starts_.back() = end;
    partners_.resize(end);
  }

  PairLists Transposed() const {
    return Grouped(cols_, NumRows(), [&](const auto& add) {
      for (int32 row = 0; row < NumRows(); ++row) {
        for (const auto& [cost, col] : (*this)[row]) add(col, {cost, row});
      }
    });
  }
  PairLists Scaled(double scale) const {
    PairLists scaled = *this;
    for (Partner& partner : scaled.partners_) partner.cost *= scale;
    return scaled;
  }

 private:
  int32 cols_;
  std::vector<int64> starts_{0};
  std::vector<Partner> partners_;
};

/// The rows, or the columns.
struct Side {
  explicit Side(int32 count) : duals(count), costs(count), mates(count, -1) {}
  int32 Size() const { return static_cast<int32>(mates.size()); }

  std::vector<double> duals;
  std::vector<double> costs;  ///< Of the pair with the mate.
  std::vector<int32> mates;   ///< -1 for one that is free.
};

/// There are no more rows than columns.
struct Pairing {
  Pairing(int32 num_rows, int32 num_cols) : rows(num_rows), cols(num_cols) {}

  void Join(int32 row, Partner partner) {
    rows.mates[row] = static_cast<int32>(partner.index);
    cols.mates[partner.index] = row;
    rows.costs[row] = cols.costs[partner.index] = partner.cost;
  }
  void Free(int32 row) {
    if (rows.mates[row] >= 0) cols.mates[rows.mates[row]] = -1;
    rows.mates[row] = -1;
  }

  Side rows, cols;
};

}  // namespace kaldi::internal::assign
