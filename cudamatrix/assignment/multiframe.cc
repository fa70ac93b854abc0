#include "cudamatrix/assignment/multiframe.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/timer.h"
#include "cudamatrix/assignment/dual-methods.h"
#include "cudamatrix/assignment/primal.h"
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
    method_ = StartMethod(options_.method, SourceOf(costs_));
    std::optional<MultiframeStop> stop;
    for (int32 sweep = 0; !stop; ++sweep) {
      stop = Sweep(sweep);
      if (options_.progress) options_.progress(solution_);
    }
    solution_.stopped_by = *stop;
    if (*stop == MultiframeStop::kInfeasible) {
      solution_.certificate.Resize(0, 0);
    } else {
      solution_.permutations = best_.AsPermutations(size_.points);
    }
    return solution_;
  }

 private:
  bool IsLate() const { return timer_.Elapsed() >= options_.time_limit; }

  std::optional<MultiframeStop> Sweep(int32 sweep) {
    const Schedule schedule(options_);
    const bool is_soft = schedule.IsSoft(sweep);
    solution_.passes += 2;
    if (!method_->Sweep(is_soft ? first_temperature_ * schedule.Cooling(sweep) : 0))
      solution_.lower_bound = kInfinity<double>;
    const bool is_late = IsLate();
    if (solution_.lower_bound < kInfinity<double>) {
      if (!is_soft) Review(is_late || schedule.IsCheckpoint(sweep));
      if (is_soft && is_late) Certify(method_->Multipliers());
    }
    if (solution_.lower_bound == kInfinity<double>) return MultiframeStop::kInfeasible;
    if (solution_.Gap() <= options_.gap || size_.frames == 2) return MultiframeStop::kGap;
    if (schedule.IsLast(sweep)) return MultiframeStop::kPasses;
    if (is_late) return MultiframeStop::kTime;
    if (schedule.IsSoft(sweep + 1) && !is_soft) {
      const double open = std::abs(best_.price.finite - solution_.lower_bound);
      first_temperature_ = std::isfinite(open) ? 2 * open / size_.points / size_.NumLinks() : 0;
    }
    return std::nullopt;
  }

  /// After an exact sweep. A certificate costs a pass, so between checkpoints it is only checked
  /// when it may end the run.
  void Review(bool is_checkpoint) {
    PricedTracks tracks = Follow(SourceOf(costs_), method_->Successors());
    if (is_checkpoint)
      tracks = Improve(SourceOf(costs_), std::move(tracks), [&] { return IsLate(); });
    if (best_.points.empty() || tracks.price < best_.price) best_ = std::move(tracks);
    solution_.upper_bound = best_.price.Total();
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
  std::unique_ptr<DualMethod> method_;
  double first_temperature_ = 0;
  PricedTracks best_;
  MultiframeSolution solution_;
};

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
  using namespace internal::assign;
  options.Check();
  const ProblemSize& size = SourceOf(costs).size;
  if (size.frames > 1)
    CheckMemory(*size.device, BytesToSolve(size, options.method, sizeof(Real)), size.Text());
  return MultiframeSolver<Real>(costs, options).Solve();
}

template MultiframeSolution SolveMultiframe(const MultiframeCosts<float>&,
                                            const MultiframeOptions&);
template MultiframeSolution SolveMultiframe(const MultiframeCosts<double>&,
                                            const MultiframeOptions&);

}  // namespace kaldi
