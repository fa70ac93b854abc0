// The draws that take a whole row. Each row uses the RandStream of its first element.
#pragma once

#include "kernels/ops/operands.h"
#include "kernels/random/permutation.h"
#include "kernels/random/source.h"
#include "kernels/random/weights.h"

namespace kaldi::internal::op {

/// Moves Tausworthe on to the next fill's key.
struct StepFirstState {
  TauswortheTable table;
  CUMATRIX_HOST_DEVICE void operator()(Position /*only*/) const {
    TauswortheState state = table.Load(0);
    state.NextRaw();
    table.Store(0, state);
  }
};

/// Steps each state as a fill of `drawn` elements would.
struct SkipDraws {
  static constexpr bool kHasLongLoop = true;
  TauswortheTable table;
  int64 drawn;
  int words_each;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    TauswortheState state = table.Load(p.col);
    for (int64 left = DivideRoundingUp(drawn - p.col, table.size) * words_each; left > 0; --left)
      state.NextRaw();
    table.Store(p.col, state);
  }
};

template <class Real>
struct PickInRow {
  RandomSource source;
  int32* picks;

  template <class Row>
  CUMATRIX_HOST_DEVICE void operator()(const Row& row) const {
    RandStream stream = source.StreamOf(row.index * row.Length());
    const int32 column = PickColumn<Real>(row, NextLongWord(&stream));
    if (row.is_leader) picks[row.index] = column;
  }
};

/// Position (0, r) deals out row r.
template <class Real>
struct DealRow {
  static constexpr bool kHasLongLoop = true;
  RandomSource source;
  InOrScalar<Real> trials;
  In<Real> weights;
  Out<Real> counts;
  int32 length;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    RandStream stream = source.StreamOf(p.col * length);
    DealTrials(&stream, trials.template Load<1>(p).at[0], weights.Address({p.col, 0}), length,
               counts.Address({p.col, 0}));
  }
};

/// Position (r, c) fills piece c of row r.
template <class T>
struct PermuteRow {
  static constexpr bool kHasLongLoop = true;
  static constexpr int kPiece = 8;
  RandomSource source;
  Out<T> output;
  int32 length;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    RandStream stream = source.StreamOf(p.row * length);
    const RandOrder order(NextLongWord(&stream), length);
    order.Find<kPiece>(static_cast<uint32>(p.col * kPiece),
                       output.Address({p.row, p.col * kPiece}));
  }
};

}  // namespace kaldi::internal::op
