// Where the solver of large problems gets its shortlists: from a matrix on any device, or from
// lists on the host.
#pragma once

#include "cudamatrix/assignment/pair-lists.h"
#include "cudamatrix/assignment/workspace.h"

namespace kaldi::internal::assign {

/// One of the shortlists that a pick gave.
inline std::span<const Partner> ShortlistOf(const std::vector<Partner>& lists, int64 index) {
  return {&lists[kShortlistLength * index], kShortlistLength};
}

class Shortlister {
 public:
  virtual ~Shortlister() = default;

  /// kShortlistLength places for each of `rows` in turn, which is not empty. See Ranking.
  virtual std::vector<Partner> Pick(const std::vector<int32>& rows, const std::vector<double>& v,
                                    double loudness) = 0;
  /// Whether a list with spare places may still lack some of the row's columns.
  virtual bool MayOmit() const = 0;
  /// The largest SizeOfCost. It is known after the first pick, which must be of every row.
  double LargestSize() const { return largest_size_; }

 protected:
  double largest_size_ = 0;
  uint32 passes_ = 0;
};

template <class Real>
class DenseShortlister : public Shortlister {
 public:
  DenseShortlister(const Device& device, Stack<Real> costs, int32 cols);
  std::vector<Partner> Pick(const std::vector<int32>& rows, const std::vector<double>& v,
                            double loudness) override;
  bool MayOmit() const override { return true; }

 private:
  const Device& device_;
  const Stack<Real> costs_;
  OwnedStack<double> v_, noise_;
};

class SparseShortlister : public Shortlister {
 public:
  SparseShortlister(const PairLists& lists, double largest_size);
  std::vector<Partner> Pick(const std::vector<int32>& rows, const std::vector<double>& v,
                            double loudness) override;
  bool MayOmit() const override { return false; }

 private:
  const PairLists& lists_;
  const std::vector<double> noise_;
  std::vector<Partner> latest_;  // Each row's last shortlist.
};

}  // namespace kaldi::internal::assign
