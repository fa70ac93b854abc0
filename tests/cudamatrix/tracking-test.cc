// Tracking of simulated targets, whose true links are known.
#include <map>
#include <random>
#include <set>

#include "cudamatrix/assignment/assignment-lib.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

using LinkSet = std::set<std::pair<size_t, size_t>>;

/// Rows are in the order of time. A false alarm's target is -1.
struct Film {
  void Add(int64 frame, double x, double y, int32 target) {
    frames.push_back(frame);
    coordinates.insert(coordinates.end(), {x, y});
    targets.push_back(target);
  }
  Tracking Track(const TrackingOptions& options = {}) const {
    return TrackPoints(frames, AsMatrix(coordinates, 2), options);
  }

  std::vector<int64> frames;
  std::vector<double> coordinates;
  std::vector<int32> targets;
};

LinkSet LinksOfTracks(const std::vector<int32>& tracks) {
  std::map<int32, size_t> last;
  LinkSet links;
  for (size_t n = 0; n < tracks.size(); ++n) {
    if (tracks[n] >= 0 && last.contains(tracks[n])) links.emplace(last[tracks[n]], n);
    last[tracks[n]] = n;
  }
  return links;
}

/// The lesser of recall and precision.
double ShareRight(const Film& film, const Tracking& tracking) {
  const LinkSet truth = LinksOfTracks(film.targets), found = LinksOfTracks(tracking.tracks);
  const auto right = std::ranges::count_if(found, [&](auto link) { return truth.contains(link); });
  return static_cast<double>(right) / static_cast<double>(std::max(truth.size(), found.size()));
}

struct Motion {
  double step = 0, speed = 0, drift = 0, stuck = 0;
};

/// One target to 100 square units, with 5% missed and 5% clutter.
Film Simulate(int32 targets, int32 frames, const Motion& motion) {
  std::mt19937 random(7);
  std::normal_distribution<double> normal;
  std::uniform_real_distribution<double> uniform;
  const double side = 10 * std::sqrt(targets);
  std::vector<std::array<double, 4>> states(targets);
  for (auto& state : states) {
    state = {side * uniform(random), side * uniform(random), motion.speed * normal(random),
             motion.speed * normal(random)};
  }
  Film film;
  for (int32 frame = 0; frame < frames; ++frame) {
    const auto see = [&](double x, double y, int32 target) {
      x += 0.1 * normal(random) + motion.drift * frame;
      film.Add(frame, x, y + 0.1 * normal(random), target);
    };
    for (int32 n = 0; auto& [x, y, along, across] : states) {
      if (uniform(random) > 0.05) see(x, y, n);
      if (const double u = uniform(random); u < 0.05)
        see(20 * u * side, side * uniform(random), -1);
      if (n++ < motion.stuck * targets) continue;
      x += along + motion.step * normal(random);
      y += across + motion.step * normal(random);
    }
  }
  return film;
}

CUMATRIX_DEVICE_SUITE(LearntTracking);

TEST_P(LearntTracking, LearnsBrownianMotionItsDriftAndItsRates) {
  const Film film = Simulate(200, 20, {.step = 1, .drift = 12});
  const Tracking found = film.Track();
  EXPECT_GT(ShareRight(film, found), 0.93);
  ASSERT_EQ(found.motion.populations.size(), 1);
  EXPECT_NEAR(found.motion.populations[0].step, 1, 0.1);
  EXPECT_NEAR(found.motion.populations[0].persistence, 0, 0.15);
  EXPECT_NEAR(found.motion.drift[0], 12, 0.1);
  EXPECT_NEAR(found.motion.miss_rate, 0.05, 0.025);
  EXPECT_NEAR(found.motion.clutter_rate, 0.05, 0.025);
  EXPECT_LE(found.bounds.lower_bound, found.bounds.upper_bound);
  EXPECT_LT(found.bounds.Gap(), 0.02);
}

TEST_P(LearntTracking, LearnsDirectedMotion) {
  const Film film = Simulate(200, 20, {.speed = 3});
  const Tracking found = film.Track();
  EXPECT_GT(ShareRight(film, found), 0.96);
  EXPECT_GT(found.motion.populations.at(0).persistence, 0.9);
}

TEST_P(LearntTracking, FollowsMoversAmongStuckPoints) {
  Film film = Simulate(200, 20, {.step = 1, .stuck = 0.9});
  Tracking found = film.Track();
  for (size_t n = 0; n < film.targets.size(); ++n) {
    if (film.targets[n] < 180) film.targets[n] = found.tracks[n] = -1;
  }
  EXPECT_GT(ShareRight(film, found), 0.88);
}

TEST_P(LearntTracking, NoLinkIsLongerThanTheLargestDistance) {
  const Film film = Simulate(100, 10, {.step = 1});
  const LinkSet links = LinksOfTracks(film.Track({.max_distance = 1.5}).tracks);
  EXPECT_GT(links.size(), 450);
  const std::vector<double>& at = film.coordinates;
  for (const auto& [a, b] : links)
    EXPECT_LE(std::hypot(at[2 * a] - at[2 * b], at[2 * a + 1] - at[2 * b + 1]), 1.5);
}

TEST_P(LearntTracking, ACrowdLeavesTheRestRight) {
  for (const double side : {0.0, 1.0, 15.0}) {
    for (const int32 frames : {1, 3, 10}) {
      Film film = Simulate(200, 10, {.step = 1});
      const size_t rows = film.targets.size();
      std::mt19937 random(1);
      std::uniform_real_distribution<double> uniform;
      for (int32 n = 0; n < 4000; ++n) {
        const double x = side * uniform(random) - 50;
        film.Add((4 + n % frames) % 10, x, side * uniform(random), -1);
      }
      Tracking found = film.Track();
      found.tracks.resize(rows);
      EXPECT_GT(ShareRight(film, found), 0.9) << side << " wide, in " << frames << " frames";
    }
  }
}

TEST_P(LearntTracking, WithNoTimeItStillGivesTracks) {
  const Film film = Simulate(200, 20, {.step = 1});
  const Tracking hurried = film.Track({.solver = {.time_limit = 0}});
  EXPECT_EQ(hurried.stopped_by, MultiframeStop::kTime);
  for (const auto& [a, b] : LinksOfTracks(hurried.tracks))
    EXPECT_LT(film.frames[a], film.frames[b]);
}

// With lengths as costs, every solution that any setting finds is one of the same problem.
TEST_P(LearntTracking, NoSolutionIsUnderAnyLowerBound) {
  const Film film = Simulate(60, 8, {.step = 3});
  double highest_lower = -HUGE_VAL, lowest_upper = HUGE_VAL;
  for (const int32 passes : {2, 6, 30, 100, 600}) {
    const MultiframeBounds bounds =
        film.Track({.scale = 3, .solver = {.gap = 0, .max_passes = passes}}).bounds;
    highest_lower = std::max(highest_lower, bounds.lower_bound);
    lowest_upper = std::min(lowest_upper, bounds.upper_bound);
  }
  EXPECT_LE(highest_lower, lowest_upper);
  EXPECT_LT(lowest_upper - highest_lower, 0.1 * std::abs(lowest_upper));
}

TEST_P(LearntTracking, DaughtersHaveTheirParent) {
  std::mt19937 random(3);
  std::normal_distribution<double> step(0, 0.5);
  std::vector<std::array<double, 2>> cells;
  std::vector<int32> alive, parents;
  for (int32 n = 0; n < 30; ++n) {
    cells.push_back({40.0 * (n % 6), 40.0 * (n - n % 6) / 6});
    alive.push_back(n);
    parents.push_back(-1);
  }
  Film film;
  for (int32 frame = 0; frame < 20; ++frame) {
    if (frame >= 4 && frame < 16) {
      for (const double side : {-2.0, 2.0}) {
        alive.push_back(static_cast<int32>(cells.size()));
        cells.push_back({cells[frame][0] + side, cells[frame][1]});
        parents.push_back(frame);
      }
      std::erase(alive, frame);
    }
    for (const int32 n : alive) {
      for (double& along : cells[n]) along += step(random);
      film.Add(frame, cells[n][0], cells[n][1], n);
    }
  }
  const Tracking found = film.Track({.divisions = true});
  ASSERT_EQ(ShareRight(film, found), 1);
  std::map<int32, int32> track_of{{-1, -1}};
  for (size_t n = 0; n < film.targets.size(); ++n) track_of[film.targets[n]] = found.tracks[n];
  for (int32 n = 0; n < std::ssize(cells); ++n)
    EXPECT_EQ(found.parents[track_of[n]], track_of[parents[n]]) << n;
}

TEST(BoxTracks, CrossOcclusionsAndDropFalseAlarms) {
  TrackedBoxes seen;
  const auto add = [&](int64 t, double left, double confidence, int32 track) {
    seen.frames.push_back(3 * t);
    seen.boxes.push_back({left, 200.0 * track, 40, 100, confidence});
    seen.tracks.push_back(track);
  };
  for (int t = 0; t < 80; ++t) {
    if (t < 30 || t >= 55) add(t, 4 * t, 0.9, 0);
    add(t, 100 + 60 * t, 0.85, 1);  // No two of its boxes overlap.
    if (t % 20 < 2) add(t, 50 * t, 0.4, -1);
  }
  EXPECT_EQ(TrackBoxes(seen.frames, seen.boxes).tracks, seen.tracks);
  EXPECT_EQ(TrackBoxes(seen.frames, seen.boxes, {.max_missed = 24}).num_tracks, 3);
  const Tracking all = TrackBoxes(seen.frames, seen.boxes, {.drops_doubtful = false});
  EXPECT_EQ(std::ranges::count(all.tracks, -1), 0);

  const TrackedBoxes whole = CompleteTracks(seen);
  ASSERT_EQ(whole.frames.size(), 160);
  for (int t = 0; t < 80; ++t) {
    EXPECT_EQ(whole.frames[t], 3 * t);
    EXPECT_NEAR(whole.boxes[t][0], 4 * t, 1e-12);
  }
  seen.boxes[1][2] = -1;
  EXPECT_TRUE(FailsWith([&] { TrackBoxes(seen.frames, seen.boxes); }, {"box 2", "negative"}));
}

using TrackingGpu = GpuTest;

TEST_F(TrackingGpu, GivesTheBitsOfTheCpu) {
  for (const Motion& motion : {Motion{.step = 1.5, .stuck = 0.3}, Motion{.speed = 3}}) {
    const Film film = Simulate(3000, 12, motion);
    for (const TrackingOptions& options : {TrackingOptions{}, TrackingOptions{.scale = 2}}) {
      CuDevice::Instantiate().SelectGpuId("no");
      const Tracking cpu = film.Track(options);
      CuDevice::Instantiate().SelectGpuId("yes");
      const Tracking gpu = film.Track(options);
      EXPECT_TRUE(cpu.tracks == gpu.tracks);
      EXPECT_EQ(cpu.bounds.lower_bound, gpu.bounds.lower_bound);
      EXPECT_EQ(cpu.bounds.upper_bound, gpu.bounds.upper_bound);
    }
  }
}

}  // namespace
}  // namespace kaldi::test
