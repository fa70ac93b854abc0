#include "cudamatrix/assignment/primal.h"

#include <algorithm>
#include <numeric>

#include "cudamatrix/assignment/ops/point-terms.h"
#include "cudamatrix/assignment/runner.h"
#include "cudamatrix/assignment/steps.h"

namespace kaldi {
namespace internal::assign {
namespace {

template <class Real>
PricedTracks Priced(const CostSource<Real>& costs, std::vector<int32> points) {
  const ProblemSize& size = costs.size;
  OwnedStack<int32> placed(*size.device, size.frames, 1, size.points);
  const OwnedStack<double> terms(*size.device, size.NumLinks(), 1, size.points);
  placed.Upload(points);
  costs.Price(placed, terms);
  PricedTracks tracks{std::move(points), terms.Download(), {}};
  for (const double term : tracks.terms) {
    if (term == kInfinity<double>) {
      ++tracks.price.forbidden;
    } else {
      tracks.price.finite += term;
    }
  }
  return tracks;
}

/// Finds the best move at each of the frames, and makes them all.
template <class Real>
void MakeMoves(const CostSource<Real>& costs, const Moves& moves, std::vector<int32>* points) {
  const Device& device = *costs.size.device;
  const int32 side = costs.size.points, count = moves.frames.count;
  OwnedStack<int32> placed(device, costs.size.frames, 1, side);
  const OwnedStack<Real> prices(device, count, side, side);
  const OwnedMatchings found(device, count, side, side);
  placed.Upload(*points);
  costs.Price(placed, moves, prices);
  Match<Real>(device, count, {prices, side, side, false, found.View()});
  const std::vector<int32> givers = found.columns.Download();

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
  std::vector<int32> successors(static_cast<size_t>(size.NumLinks()) * size.points);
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
  const int32 side = costs.size.points, links = costs.size.NumLinks();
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
  return Follow(SourceOf(costs), successors).price.Total();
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
