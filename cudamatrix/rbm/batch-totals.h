// Sums over the rows of a batch that is dealt out to ranks, with the bits that one process gets.
// Each rank has its own rows of the data, and below them as many of the model.
#pragma once

#include <functional>
#include <map>

#include "cudamatrix/comm/buffers.h"
#include "cudamatrix/rbm/layers.h"
#include "cudamatrix/rbm/row-share.h"

namespace kaldi::internal::rbm {

/// Every rank must make each call.
class BatchTotals {
 public:
  explicit BatchTotals(RowShare share) : share_(std::move(share)) {}

  /// total(some columns with all the rows, their part of `totals`) finds that part. `own` has the
  /// data's rows, with or without the model's.
  void OfColumns(const States& own, Biases* totals,
                 const std::function<void(const States& columns, Biases* part)>& total);

  /// product = hidden^T visible. A repeatable product adds up blocks of rows, and then the blocks
  /// in order. So the ranks that have a block's rows share its sums, and each rank then adds up all
  /// the blocks for some of the hidden units.
  void Multiply(const States& hidden, const States& visible, States* product);

 private:
  /// The sums of one block, for some hidden units.
  struct Task {
    int32 rank, block;
    comm::Region region;
  };
  struct Room {
    CuMatrix<float> hidden, visible, sums;
  };
  struct Parcels {
    std::vector<comm::Parcel> sends, receives;
  };

  /// Where a rank's rows of the data or of the model are among all.
  Stripe RowsOf(int32 rank, int32 half) const;
  void ListTasks(int32 hidden_units);
  /// Lists what `rank` needs of this rank's rows, or for this rank, what it needs of all others.
  /// Then it gives that region, which is in `room` unless it lies whole in `own`.
  Span<float> Fetch(const States& own, int32 rank, const comm::Region& region,
                    CuMatrix<float>* room, Parcels* parcels) const;
  void SumOwnTasks(const States& hidden, const States& visible);
  void AddBlocks(States* product);

  RowShare share_;
  std::vector<Task> tasks_;
  std::vector<Room> rooms_;  ///< For each task. Those of other ranks are empty.
  CuMatrix<float> terms_;
  std::map<std::pair<int32, int32>, CuMatrix<float>> columns_;  ///< By the shape that they serve.
};

}  // namespace kaldi::internal::rbm
