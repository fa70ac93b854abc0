#include "cudamatrix/assignment/links/sparse-solver.h"

#include <numeric>

#include "base/interruption.h"
#include "base/timer.h"
#include "cudamatrix/assignment/links/sparse-links.h"

namespace kaldi::internal::assign {
namespace {

/// Smaller frames are over on the host before a GPU has started them.
constexpr int32 kLeastFrameForGpu = 500;
constexpr int kSweepsBetweenReviews = 3, kRoundsOfAsking = 3;

const Device& DeviceFor(const Scene& scene) {
  return scene.Size() / scene.NumFrames() >= kLeastFrameForGpu ? CuTraits::DeviceForNewObjects()
                                                               : CpuDevice();
}

class SparseSolver {
 public:
  SparseSolver(const LinkModel& model, const MultiframeOptions& options)
      : scene_(model.ItsScene()),
        options_(options),
        device_(DeviceFor(scene_)),
        links_(model, device_, options.time_limit),
        graph_(links_.Graph()),
        floats_(device_, 3 * int64{links_.NumLinks()}),
        prices_{floats_.Data(), floats_.Data() + links_.NumLinks(),
                floats_.Data() + 2 * int64{links_.NumLinks()}},
        in_(device_, scene_.Size()),
        out_(device_, scene_.Size()),
        best_out_(device_, scene_.Size()),
        urges_(device_, scene_.Size()),
        totals_(device_, scene_.Size()) {
    floats_.SetZero();
    for (int32 frame = 0; frame < scene_.NumFrames(); ++frame) ends_.push_back(model.EndsIn(frame));
  }

  Linking Solve(bool wants_bound) {
    constexpr int32 kMostSeekingPasses = 60;  // Prices grow with each.
    MultiframeBounds& bounds = found_.bounds;
    const int32 most_passes =
        std::min(wants_bound ? options_.max_passes / 2 : options_.max_passes, kMostSeekingPasses);
    for (double before = HUGE_VAL;; before = bounds.upper_bound) {
      Sweep(false, most_passes);
      Choose();
      const bool has_stalled = before - bounds.upper_bound <= 1e-4 * std::abs(bounds.upper_bound);
      if (has_stalled || IsLate() || bounds.passes + 2 > most_passes) break;
    }
    if (wants_bound) found_.stopped_by = links_.IsWhole() ? RaiseBound() : MultiframeStop::kTime;
    std::vector<int32> chosen(scene_.Size());
    best_out_.CopyTo(chosen.data());
    found_.next = links_.HeadsOf(std::move(chosen));
    return std::move(found_);
  }

 private:
  template <class Make>
  void ForEachFrame(bool is_forward, const Make& program_for) const {
    for (int32 i = 0; i < scene_.NumFrames(); ++i) {
      const int32 frame = is_forward ? i : scene_.NumFrames() - 1 - i;
      ForEachNode(device_, scene_.frames[frame].nodes, program_for(ends_[frame]));
    }
    ThrowIfInterrupted();
  }

  /// It leaves the time that a review takes, which is about that of a sweep.
  bool IsLate() const { return timer_.Elapsed() + 2 * sweep_seconds_ >= options_.time_limit; }

  /// Makes one at least.
  void Sweep(bool raises_bound, int32 most_passes) {
    for (int sweep = 0; sweep < kSweepsBetweenReviews; ++sweep) {
      const Timer timer;
      const float conviction = std::min(0.035F * static_cast<float>(found_.bounds.passes), 0.6F);
      ForEachFrame(true, [&](EndCosts ends) {
        return PassPrices<true>{graph_, prices_, ends, raises_bound, conviction};
      });
      ForEachFrame(false, [&](EndCosts ends) {
        return PassPrices<false>{graph_, prices_, ends, raises_bound, conviction};
      });
      device_.Synchronize();
      sweep_seconds_ = timer.Elapsed();
      found_.bounds.passes += 2;
      if (found_.bounds.passes + 2 > most_passes || IsLate()) return;
    }
  }

  double SumOfTotals() const {
    const auto count = static_cast<int32>(DivideRoundingUp(scene_.Size(), SumStretch::kLength));
    const NodeArray<double> sums(device_, count);
    ForEachNode(device_, {0, count}, SumStretch{totals_.Data(), scene_.Size(), sums.Data()});
    double total = 0;
    sums.OnHost(true, false,
                [&](double* each) { total = std::accumulate(each, each + count, 0.0); });
    return total;
  }

  void Choose() {
    const LinkChoices choices{in_.Data(), out_.Data(), urges_.Data()};
    ForEachNode(device_, {0, scene_.Size()}, ClearChoices{choices});
    for (int32 frame = 0; frame < scene_.NumFrames(); ++frame) {
      const NodeRange nodes = scene_.frames[frame].nodes;
      for (int round = 0; round < kRoundsOfAsking; ++round) {
        ForEachNode(device_, nodes, AskForLink{graph_, prices_, choices, ends_[frame], round == 0});
        ForEachNode(device_, nodes, GrantLink{graph_, choices, nodes});
      }
      ForEachNode(device_, nodes, PriceChoices{graph_, choices, ends_[frame], totals_.Data()});
    }
    if (const double cost = SumOfTotals(); cost < found_.bounds.upper_bound) {
      found_.bounds.upper_bound = cost;
      std::swap(out_, best_out_);
    }
    if (options_.progress) options_.progress(found_.bounds);
  }

  MultiframeStop RaiseBound() {
    MultiframeBounds& bounds = found_.bounds;
    ForEachNode(device_, {0, scene_.Size()}, MakeMultipliers{graph_, prices_});
    for (;;) {
      if (bounds.passes + 2 <= options_.max_passes && !IsLate()) Sweep(true, options_.max_passes);
      ForEachFrame(true, [&](EndCosts ends) {
        return BoundNode{graph_, prices_, ends, totals_.Data()};
      });
      const double before = bounds.lower_bound;
      bounds.lower_bound = std::clamp(SumOfTotals(), before, bounds.upper_bound);
      if (options_.progress) options_.progress(bounds);
      if (bounds.Gap() <= options_.gap) return MultiframeStop::kGap;
      if (bounds.passes + 2 > options_.max_passes) return MultiframeStop::kPasses;
      if (IsLate()) return MultiframeStop::kTime;
      const double gain = bounds.lower_bound - before;
      if (gain < 0.1 * (bounds.upper_bound - before) || gain < 1e-4 * std::abs(bounds.upper_bound))
        return MultiframeStop::kStall;
    }
  }

  const Timer timer_;
  const Scene& scene_;
  const MultiframeOptions& options_;
  const Device& device_;
  const SparseLinks links_;
  const LinkGraph graph_;
  const NodeArray<float> floats_;
  const LinkPrices prices_;
  NodeArray<int32> in_, out_, best_out_;
  const NodeArray<float> urges_;
  const NodeArray<double> totals_;
  std::vector<EndCosts> ends_;
  double sweep_seconds_ = 0;
  Linking found_;
};

}  // namespace

Linking SolveLinks(const LinkModel& model, const MultiframeOptions& options, bool wants_bound) {
  return SparseSolver(model, options).Solve(wants_bound);
}

}  // namespace kaldi::internal::assign
