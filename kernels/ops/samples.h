// The draws that take a whole row. Each row uses the RandStream of its first element.
#pragma once

#include "kernels/ops/operands.h"
#include "kernels/random/short-order.h"
#include "kernels/random/source.h"
#include "kernels/random/weights.h"

namespace kaldi::internal::op {

struct StepFirstState {
  TauswortheTable table;
  CUMATRIX_HOST_DEVICE void operator()(Position /*only*/) const { table.StepFirst(); }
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

/// Integers between two plain numbers. An attempt almost never fails, so Sample's queue would only
/// cost. Position (r, s) fills strip s of row r, and the strips interleave.
template <class T>
struct FillIntegers {
  static constexpr bool kHasLongLoop = true;
  static constexpr int kStrip = 8;
  RandomSource source;
  IntegerSampler sampler;
  Out<T> output;
  int64 length, strips;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const uint64 key = source.KeyOfStreams(), first = source.first_element + p.row * length;
    // With no branch between them, the first attempts share Philox's round keys.
    RandStream::Block blocks[kStrip];
    CUMATRIX_UNROLL
    for (int i = 0; i < kStrip; ++i)
      blocks[i] = RandStream::WithKey(key, first + p.col + i * strips).NextBlock();
    T* row = output.Address({p.row, 0});
    CUMATRIX_UNROLL
    for (int i = 0; i < kStrip; ++i) {
      const int64 col = p.col + i * strips;
      const Trial<int64> trial = sampler.TryWithoutDividing(blocks[i].at);
      if (col < length)
        row[col] =
            static_cast<T>(trial.accepted ? trial.value : DrawInFull(sampler, key, first + col));
    }
  }

  CUMATRIX_SELDOM_CALLED static int64 DrawInFull(IntegerSampler sampler, uint64 key,
                                                 uint64 element) {
    RandStream stream = RandStream::WithKey(key, element);
    return DrawFrom(sampler, &stream);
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

/// Position (0, r) fills row r, with the first `length` places of an order of `items`.
template <class T>
struct PermuteShortRow {
  static constexpr bool kHasLongLoop = true;
  RandomSource source;
  Out<T> output;
  int32 length, items;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    RandStream stream = source.StreamOf(p.col * length);
    const ShortOrder order(NextLongWord(&stream), items);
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
  int32 length, items;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    RandStream stream = source.StreamOf(p.row * length);
    const int64 first = p.col * kPiece;
    T values[kPiece] = {};
    RandOrder(NextLongWord(&stream), items).Find<kPiece>(static_cast<uint32>(first), values);
    CUMATRIX_UNROLL
    for (int i = 0; i < kPiece; ++i) {
      if (first + i < length) output.At(p.row, first + i) = values[i];
    }
  }
};

}  // namespace kaldi::internal::op
