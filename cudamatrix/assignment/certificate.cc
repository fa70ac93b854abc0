// The check of a lower bound. It shares nothing with the sweeps but the costs.
#include <algorithm>

#include "cudamatrix/assignment/boundaries.h"
#include "cudamatrix/assignment/ops/link-updates.h"
#include "cudamatrix/assignment/runner.h"
#include "cudamatrix/assignment/steps.h"
#include "cudamatrix/comm/collectives.h"

namespace kaldi {
namespace internal::assign {
namespace {

/// Over all single tracks, the least of the cost less the points' multipliers.
template <class Real>
double LeastReducedTrack(const CostSource<Real>& costs, const std::vector<double>& multipliers) {
  const ProblemSize& size = costs.size;
  if (size.frames == 1) return -*std::max_element(multipliers.begin(), multipliers.end());
  const int32 side = size.points;
  OwnedStack<double> placed(*size.device, size.frames, 1, side);
  OwnedStack<double> best(*size.device, 1, side, side), earlier(*size.device, 1, side, side);
  placed.Upload(multipliers);
  const auto extend = [&] {
    Pacer pacer(*size.device);
    for (int32 own = 0, link = size.FirstOwn(); own < size.OwnLinks(); ++own, ++link) {
      Runner{size.device}.Cells(
          1, side, side,
          ExtendTracks<Real>{link == 0, costs.pairs.From(own), placed.From(link), best});
      if (own == size.OwnSlices()) break;
      std::swap(best, earlier);
      costs.ForwardInDouble(own, earlier, best);
      pacer.Queued(1.0 * side * side * side);
    }
  };
  const int32 rank = size.ranks.Rank(), last = size.OwnerOfLink(size.NumLinks() - 1);
  for (int32 turn = 0; turn <= last; ++turn) {
    if (rank == turn) extend();
    Cross<double>(size, {.to_after = MatrixIf<double>(rank == turn, best),
                         .from_before = MatrixIf<double>(rank == turn + 1, best)});
  }
  const double least = rank == last ? std::ranges::min(best.Download()) : 0;
  return comm::Joined(size.ranks, std::vector{least})[last];
}

}  // namespace
}  // namespace internal::assign

template <class Real>
double CheckCertificate(const MultiframeCosts<Real>& costs, const MatrixBase<double>& multipliers) {
  const internal::assign::ProblemSize& size = SourceOf(costs).size;
  if (multipliers.NumRows() != size.frames || multipliers.NumCols() != size.points) {
    CUMATRIX_THROW << "CheckCertificate: " << size.Text() << " needs a multiplier for each, not "
                   << internal::Layout(SpanOf(multipliers));
  }
  std::vector<double> values;
  double sum = 0, reach = 0;  // The reach bounds the sum of multipliers along any track.
  for (int32 frame = 0; frame < size.frames; ++frame) {
    double of_frame = 0, largest = 0;
    for (int32 point = 0; point < size.points; ++point) {
      const double value = values.emplace_back(multipliers(frame, point));
      if (!std::isfinite(value)) {
        CUMATRIX_THROW << "CheckCertificate: the multiplier in row " << frame + 1 << ", column "
                       << point + 1 << " is " << value;
      }
      of_frame += value;
      largest = std::max(largest, std::abs(value));
    }
    sum += of_frame;
    reach += largest;
  }
  const double least = internal::comm::Together(
      size.ranks, [&] { return internal::assign::LeastReducedTrack(SourceOf(costs), values); });
  if (!(reach * size.points < 1e307)) return -portable::kInfinity<double>;
  if (std::isinf(least)) return least;
  // Without it, huge multipliers that cancel could prove anything.
  const double margin =
      0x1p-52 * (2.0 * size.frames + size.points) * size.points * (reach + std::abs(least));
  return sum + size.points * least - margin;
}

template double CheckCertificate(const MultiframeCosts<float>&, const MatrixBase<double>&);
template double CheckCertificate(const MultiframeCosts<double>&, const MatrixBase<double>&);

}  // namespace kaldi
