// The draws that take a whole row. Each row uses the RandStream of its first element.
#pragma once

#include "kernels/ops/operands.h"
#include "kernels/random/short-order.h"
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

/// Position (0, r) fills row r.
template <class T>
struct PermuteShortRow {
  static constexpr bool kHasLongLoop = true;
  RandomSource source;
  Out<T> output;
  int32 length;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    RandStream stream = source.StreamOf(p.col * length);
    const ShortOrder order(NextLongWord(&stream), length);
    for (int32 i = 0; i < length; ++i) output.At(p.col, i) = static_cast<T>(order(i));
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
