// The maths that reads triplet costs from any source. `Triplets` has a member At<T>(p, i, j, k)
// that gives y_p[i, j, k] as a T.
#pragma once

#include "cudamatrix/assignment/ops/loops.h"
#include "cudamatrix/assignment/ops/minima.h"

namespace kaldi::internal::assign {

template <class Real>
struct StoredTriplets {
  Cubes<Real> cubes;

  template <class T>
  CUMATRIX_HOST_DEVICE T At(int32 p, int32 i, int32 j, int32 k) const {
    return cubes.Row(p, i, j)[k];
  }
};

/// Forward, results(j, k) reduces y[i, j, k] + addend(i, j) over i. Backward, results(i, j) reduces
/// y[i, j, k] + addend(j, k) over k.
template <class Triplets, class TheReducer, bool kForward>
struct ReduceComputed {
  using Reducer = TheReducer;
  using Value = typename Reducer::Value;
  static constexpr bool kAlong = false;
  static constexpr int kWidth = 16 / sizeof(Value);

  Reducer reducer;
  Triplets triplets;
  Selection slices;
  Stack<Value> addend, results;

  CUMATRIX_HOST_DEVICE Reducer ReducerOf(int32 /*slice*/) const { return reducer; }
  CUMATRIX_HOST_DEVICE Value Term(Line line, int32 along) const {
    const int32 i = kForward ? along : line.across, k = kForward ? line.across : along;
    return triplets.template At<Value>(slices[line.slice], i, line.fixed, k) +
           (kForward ? addend(line.slice, i, line.fixed) : addend(line.slice, line.fixed, k));
  }
  CUMATRIX_HOST_DEVICE void Store(Line line, Value result) const {
    (kForward ? results(line.slice, line.fixed, line.across)
              : results(line.slice, line.across, line.fixed)) = result;
  }
};

/// Its rows run over i and j.
template <class Real, class Triplets>
struct WriteTriplets {
  Triplets triplets;
  int32 side;
  Stack<Real> tensor;

  CUMATRIX_HOST_DEVICE void operator()(int32 p, int32 row, int32 k) const {
    tensor(p, row, k) = triplets.template At<Real>(p, row / side, row % side, k);
  }
};

/// A solution: points(t, 0, n) is the point of track n in frame t.
template <class Real>
struct Tracks {
  int32 links, slices;
  Stack<int32> points;
  Stack<Real> pairs;
};

/// The cost of each track's pair and triplet that start in a frame.
template <class Real, class Triplets>
struct PriceTracks {
  Triplets triplets;
  Tracks<Real> tracks;
  Stack<double> prices;

  CUMATRIX_HOST_DEVICE void operator()(int32 p, int32 /*row*/, int32 n) const {
    const int32 i = tracks.points(p, 0, n), j = tracks.points(p + 1, 0, n);
    double price = tracks.pairs.OrZero(p, i, j);
    if (p < tracks.slices)
      price += triplets.template At<double>(p, i, j, tracks.points(p + 2, 0, n));
    prices(p, 0, n) = price;
  }
};

/// Moves at the chosen frames, in which a track takes another's point. In a cut it also takes all
/// the points after that. A move changes the triplets that start from two frames before its own up
/// to the next move's, so each has `frames.every` terms.
struct Moves {
  Selection frames;
  bool are_cuts;
  double penalty;  ///< The cost of a forbidden term, so that a move can mend some of several.

  /// Whose point the taker has in frame t, after the move at `frame`.
  CUMATRIX_HOST_DEVICE int32 TrackAt(int32 t, int32 frame, int32 taker, int32 giver) const {
    return t == frame || (t > frame && are_cuts) ? giver : taker;
  }
  template <class Real>
  CUMATRIX_HOST_DEVICE Real Finite(Real cost) const {
    return cost < kInfinity<Real> ? cost : static_cast<Real>(penalty);
  }
};

/// terms(taker, giver) is the triplet's cost after the move, for each term of each move in turn.
template <class Real, class Triplets>
struct PriceMoves {
  Triplets triplets;
  Tracks<Real> tracks;
  Moves moves;
  Stack<Real> terms;

  CUMATRIX_HOST_DEVICE void operator()(int32 term, int32 taker, int32 giver) const {
    const int32 frame = moves.frames[moves.are_cuts ? term / 2 : term / 3];
    const int32 p = moves.frames.first - 2 + term;
    if (p < 0 || p >= tracks.slices) return;
    const auto point = [&](int32 t) {
      return tracks.points(t, 0, moves.TrackAt(t, frame, taker, giver));
    };
    terms(term, taker, giver) =
        moves.Finite(triplets.template At<Real>(p, point(p), point(p + 1), point(p + 2)));
  }
};

/// Adds up each move's terms and pairs, into the place of its first term.
template <class Real>
struct AddUpMoves {
  Tracks<Real> tracks;
  Moves moves;
  bool have_begun;  ///< Whether that place has the sum of what comes before the first frame.
  Stack<Real> terms;

  CUMATRIX_HOST_DEVICE void operator()(int32 move, int32 taker, int32 giver) const {
    const int32 frame = moves.frames[move], first = move * moves.frames.every;
    const auto point = [&](int32 t) {
      return tracks.points(t, 0, moves.TrackAt(t, frame, taker, giver));
    };
    Real cost = have_begun ? terms(first, taker, giver) : 0;
    for (int32 term = 0, p = frame - 2; term < moves.frames.every; ++term, ++p) {
      if (p < 0 || p >= tracks.links) continue;
      if (term > 0) cost += moves.Finite(tracks.pairs.OrZero(p, point(p), point(p + 1)));
      if (p < tracks.slices) cost += terms(first + term, taker, giver);
    }
    terms(first, taker, giver) = cost;
  }
};

/// Sums of larger costs could overflow.
template <class Real>
constexpr double kLargestCost = portable::kIsFloat<Real> ? 1e32 : 1e303;

enum Fault { kNotANumber, kMinusInfinity, kTooLarge, kFaults };

/// Lowers `*first` to kFaults times the flat index of a cost that cannot be used, plus its Fault.
template <class Real, class Triplets>
struct FindFault {
  using Reducer = Minimum<int32>;
  static constexpr bool kAlong = false;
  static constexpr int kWidth = 1;

  Triplets triplets;
  LineShape shape;
  uint64* first;

  CUMATRIX_HOST_DEVICE static Reducer ReducerOf(int32 /*slice*/) { return {}; }
  CUMATRIX_HOST_DEVICE int32 Term(Line line, int32 i) const {
    const auto y = triplets.template At<double>(line.slice, i, line.fixed, line.across);
    const int32 fault = y != y ? kNotANumber : y == -kInfinity<double> ? kMinusInfinity : kTooLarge;
    const bool is_usable = y == kInfinity<double> || std::abs(y) <= kLargestCost<Real>;
    return is_usable ? INT32_MAX : i * kFaults + fault;
  }
  CUMATRIX_HOST_DEVICE void Store(Line line, int32 found) const {
    if (found == INT32_MAX) return;
    const int64 plane = int64{line.slice} * shape.along + found / kFaults;
    const uint64 code =
        ((plane * shape.fixed + line.fixed) * shape.across + line.across) * kFaults +
        found % kFaults;
#ifdef __CUDA_ARCH__
    atomicMin(reinterpret_cast<unsigned long long*>(first), code);
#else
    uint64 seen = ~uint64{0};
    while (code < seen && !__atomic_compare_exchange_n(first, &seen, code, false, __ATOMIC_RELAXED,
                                                       __ATOMIC_RELAXED)) {
    }
#endif
  }
};

}  // namespace kaldi::internal::assign
