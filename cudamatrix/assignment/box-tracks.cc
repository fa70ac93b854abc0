#include "cudamatrix/assignment/box-tracks.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "cudamatrix/assignment/box-pieces.h"
#include "cudamatrix/assignment/linear-assignment.h"
#include "cudamatrix/assignment/links/scene.h"

namespace kaldi {
namespace internal::boxes {
namespace {

constexpr double kLeastOverlap = 0.4;
constexpr size_t kFittedBoxes = 15;
// A join's errors are in heights of its boxes, so that near and far targets are treated alike.
constexpr double kPlaceError = 0.085, kErrorPerFrame = 0.01, kHeightError = 0.15;
constexpr double kCostPerFrame = 0.05, kMostJoinCost = 9;
// In boxes of the median confidence.
constexpr double kEvidenceToBridge = 1.5, kEvidenceToKeep = 8, kLeastMeanEvidence = 0.4;
constexpr int32 kBriefGap = 2, kShortGap = 9;

using Pair = std::array<double, 2>;

double Centre(const ScoredBox& box, size_t axis) { return box[axis] + box[axis + 2] / 2; }

/// From 0 to 1. It is small only where a confidence is both among the lowest and far under the
/// median.
std::vector<double> EvidenceOfEach(const std::vector<ScoredBox>& boxes) {
  std::vector<double> sorted(boxes.size()), evidence(boxes.size());
  std::ranges::transform(boxes, sorted.begin(), [](const ScoredBox& box) { return box[4]; });
  std::ranges::sort(sorted);
  std::ranges::transform(boxes, evidence.begin(), [&](const ScoredBox& box) {
    // Clang 14, which builds the fuzzer, cannot compile the result of ranges::equal_range.
    const auto twice_rank = (std::ranges::lower_bound(sorted, box[4]) - sorted.begin()) +
                            (std::ranges::upper_bound(sorted, box[4]) - sorted.begin());
    const double median = sorted[sorted.size() / 2];
    double nearness = box[4] > 0 && median > 0 ? box[4] / median : 0;
    for (int squaring = 0; squaring < 4; ++squaring) nearness *= nearness;
    return std::min(1.0, std::max(nearness, static_cast<double>(twice_rank) /
                                                static_cast<double>(boxes.size())));
  });
  return evidence;
}

/// A straight line through one end of a piece.
struct PieceEnd {
  int64 time;
  Pair place, velocity;
  double height, weight;
};

class BoxLinker {
 public:
  BoxLinker(const std::vector<int64>& frames, const std::vector<ScoredBox>& boxes,
            const BoxTrackingOptions& options)
      : boxes_(boxes), options_(options), evidence_(EvidenceOfEach(boxes)), times_(frames) {
    const int64 step = assign::StepOfFrames(frames);
    for (int64& time : times_) time = (time - frames[0]) / step;
  }

  void CutJumps(const std::vector<int32>& tracks) {
    for (const Piece& track : PiecesOf(times_, tracks)) {
      for (size_t n = 0; n < track.size(); ++n) {
        if (n == 0 || !Follows(track, n)) pieces_.emplace_back();
        pieces_.back().push_back(track[n]);
      }
    }
  }

  void Join(int32 most_missed, double least_evidence) {
    SortPieces();
    const auto count = static_cast<int32>(pieces_.size());
    std::vector<int32> next =
        SolveAssignment(JoinCosts(most_missed, least_evidence), {.cost_limit = kMostJoinCost})
            .columns;
    for (int32 first = 0; first < count; ++first) {
      for (int32 n = std::exchange(next[first], -1); n >= 0; n = std::exchange(next[n], -1)) {
        pieces_[first].insert(pieces_[first].end(), pieces_[n].begin(), pieces_[n].end());
        pieces_[n].clear();
      }
    }
    std::erase(pieces_, Piece());
  }

  void Number(Tracking* tracking) {
    const auto [first, last] = std::ranges::minmax(times_);
    const double enough = std::min(kEvidenceToKeep, static_cast<double>(last - first + 1) / 4);
    std::ranges::fill(tracking->tracks, -1);
    tracking->num_tracks = 0;
    for (const Piece& piece : pieces_) {
      const double least = std::max(enough, kLeastMeanEvidence * static_cast<double>(piece.size()));
      if (options_.drops_doubtful && Evidence(piece) < least) continue;
      for (const int32 n : piece) tracking->tracks[n] = tracking->num_tracks;
      ++tracking->num_tracks;
    }
  }

 private:
  void SortPieces() {
    std::ranges::stable_sort(pieces_, {}, [&](const Piece& piece) {
      const ScoredBox& box = boxes_[piece[0]];
      return std::tuple(times_[piece[0]], Centre(box, 0), Centre(box, 1));
    });
  }

  double Evidence(const Piece& piece) const {
    double sum = 0;
    for (const int32 n : piece) sum += evidence_[n];
    return sum;
  }

  Pair Velocity(int32 from, int32 to) const {
    const auto along = [&](size_t axis) {
      return (Centre(boxes_[to], axis) - Centre(boxes_[from], axis)) /
             static_cast<double>(times_[to] - times_[from]);
    };
    return {along(0), along(1)};
  }

  bool Overlaps(int32 from, int32 to, const Pair& velocity) const {
    const ScoredBox &a = boxes_[from], &b = boxes_[to];
    double shared = 1;
    for (size_t axis = 0; axis < 2; ++axis) {
      const double edge = a[axis] + velocity[axis] * static_cast<double>(times_[to] - times_[from]);
      shared *= std::max(
          0.0, std::min(edge + a[axis + 2], b[axis] + b[axis + 2]) - std::max(edge, b[axis]));
    }
    return shared >= kLeastOverlap * (a[2] * a[3] + b[2] * b[3] - shared);
  }

  /// A fast target's boxes overlap only when one is moved as in the link before or after.
  bool Follows(const Piece& track, size_t n) const {
    const int32 from = track[n - 1], to = track[n];
    const auto keeps_pace_with = [&](int32 a, int32 b) {
      return !Overlaps(a, b, {0, 0}) && Overlaps(from, to, Velocity(a, b));
    };
    return Overlaps(from, to, {0, 0}) || (n > 1 && keeps_pace_with(track[n - 2], from)) ||
           (n + 1 < track.size() && keeps_pace_with(to, track[n + 1]));
  }

  PieceEnd EndOf(const Piece& piece, bool is_last) const {
    const size_t count = std::min(piece.size(), kFittedBoxes);
    const auto fitted = std::span(piece).subspan(is_last ? piece.size() - count : 0, count);
    const auto size = static_cast<double>(count);
    PieceEnd end{times_[is_last ? piece.back() : piece.front()], {}, {}, 0, size * size};
    double mean_time = 0, spread = 2;  // The 2 slows a piece that is too short to show its speed.
    for (const int32 n : fitted) mean_time += static_cast<double>(times_[n] - end.time) / size;
    for (const int32 n : fitted) {
      const double time = static_cast<double>(times_[n] - end.time) - mean_time;
      spread += time * time;
      end.height += boxes_[n][3] / size;
      for (size_t axis = 0; axis < 2; ++axis) {
        end.place[axis] += Centre(boxes_[n], axis) / size;
        end.velocity[axis] += Centre(boxes_[n], axis) * time;
      }
    }
    for (size_t axis = 0; axis < 2; ++axis) {
      end.velocity[axis] /= spread;
      end.place[axis] -= end.velocity[axis] * mean_time;
    }
    return end;
  }

  static double CostOfJoin(const PieceEnd& a, const PieceEnd& b) {
    const auto square = [](double x) { return x * x; };
    const auto frames = static_cast<double>(b.time - a.time);
    const double height = (a.height + b.height) / 2;
    double miss = 0;
    for (size_t axis = 0; axis < 2; ++axis) {
      const double velocity =
          (a.weight * a.velocity[axis] + b.weight * b.velocity[axis]) / (a.weight + b.weight);
      miss += square((b.place[axis] - a.place[axis] - velocity * frames) / height);
    }
    return miss / (square(kPlaceError) + square(kErrorPerFrame * frames)) +
           square((b.height - a.height) / height / kHeightError) + kCostPerFrame * frames;
  }

  bool IsNear(const ScoredBox& a, const ScoredBox& b) const {
    const double x = Centre(a, 0) - Centre(b, 0), y = Centre(a, 1) - Centre(b, 1);
    const double reach = options_.max_distance.value_or(HUGE_VAL);
    return x * x + y * y <= reach * reach;
  }

  /// From each piece's end to the others' starts.
  SparseEntries JoinCosts(int32 most_missed, double least_evidence) const {
    const auto count = static_cast<int32>(pieces_.size());
    std::vector<int32> eligible;
    std::vector<PieceEnd> starts;
    for (int32 n = 0; n < count; ++n) {
      if (Evidence(pieces_[n]) < least_evidence) continue;
      eligible.push_back(n);
      starts.push_back(EndOf(pieces_[n], false));
    }
    SparseEntries costs{count, count, {}};
    for (const int32 earlier : eligible) {
      const PieceEnd end = EndOf(pieces_[earlier], true);
      for (auto start = std::ranges::upper_bound(starts, end.time, {}, &PieceEnd::time);
           start != starts.end() && start->time - end.time - 1 <= most_missed; ++start) {
        const int32 later = eligible[start - starts.begin()];
        const double cost = CostOfJoin(end, *start);
        if (cost < kMostJoinCost &&
            IsNear(boxes_[pieces_[earlier].back()], boxes_[pieces_[later].front()]))
          costs.entries.push_back({earlier, later, cost});
      }
    }
    return costs;
  }

  const std::vector<ScoredBox>& boxes_;
  const BoxTrackingOptions& options_;
  const std::vector<double> evidence_;
  std::vector<int64> times_;
  std::vector<Piece> pieces_;
};

}  // namespace
}  // namespace internal::boxes

Tracking TrackBoxes(const std::vector<int64>& frames, const std::vector<ScoredBox>& boxes,
                    const BoxTrackingOptions& options) {
  using namespace internal::boxes;
  CheckBoxes(frames, boxes);
  if (options.max_missed < 0 || options.max_missed > 1000000)
    CUMATRIX_THROW << "the most missed frames must be from 0 to 1e+06, not " << options.max_missed;
  Matrix<double> points(static_cast<int32>(boxes.size()), boxes.empty() ? 0 : 3);
  for (int32 n = 0; const ScoredBox& box : boxes)
    std::ranges::copy(std::array{Centre(box, 0), Centre(box, 1), box[3]}, points.RowData(n++));
  Tracking tracking = TrackPoints(frames, points,
                                  {.max_missed = std::min(options.max_missed, 1),
                                   .solver = options.solver,
                                   .max_distance = options.max_distance});
  if (frames.empty()) return tracking;
  BoxLinker linker(frames, boxes, options);
  linker.CutJumps(tracking.tracks);
  // Short gaps come first, so that longer pieces show their speed across the long ones.
  linker.Join(std::min(options.max_missed, kBriefGap), 0);
  linker.Join(std::min(options.max_missed, kShortGap), kEvidenceToBridge);
  linker.Join(options.max_missed, kEvidenceToBridge);
  linker.Number(&tracking);
  return tracking;
}

}  // namespace kaldi
