#include "cudamatrix/swarm/cpu-steps.h"

#include <array>
#include <utility>

#include "matrix/cpu/engines.h"
#include "matrix/cpu/tasks.h"

namespace kaldi::internal::swarm {
namespace {

constexpr int64 kTileElements = 512;  // So that their words stay in the first cache.

/// The draws of a tile of elements, which count along rows padded to whole quads.
template <class Real>
class TileDraws {
 public:
  void Draw(const Move<Real>& move, Purpose purpose, int64 begin, int64 end) {
    const int64 blocks = RoundUp((end - begin) / kQuad * kWords, cpu::kCountersAtOnce);
    cpu::DrawPhiloxWords(move.seed, SubsequenceOf(purpose, move.iteration),
                         DrawPair<Real>::FirstBlock(move.first_quad + begin / kQuad), blocks,
                         words_.data());
  }
  DrawPair<Real> operator[](int64 offset) const {
    return DrawPair<Real>::From(words_.data() + offset * kWords);
  }

 private:
  static constexpr int kWords = DrawPair<Real>::kWords;
  std::array<uint32, kTileElements * kWords> words_;
};

/// Part of one row.
template <class Real>
struct Stretch {
  Stretch(const Move<Real>& move, Position start, int64 length, int64 in_tile)
      : leader(move.LeaderOf(start.row)),
        count(std::min(length, move.positions.cols - start.col)),
        offset(in_tile),
        x(move.positions.Row(start.row) + start.col),
        v(move.velocities.Row(start.row) + start.col),
        lower(move.lower + start.col),
        upper(move.upper + start.col) {}

  Motion<Real> At(int64 i) const { return {x[i], v[i]}; }
  Range<Real> RangeAt(int64 i) const { return {lower[i], upper[i]}; }
  void Set(int64 i, Motion<Real> motion) const {
    x[i] = motion.position;
    v[i] = motion.velocity;
  }

  int32 leader;
  int64 count, offset;
  Real *x, *v;
  const Real *lower, *upper;
};

template <class Real>
void MoveTile(const Move<Real>& move, int64 begin, int64 end) {
  const Dynamics<Real> dynamics = move.dynamics;
  const Extent padded{move.positions.rows, int64{kQuad} * move.QuadsPerRow()};
  TileDraws<Real> pulls, restarts;
  bool has_restarts = false;
  if (move.leaders != nullptr) pulls.Draw(move, Purpose::kMove, begin, end);
  cpu::ForEachRun(padded, begin, end, [&](Position start, int64 length) {
    const Stretch<Real> part(move, start, length, start.row * padded.cols + start.col - begin);
    const bool is_lost = part.leader == kNoLeader;
    const auto fly = [&](const auto& then) {
      const Real* own = move.bests.Row(start.row) + start.col;
      const Real* led = move.bests.Row(part.leader) + start.col;
      CUMATRIX_INDEPENDENT_ITERATIONS
      for (int64 i = 0; i < part.count; ++i) {
        const Range<Real> range = part.RangeAt(i);
        part.Set(i, then(dynamics.Flown(part.At(i), own[i], led[i], range, pulls[part.offset + i]),
                         range));
      }
    };
    if (!dynamics.MayRestart(is_lost))
      return fly(
          [&](Motion<Real> flown, Range<Real> range) { return dynamics.Bounced(flown, range); });

    if (!is_lost) fly([](Motion<Real> flown, Range<Real> /*range*/) { return flown; });
    for (int64 i = 0; i < part.count; ++i) {
      if (!is_lost && !dynamics.Restarts(part.x[i], part.RangeAt(i), false)) continue;
      if (!std::exchange(has_restarts, true)) restarts.Draw(move, Purpose::kScatter, begin, end);
      part.Set(i, Scattered(part.RangeAt(i), restarts[part.offset + i]));
    }
  });
}

template <class Real>
[[gnu::noinline]] void MoveRows(const Move<Real>& move, int64 first_row, int64 end_row) {
  const int64 width = int64{kQuad} * move.QuadsPerRow(), end = end_row * width;
  cpu::RunSerially([&] {
    for (int64 begin = first_row * width; begin < end; begin += kTileElements)
      MoveTile(move, begin, std::min(end, begin + kTileElements));
  });
}

}  // namespace

template <class Real>
void CpuSteps<Real>::MoveAll(const Move<Real>& move) {
  cpu::ForEachChunk(
      move.positions.rows, [&](int64 begin, int64 end) { MoveRows(move, begin, end); },
      move.positions.cols);
}

template <class Real>
void CpuSteps<Real>::FindLeaders(const FindLeader<Real>& find, int32 rows) {
  cpu::ForEachChunk(rows, [&](int64 begin, int64 end) {
    for (int64 row = begin; row < end; ++row) find(row);
  });
}

template <class Real>
void CpuSteps<Real>::FindChampions(const FindLeader<Real>& find, int32 swarms) {
  const int32 particles = find.neighbourhoods.NumParticles();
  for (int32 first = 0; first < swarms * particles; first += particles) {
    auto champion = find.At(first);
    for (int32 row = first + 1; row < first + particles; ++row) champion.Consider(find.At(row));
    std::fill_n(find.leaders + first, particles, champion.RowIfFound());
  }
}

template <class Real>
void CpuSteps<Real>::UpdateBests(const Span<Real>& positions, const Real* values,
                                 const Bests<Real>& bests) {
  const auto update = [&](int64 begin, int64 end) {
    for (int64 row = begin; row < end; ++row) {
      const Real value = Ranked(values[row]);
      if (!Replaces(value, bests.values[row])) continue;
      bests.values[row] = value;
      std::copy_n(positions.Row(row), positions.cols, bests.positions.Row(row));
    }
  };
  cpu::ForEachChunk(positions.rows, update, positions.cols);
}

template <class Real>
void CpuSteps<Real>::Evaluate(const RowEvaluator<Real>& evaluator, const Span<Real>& points,
                              Real* values) {
  cpu::ForEachChunk(
      points.rows, [&](int64 begin, int64 end) { evaluator.evaluate(points, begin, end, values); },
      evaluator.weight(points.cols));
}

template <class Real>
void CpuSteps<Real>::MoveAndEvaluate(const Move<Real>& move, const RowEvaluator<Real>& evaluator,
                                     Real* values) {
  const auto work = [&](int64 begin, int64 end) {
    MoveRows(move, begin, end);
    evaluator.evaluate(move.positions, begin, end, values);
  };
  cpu::ForEachChunk(move.positions.rows, work, evaluator.weight(move.positions.cols));
}

template struct CpuSteps<float>;
template struct CpuSteps<double>;

}  // namespace kaldi::internal::swarm
