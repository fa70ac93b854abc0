#include "cudamatrix/assignment/multiframe.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <optional>

#include "base/interruption.h"
#include "base/number-text.h"
#include "base/timer.h"
#include "cudamatrix/assignment/dual-methods.h"
#include "cudamatrix/assignment/primal.h"
#include "cudamatrix/comm/collectives.h"
#include "cudamatrix/comm/shared-timer.h"
#include "cudamatrix/memory-check.h"

namespace kaldi {
namespace internal::assign {
namespace {

/// Of 50 sweeps, 5 are exact, 20 soft and 25 exact. Other counts keep these shares, and cool as
/// far.
class Schedule {
 public:
  explicit Schedule(const MultiframeOptions& options)
      : sweeps_(options.max_passes / 2),
        first_soft_(std::clamp(sweeps_ / 10, 1, 5)),
        soft_(options.method == MultiframeMethod::kClassic ? 0 : sweeps_ / 5 * 2) {}

  bool IsLast(int32 sweep) const { return sweep + 1 == sweeps_; }
  bool IsSoft(int32 sweep) const { return sweep >= first_soft_ && sweep < first_soft_ + soft_; }
  bool HasCooled(int32 sweep) const { return sweep >= first_soft_ + soft_; }
  /// A soft sweep's share of the first one's temperature.
  double Cooling(int32 sweep) const {
    constexpr double kLogOfFall = -3.25;  // 0.85 to the 20th
    return portable::Exp(kLogOfFall * (sweep - first_soft_) / soft_);
  }
  /// Whether to look for a solution after this exact sweep.
  bool IsCheckpoint(int32 sweep) const {
    const int32 exact = sweep < first_soft_ ? sweep + 1 : sweep + 1 - soft_;
    return sweep == 0 || sweep + 1 == first_soft_ || exact % 5 == 0 || IsLast(sweep);
  }

 private:
  int32 sweeps_, first_soft_, soft_;
};

template <class Real>
class MultiframeSolver {
 public:
  MultiframeSolver(const MultiframeCosts<Real>& costs, const MultiframeOptions& options)
      : costs_(costs), size_(SourceOf(costs).size), options_(options) {}

  MultiframeSolution Solve() {
    solution_.certificate.Resize(size_.frames, size_.points);
    if (size_.frames == 1) {
      solution_.lower_bound = solution_.upper_bound = 0;
      return solution_;
    }
    if (std::isfinite(options_.time_limit)) Guess();
    std::optional<MultiframeStop> stop;
    RunUntil(options_.time_limit, [&] {
      for (int32 sweep = 0; !stop && SecondsLeft() > 0; ++sweep) {
        if (sweep == 0) method_ = StartMethod(options_.method, SourceOf(costs_));
        stop = Sweep(sweep);
        Report();
      }
    });
    KeepCandidate();
    solution_.stopped_by = stop.value_or(MultiframeStop::kTime);
    if (stop == MultiframeStop::kInfeasible) {
      solution_.certificate.Resize(0, 0);
    } else {
      solution_.permutations = best_.AsPermutations(size_.points);
    }
    return solution_;
  }

 private:
  double SecondsLeft() const { return options_.time_limit - shared_timer_.Elapsed(); }

  void Report() {
    since_report_.Reset();
    if (options_.progress) options_.progress(solution_);
  }

  /// Abandons the work wherever it is at the deadline, and reports each second until then.
  void RunUntil(double deadline, const std::function<void()>& work) {
    std::exception_ptr failure;  // It must not pass through the thread pool.
    bool is_late = false;
    const auto should_stop = [&] {
      try {
        if (since_report_.Elapsed() >= 1) Report();
      } catch (...) {
        failure = std::current_exception();
      }
      return failure || (is_late = timer_.Elapsed() >= deadline);
    };
    std::exception_ptr stop;
    try {
      RunOnAllRanks(size_.ranks, [&] {
        const InterruptionScope scope(should_stop);
        work();
      });
    } catch (const Interrupted&) {
      stop = std::current_exception();
    } catch (const RankError&) {
      stop = std::current_exception();
    }
    if (failure) std::rethrow_exception(failure);
    if (stop && !comm::Any(size_.ranks, is_late)) std::rethrow_exception(stop);
    ThrowIfInterrupted();
  }

  /// A solution for the case that no sweep ends in time.
  void Guess() {
    constexpr double kLeastSecondsForLinks = 0.25;
    const CostSource<Real>& source = SourceOf(costs_);
    std::vector<int32> successors = StraightLinks(size_);
    RunUntil(std::max(options_.time_limit, kLeastSecondsForLinks),
             [&] { GuessLinks(source, &successors); });
    candidate_ = Follow(source, comm::Joined(size_.ranks, std::move(successors)));
    const double half = options_.time_limit / 2;
    RunUntil(options_.time_limit, [&] {
      Improve(
          source, [&] { return SecondsLeft() <= half; }, &candidate_);
    });
    KeepCandidate();
  }

  void KeepCandidate() {
    if (best_.points.empty() || candidate_.price < best_.price) best_ = candidate_;
    solution_.upper_bound = best_.price.Total();
  }

  std::optional<MultiframeStop> Sweep(int32 sweep) {
    const Schedule schedule(options_);
    // Only an exact sweep and its review give a solution, so time is kept for them.
    const bool is_hurried = SecondsLeft() < 2 * sweep_seconds_ + review_seconds_;
    const bool is_soft = schedule.IsSoft(sweep) && !is_hurried;
    const comm::SharedTimer timer(size_.ranks);
    if (!method_->Sweep(is_soft ? first_temperature_ * schedule.Cooling(sweep) : 0))
      solution_.lower_bound = kInfinity<double>;
    solution_.passes += 2;
    const double swept = timer.Elapsed();
    sweep_seconds_ = std::max(sweep_seconds_, swept);
    if (solution_.lower_bound < kInfinity<double> && !is_soft) {
      Review(is_hurried || schedule.IsCheckpoint(sweep));
      review_seconds_ = std::max(review_seconds_, timer.Elapsed() - swept);
    }
    if (solution_.lower_bound == kInfinity<double>) return MultiframeStop::kInfeasible;
    if (solution_.Gap() <= options_.gap || size_.frames == 2) return MultiframeStop::kGap;
    if (schedule.IsLast(sweep)) return MultiframeStop::kPasses;
    if (schedule.HasCooled(sweep) && schedule.IsCheckpoint(sweep) && HasStalled())
      return MultiframeStop::kStall;
    if (schedule.IsSoft(sweep + 1) && !schedule.IsSoft(sweep)) {
      const double open = std::abs(best_.price.finite - solution_.lower_bound);
      first_temperature_ = std::isfinite(open) ? 2 * open / size_.points / size_.NumLinks() : 0;
    }
    return std::nullopt;
  }

  /// Counts a checkpoint. There is no stall while a bound is infinite.
  bool HasStalled() {
    constexpr int32 kIdleCheckpoints = 3;
    constexpr double kLeastGain = 1e-3;  // As a share of what is open.
    const double open = solution_.upper_bound - solution_.lower_bound;
    idle_checkpoints_ = last_open_ - open <= kLeastGain * open ? idle_checkpoints_ + 1 : 0;
    last_open_ = open;
    return idle_checkpoints_ == kIdleCheckpoints;
  }

  /// After an exact sweep. A certificate costs a pass, so between checkpoints it is only checked
  /// when it may end the run.
  void Review(bool is_checkpoint) {
    candidate_ = Follow(SourceOf(costs_), method_->Successors());
    // It leaves time for the certificate, which takes less than a sweep on each rank in turn.
    const double reserve = sweep_seconds_ * (1 + size_.OwnerOfLink(size_.NumLinks() - 1));
    if (is_checkpoint)
      Improve(
          SourceOf(costs_), [&] { return SecondsLeft() < reserve; }, &candidate_);
    KeepCandidate();
    if (!std::isfinite(best_.price.finite))
      CUMATRIX_THROW << "the costs are so large that their sums overflow";

    const std::vector<double> multipliers = method_->Multipliers();
    double estimate = 0, magnitude = 0;
    for (const double multiplier : multipliers) {
      estimate += multiplier;
      magnitude += std::abs(multiplier);
    }
    const double upper = solution_.upper_bound;
    if (!is_checkpoint && !(MultiframeBounds{estimate, upper}.Gap() <= options_.gap)) return;
    Certify(multipliers);
    constexpr double kRounding = 1000 * std::numeric_limits<Real>::epsilon();
    if (upper - solution_.lower_bound > kRounding * magnitude) return;
    // Only rounding may be left, of which a cost of 0 allows none at all.
    Certify(upper == 0 ? std::vector<double>(multipliers.size()) : FittedToBest(multipliers));
  }

  /// Makes the multipliers along each of the best tracks sum to its cost.
  std::vector<double> FittedToBest(std::vector<double> multipliers) const {
    const size_t side = size_.points;
    std::vector<double> unpaid(side);
    for (size_t n = 0; n < best_.points.size(); ++n) {
      unpaid[n % side] += (n < best_.terms.size() ? best_.terms[n] : 0) -
                          multipliers[n - n % side + best_.points[n]];
    }
    for (size_t track = 0; track < side; ++track) multipliers[best_.points[track]] += unpaid[track];
    return multipliers;
  }

  void Certify(const std::vector<double>& multipliers) {
    if (!std::all_of(multipliers.begin(), multipliers.end(),
                     [](double x) { return std::isfinite(x); }))
      return;
    const SubMatrix<double> matrix(multipliers.data(), size_.frames, size_.points, size_.points);
    const double bound = std::min(CheckCertificate(costs_, matrix), solution_.upper_bound);
    if (!(bound > solution_.lower_bound)) return;
    solution_.lower_bound = bound;
    solution_.certificate.CopyFromMat(matrix);
  }

  const MultiframeCosts<Real>& costs_;
  const ProblemSize size_;
  const MultiframeOptions& options_;
  const Timer timer_;
  const comm::SharedTimer shared_timer_{size_.ranks};
  Timer since_report_;
  double sweep_seconds_ = 0, review_seconds_ = 0;  // The longest so far.
  std::unique_ptr<DualMethod> method_;
  double first_temperature_ = 0;
  double last_open_ = kInfinity<double>;
  int32 idle_checkpoints_ = 0;
  PricedTracks best_, candidate_;  // The candidate outlives an abandoned review.
  MultiframeSolution solution_;
};

std::string TextOf(const MultiframeOptions& options) {
  return std::string(options.method == MultiframeMethod::kClassic ? "classic" : "block") +
         " ascent to a gap of " + NumberText(options.gap) + " within " +
         NumberText(options.max_passes) + " passes and " + NumberText(options.time_limit) +
         " seconds";
}

}  // namespace
}  // namespace internal::assign

double MultiframeBounds::Gap() const {
  if (lower_bound == upper_bound) return 0;
  return std::isinf(upper_bound) ? upper_bound
                                 : (upper_bound - lower_bound) / std::abs(upper_bound);
}

void MultiframeOptions::Check() const {
  if (gap >= 0 && time_limit >= 0 && max_passes >= 2) return;
  CUMATRIX_THROW << "gap and time_limit must be 0 or more, and max_passes 2 or more, not " << gap
                 << ", " << time_limit << " and " << max_passes;
}

template <class Real>
MultiframeSolution SolveMultiframe(const MultiframeCosts<Real>& costs,
                                   const MultiframeOptions& options) {
  using namespace internal;
  const assign::ProblemSize& size = SourceOf(costs).size;
  return comm::Together(size.ranks, [&] {
    options.Check();
    comm::CheckAgree(size.ranks, assign::TextOf(options));
    if (size.frames > 1)
      CheckMemory(*size.device, BytesToSolve(size, options.method, sizeof(Real)), size.Text());
    return assign::MultiframeSolver<Real>(costs, options).Solve();
  });
}

template MultiframeSolution SolveMultiframe(const MultiframeCosts<float>&,
                                            const MultiframeOptions&);
template MultiframeSolution SolveMultiframe(const MultiframeCosts<double>&,
                                            const MultiframeOptions&);

}  // namespace kaldi
