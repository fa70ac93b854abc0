#pragma once

#include <iosfwd>
#include <vector>

#include "cudamatrix/comm/communicator.h"
#include "cudamatrix/cu-matrix.h"

namespace kaldi::internal::rbm {

/// The rows that one rank works on, of a batch or of some chains. A rank that owns none repeats the
/// first, and its results are dropped, so no step needs a case for that.
class RowShare {
 public:
  /// Stripes start at multiples of `granule`.
  explicit RowShare(int32 all, Communicator ranks = {}, int32 granule = 1);

  const Communicator& Ranks() const { return ranks_; }
  int32 All() const { return all_; }
  Stripe OwnedBy(int32 rank) const;
  int32 First() const { return first_; }
  int32 Count() const { return count_; }

  // With levels, a matrix has all of its rows once for each, one level after another.
  CuMatrix<float> Own(const CuMatrixBase<float>& whole, int32 levels = 1) const;
  /// Rank 0 writes the whole, and the others nothing. Every rank must call this, and each Whole.
  void Write(std::ostream& os, bool binary, const CuMatrixBase<float>& own, int32 levels = 1) const;
  CuMatrix<float> Whole(const CuMatrixBase<float>& own) const;
  /// Only these of its rows, which are in rising order.
  Matrix<float> Whole(const CuMatrixBase<float>& own, const std::vector<int32>& rows) const;

  template <class T>
  std::vector<T> Own(const std::vector<T>& whole) const {
    return {whole.begin() + first_, whole.begin() + first_ + count_};
  }
  std::vector<double> Whole(const VectorBase<double>& own) const;

 private:
  Communicator ranks_;
  int32 all_, granule_, first_ = 0, count_;
};

}  // namespace kaldi::internal::rbm
