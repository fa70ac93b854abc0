#include "cudamatrix/swarm/sharing.h"

#include <cmath>

#include "cudamatrix/comm/buffers.h"
#include "cudamatrix/comm/collectives.h"
#include "util/words.h"

namespace kaldi::internal::swarm {
namespace {

bool HasFiniteValue(const MatrixBase<double>& answers) {
  for (int32 r = 0; r < answers.NumRows(); ++r) {
    if (std::isfinite(answers(r, 0))) return true;
  }
  return false;
}

/// For each rank and part in turn: the width, and then the values.
std::vector<double> Packed(const std::vector<Matrix<double>>& parts) {
  std::vector<double> numbers;
  for (const Matrix<double>& part : parts) {
    numbers.push_back(part.NumCols());
    numbers.insert(numbers.end(), part.Data(), part.Data() + SpanOf(part).Size());
  }
  return numbers;
}

}  // namespace

int64 TermsOfExchange(const Communicator& ranks) {
  constexpr int64 kOnCpu = 20'000, kOnGpu = 20'000'000;
  return comm::Any(ranks, !CuTraits::DeviceForNewObjects().IsGpu()) ? kOnCpu : kOnGpu;
}

template <class Real>
SwarmObjective<Real> SharedObjective(const Communicator& ranks,
                                     const SwarmObjective<Real>& objective) {
  return [ranks, objective](const CuMatrixBase<Real>& points, CuVectorBase<Real>* values) {
    const Stripe own = ranks.OwnStripe(points.NumRows());
    const auto first = static_cast<int32>(own.first), count = static_cast<int32>(own.count);
    CuSubVector<Real> part = values->Range(first, count);
    if (count > 0) objective.Evaluate(points.RowRange(first, count), &part);
    comm::GatherRows(ranks, comm::AsColumn(SpanOf(*values)));
  };
}
template SwarmObjective<float> SharedObjective(const Communicator&, const SwarmObjective<float>&);
template SwarmObjective<double> SharedObjective(const Communicator&, const SwarmObjective<double>&);

void GatherAnswers(const Communicator& ranks, int32 rows, std::vector<Matrix<double>>* parts) {
  const std::vector<double> numbers = comm::Joined(ranks, Packed(*parts));
  std::vector<std::vector<SubMatrix<double>>> pieces(ranks.Size());
  std::vector<int32> widths(parts->size());
  const double* next = numbers.data();
  for (int32 rank = 0; rank < ranks.Size(); ++rank) {
    const auto count = static_cast<int32>(StripeOf(rows, rank, ranks.Size()).count);
    for (int32& widest : widths) {
      const auto width = static_cast<int32>(*next++);
      pieces[rank].emplace_back(next, width > 0 ? count : 0, width, width);
      next += int64{count} * width;
      widest = std::max(widest, width);
    }
  }
  for (size_t p = 0; p < widths.size(); ++p) {
    Matrix<double>& whole = (*parts)[p];
    whole.Resize(widths[p] > 0 ? rows : 0, widths[p], kUndefined);
    whole.Set(std::nan(""));
    for (int32 rank = 0; rank < ranks.Size(); ++rank) {
      const SubMatrix<double>& piece = pieces[rank][p];
      // A model that has no value at a point may give no constraints there either.
      if (const int32 skipped = p == 0 ? 1 : 0;
          piece.NumCols() != widths[p] && HasFiniteValue(pieces[rank][0]))
        ThrowUnequalCounts(piece.NumCols() - skipped, widths[p] - skipped);
      if (piece.NumRows() == 0) continue;
      const auto first = static_cast<int32>(StripeOf(rows, rank, ranks.Size()).first);
      whole.Range(first, piece.NumRows(), 0, piece.NumCols()).CopyFromMat(piece);
    }
  }
}

void ThrowUnequalCounts(int64 first, int64 second) {
  CUMATRIX_THROW << "one point has " << Counted(first, "constraint") << ", and another has "
                 << second;
}

}  // namespace kaldi::internal::swarm
