#include "cudamatrix/assignment/primal.h"

#include <algorithm>
#include <numeric>

#include "cudamatrix/assignment/boundaries.h"
#include "cudamatrix/assignment/ops/point-terms.h"
#include "cudamatrix/assignment/runner.h"
#include "cudamatrix/assignment/steps.h"
#include "cudamatrix/comm/collectives.h"

namespace kaldi {
namespace internal::assign {
namespace {

/// The frames that this rank's links reach.
OwnedStack<int32> OwnFrames(const ProblemSize& size, const std::vector<int32>& points) {
  const int32 count = std::min(size.OwnSlices() + 2, size.frames);
  OwnedStack<int32> placed(*size.device, count, 1, size.points);
  const auto first = points.begin() + int64{size.FirstOwn()} * size.points;
  placed.Upload({first, first + int64{count} * size.points});
  return placed;
}

template <class Real>
PricedTracks Priced(const CostSource<Real>& costs, std::vector<int32> points) {
  const ProblemSize& size = costs.size;
  const OwnedStack<int32> placed = OwnFrames(size, points);
  const OwnedStack<double> terms(*size.device, size.OwnLinks(), 1, size.points);
  costs.Price(placed, terms);
  PricedTracks tracks{std::move(points), comm::Joined(size.ranks, terms.Download()), {}};
  for (const double term : tracks.terms) {
    if (term == kInfinity<double>) {
      ++tracks.price.forbidden;
    } else {
      tracks.price.finite += term;
    }
  }
  return tracks;
}

/// The moves that have a term on this rank. A move's terms are added in order, so its sums may come
/// from the rank before, and go on to the one after.
struct OwnMoves {
  OwnMoves(const ProblemSize& size, const Moves& all) : moves(all) {
    const int32 rank = size.ranks.Rank();
    moves.frames.count = 0;
    for (int32 n = 0; n < all.frames.count; ++n) {
      const int32 frame = all.frames[n];
      const int32 begins = size.OwnerOfLink(std::max(frame - 2, 0));
      const int32 ends = size.OwnerOfLink(all.are_cuts ? frame - 1 : frame);
      if (rank < begins || rank > ends) continue;
      if (moves.frames.count++ == 0) moves.frames.first = frame - size.FirstOwn();
      if (rank > begins) arrives_at_step = rank - begins;
      if (rank < ends) leaves_at_step = rank - begins + 1;
    }
  }

  Moves moves;
  /// Of the first and of the last, where a step is from one rank to the next. 0 is never.
  int32 arrives_at_step = 0, leaves_at_step = 0;
};

/// For each move in turn, the track that each track takes from.
template <class Real>
std::vector<int32> BestMoves(const CostSource<Real>& costs, const Moves& all,
                             const std::vector<int32>& points) {
  const ProblemSize& size = costs.size;
  const OwnMoves own(size, all);
  const int32 side = size.points, count = own.moves.frames.count;
  const OwnedStack<int32> placed = OwnFrames(size, points);
  const int32 every = all.frames.every;
  const OwnedStack<Real> terms(*size.device, count * every, side, side);
  const Stack<Real> prices = terms.From(0, every);
  const auto add_up = [&](int32 first, int32 end, bool have_begun) {
    Moves some = own.moves;
    some.frames = {own.moves.frames[first], every, end - first};
    Runner{size.device}.Cells(
        end - first, side, side,
        AddUpMoves<Real>{costs.TracksOf(placed), some, have_begun, terms.From(first * every)});
  };
  costs.Price(placed, own.moves, terms);
  add_up(own.arrives_at_step > 0 ? 1 : 0, count, false);
  for (const int32 step : {1, 2}) {
    Cross<Real>(size, {.to_after = MatrixIf<Real>(step == own.leaves_at_step, prices, count - 1),
                       .from_before = MatrixIf<Real>(step == own.arrives_at_step, prices)});
    if (step == own.arrives_at_step) add_up(0, 1, true);
  }
  const int32 whole = count - (own.leaves_at_step > 0 ? 1 : 0);
  const OwnedMatchings found(*size.device, whole, side, side);
  Match<Real>(*size.device, whole, {prices, side, side, false, found.View()});
  return comm::Joined(size.ranks, found.columns.Download());
}

/// Finds the best move at each of the frames, and makes them all.
template <class Real>
void MakeMoves(const CostSource<Real>& costs, const Moves& moves, std::vector<int32>* points) {
  const int32 side = costs.size.points, count = moves.frames.count;
  const std::vector<int32> givers = BestMoves(costs, moves, *points);

  // After cuts, a track goes on as the old track `source`.
  std::vector<int32> source(side), old(side);
  std::iota(source.begin(), source.end(), 0);
  for (int32 frame = 0, next = 0; frame < costs.size.frames; ++frame) {
    if (!moves.are_cuts) std::iota(source.begin(), source.end(), 0);
    if (next < count && moves.frames[next] == frame) {
      const int32* const giver = &givers[static_cast<size_t>(next++) * side];
      if (giver[0] >= 0) {
        for (int32& track : source) track = giver[track];
      }
    }
    int32* const row = points->data() + int64{frame} * side;
    std::copy_n(row, side, old.begin());
    for (int32 track = 0; track < side; ++track) row[track] = old[source[track]];
  }
}

/// More than mending one forbidden term is likely to cost.
double PenaltyFor(const PricedTracks& tracks) {
  double largest = 0;
  for (const double term : tracks.terms) {
    if (term < kInfinity<double>) largest = std::max(largest, std::abs(term));
  }
  return 1024 * (largest > 0 ? largest : 1);
}

}  // namespace

Permutations PricedTracks::AsPermutations(int32 side) const {
  Permutations permutations(points.size() / side - 1, std::vector<int32>(side));
  for (size_t n = 0; n + side < points.size(); ++n)
    permutations[n / side][points[n]] = points[n + side];
  return permutations;
}

template <class Real>
PricedTracks Follow(const CostSource<Real>& costs, const std::vector<int32>& successors) {
  const size_t side = costs.size.points;
  std::vector<int32> points(successors.size() + side);
  std::iota(points.data(), points.data() + side, 0);
  for (size_t n = 0; n < successors.size(); ++n)
    points[n + side] = successors[n - n % side + points[n]];
  return Priced(costs, std::move(points));
}

std::vector<int32> StraightLinks(const ProblemSize& size) {
  std::vector<int32> successors(static_cast<size_t>(size.OwnLinks()) * size.points);
  for (auto link = successors.begin(); link != successors.end(); link += size.points)
    std::iota(link, link + size.points, 0);
  return successors;
}

template <class Real>
void GuessLinks(const CostSource<Real>& costs, std::vector<int32>* successors) {
  const Stack<double> positions = costs.Positions();
  const bool has_points = positions.data != nullptr;
  if (!has_points && costs.pairs.data == nullptr) return;
  const Device& device = *costs.size.device;
  const int32 side = costs.size.points, links = costs.size.OwnLinks();
  constexpr int32 kPairsAtOnce = 1 << 24;
  for (int32 first = 0, count = 0; first < links; first += count) {
    count = std::clamp(kPairsAtOnce / side / side, 1, links - first);
    const OwnedStack<Real> lengths(device, has_points ? count : 0, side, side);
    if (has_points)
      Runner{&device}.Cells(count, side, side,
                            WritePointPairs<Real>{positions.From(first), 1, lengths});
    const Stack<Real> pairs = has_points ? Stack<Real>(lengths) : costs.pairs.From(first);
    const OwnedMatchings found(device, count, side, side);
    Match<Real>(device, count, {pairs, side, side, false, found.View()});
    const std::vector<int32> columns = found.columns.Download();
    for (size_t n = 0; n < columns.size(); ++n) {
      if (columns[n] >= 0) (*successors)[static_cast<size_t>(first) * side + n] = columns[n];
    }
  }
}

// A cut changes one link, and a frame move two. Moves that leave a link between them share no
// triplet, so they can be made at once.
template <class Real>
void Improve(const CostSource<Real>& costs, const std::function<bool()>& is_late,
             PricedTracks* tracks) {
  const int32 frames = costs.size.frames;
  while (frames > 2 && !is_late()) {
    const double penalty = PenaltyFor(*tracks);
    std::vector<int32> points = tracks->points;
    for (const int32 first : {1, 2})
      MakeMoves(costs, {Selection::Below(frames, first, 2), true, penalty}, &points);
    for (const int32 first : {1, 2, 3})  // At either end, a frame move is a cut.
      MakeMoves(costs, {Selection::Below(frames - 1, first, 3), false, penalty}, &points);
    PricedTracks moved = Priced(costs, std::move(points));
    if (!(moved.price < tracks->price)) break;
    *tracks = std::move(moved);
  }
}

}  // namespace internal::assign

template <class Real>
double PriceSolution(const MultiframeCosts<Real>& costs, const Permutations& permutations) {
  const internal::assign::ProblemSize& size = SourceOf(costs).size;
  if (std::ssize(permutations) != size.NumLinks()) {
    CUMATRIX_THROW << "PriceSolution: " << size.Text() << " needs " << size.NumLinks()
                   << " permutations, not " << permutations.size();
  }
  std::vector<int32> successors, identity(size.points);
  std::iota(identity.begin(), identity.end(), 0);
  for (int32 link = 0; link < size.NumLinks(); ++link) {
    std::vector<int32> sorted = permutations[link];
    successors.insert(successors.end(), sorted.begin(), sorted.end());
    std::sort(sorted.begin(), sorted.end());
    if (sorted != identity) {
      CUMATRIX_THROW << "PriceSolution: permutations[" << link
                     << "] does not hold each number from 0 to " << size.points - 1 << " once";
    }
  }
  return internal::comm::Together(
      size.ranks, [&] { return Follow(SourceOf(costs), successors).price.Total(); });
}

#define CUMATRIX_COMPILE_PRIMAL(Real)                                                          \
  template double PriceSolution(const MultiframeCosts<Real>&, const Permutations&);            \
  namespace internal::assign {                                                                 \
  template PricedTracks Follow(const CostSource<Real>&, const std::vector<int32>&);            \
  template void GuessLinks(const CostSource<Real>&, std::vector<int32>*);                      \
  template void Improve(const CostSource<Real>&, const std::function<bool()>&, PricedTracks*); \
  }
CUMATRIX_COMPILE_PRIMAL(float)
CUMATRIX_COMPILE_PRIMAL(double)

}  // namespace kaldi
