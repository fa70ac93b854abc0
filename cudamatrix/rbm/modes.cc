#include "cudamatrix/rbm/modes.h"

#include <bitset>
#include <cmath>

#include "cudamatrix/rbm/clusters.h"
#include "cudamatrix/rbm/kinds.h"
#include "cudamatrix/rbm/nnet-format.h"
#include "cudamatrix/rbm/weighted-picks.h"
#include "kernels/random/permutation.h"

namespace kaldi::internal::rbm {
namespace {

constexpr int32 kMostRows = 8192, kMostCentres = 64, kRowsForCentre = 16;

/// Chains soon cross a squared distance below this, whatever lies between.
float NarrowGap(const RbmLayer& layer) {
  constexpr float kChanges = 5;
  return WithKind(layer.Units(), []<class Kind>(Kind) {
    if constexpr (requires { Kind::kOff; }) return kChanges * (1 - Kind::kOff) * (1 - Kind::kOff);
    return kHasSites<Kind> ? 2 * kChanges : 0.1F;
  });
}

/// Groups of centres, which are joined while rows lie between them. Those must be other rows than
/// gave the centres, since in many dimensions a row is always near a mean that it is part of.
class Grouping {
 public:
  Grouping(const Matrix<float>& centres, const MatrixBase<float>& rows, float narrow_gap)
      : among_(Closeness(centres, centres)),
        nearest_(NearestCentres(rows, centres)),
        groups_(centres.NumRows()),
        sizes_(centres.NumRows()),
        leanings_(rows.NumRows()) {
    constexpr float kWayToOther = 0.3F;
    std::iota(groups_.begin(), groups_.end(), 0);
    const Matrix<float> closeness = Closeness(rows, centres);
    for (int32 row = 0; row < rows.NumRows(); ++row) {
      const int32 own = nearest_[row];
      ++sizes_[own];
      for (int32 other = 0; other < Count(); ++other) {
        leanings_[row][other] = closeness(row, own) - closeness(row, other) <
                                    (1 - 2 * kWayToOther) * HalfSquare(own, other) ||
                                2 * HalfSquare(own, other) < narrow_gap;
      }
    }
    while (JoinWidestBridge()) {
    }
    for (int32 centre = 0; centre < Count(); ++centre) JoinIfStray(centre);
  }

  /// The group of each centre, numbered from 0 with no gaps.
  std::vector<int32> Numbers() const {
    std::vector<int32> numbers(Count());
    for (int32 k = 0, next = 0; k < Count(); ++k)
      numbers[k] = groups_[k] == k ? next++ : numbers[groups_[k]];
    return numbers;
  }

 private:
  int32 Count() const { return among_.NumRows(); }
  float HalfSquare(int32 a, int32 b) const { return among_(a, a) - among_(a, b); }

  void Join(int32 a, int32 b) {
    const auto [kept, gone] = std::minmax({groups_[a], groups_[b]});
    std::replace(groups_.begin(), groups_.end(), gone, kept);
    sizes_[kept] += std::exchange(sizes_[gone], 0);
    for (Leanings& toward : leanings_) toward[kept] = toward[kept] || toward[gone];
  }

  /// A bridge is measured against the smaller group, so a few rows do not join two large ones.
  bool JoinWidestBridge() {
    Matrix<float> bridges(Count(), Count());
    for (size_t row = 0; row < leanings_.size(); ++row) {
      const int32 own = groups_[nearest_[row]];
      for (int32 other = 0; other < Count(); ++other) {
        if (!leanings_[row][other] || other == own || sizes_[other] == 0) continue;
        bridges(std::min(own, other), std::max(own, other)) +=
            1 / static_cast<float>(std::min(sizes_[own], sizes_[other]));
      }
    }
    const auto widest = static_cast<int32>(
        std::max_element(bridges.Data(), bridges.Data() + int64{Count()} * Count()) -
        bridges.Data());
    if (bridges.Data()[widest] <= kNarrowestBridge) return false;
    Join(widest / Count(), widest % Count());
    return true;
  }

  void JoinIfStray(int32 centre) {
    const auto is_stray = [&](int32 k) { return sizes_[groups_[k]] < kFewestRows; };
    int32 chosen = centre;
    for (int32 k = 0; k < Count() && is_stray(centre); ++k) {
      if (!is_stray(k) && (chosen == centre || HalfSquare(centre, k) < HalfSquare(centre, chosen)))
        chosen = k;
    }
    if (chosen != centre) Join(centre, chosen);
  }

  static constexpr float kNarrowestBridge = 0.03F;
  static constexpr int32 kFewestRows = 4;
  /// The groups that a row is well on its way to.
  using Leanings = std::bitset<kMostCentres>;

  const Matrix<float> among_;
  const std::vector<int32> nearest_;
  std::vector<int32> groups_, sizes_;
  std::vector<Leanings> leanings_;
};

}  // namespace

std::vector<int32> Modes::Of(const MatrixBase<float>& rows) const {
  std::vector<int32> modes(rows.NumRows());
  for (int32 first = 0; first < rows.NumRows() && centres.NumRows() > 0; first += kMostRows) {
    const int32 count = std::min(kMostRows, rows.NumRows() - first);
    const std::vector<int32> nearest = NearestCentres(rows.RowRange(first, count), centres);
    for (int32 i = 0; i < count; ++i) modes[first + i] = mode_of_centre[nearest[i]];
  }
  return modes;
}

std::vector<int32> Modes::OfBatch(int32 batch_size) const {
  std::vector<int32> modes = WeightedPicks(shares).Evenly(batch_size - Count());
  for (int32 mode = 0; mode < Count(); ++mode) modes.push_back(mode);
  return modes;
}

Modes FindModes(const MatrixBase<float>& rows, const VectorBase<float>& weights,
                const RbmLayer& layer, int32 most, uint64 seed) {
  const std::vector<double> all_weights = WeightsOfRows(weights, rows.NumRows());
  const RandOrder order(seed, rows.NumRows());
  std::vector<int32> places;
  for (int32 i = 0; i < rows.NumRows() && std::ssize(places) < kMostRows; ++i) {
    if (all_weights[order(i)] > 0) places.push_back(order(i));
  }
  const auto half = static_cast<int32>(places.size() / 2);
  if (half < 2 * kRowsForCentre) return {};
  const Matrix<float> some = RowsAt(rows, places);
  Modes modes;
  modes.centres =
      FindCentres(some.RowRange(0, half), std::min(kMostCentres, half / kRowsForCentre), seed);
  modes.mode_of_centre =
      Grouping(modes.centres, some.RowRange(half, half), NarrowGap(layer)).Numbers();
  const int32 count =
      1 + *std::max_element(modes.mode_of_centre.begin(), modes.mode_of_centre.end());
  if (count == 1 || count > most) return {};
  modes.shares.assign(count, 0);
  const double total = std::accumulate(all_weights.begin(), all_weights.end(), 0.0);
  const std::vector<int32> of_rows = modes.Of(rows);
  for (int32 row = 0; row < rows.NumRows(); ++row)
    modes.shares[of_rows[row]] += all_weights[row] / total;
  return modes;
}

ModeFence::ModeFence(const Modes& modes, const RowShare& batch)
    : share_(batch),
      centres_(modes.centres),
      half_squares_(HalfSquares(modes.centres)),
      mode_of_centre_(modes.mode_of_centre),
      mode_of_row_(batch.Own(modes.OfBatch(batch.All()))),
      proposed_(batch.Count(), centres_.NumCols()),
      products_(batch.Count(), centres_.NumRows()),
      refusals_(batch.Count()),
      answers_(batch.Count()) {}

void ModeFence::Accept(States* visible) {
  MultiplyStates(proposed_, kNoTrans, centres_, kTrans, &products_);
  ForEachPosition<CuTraits>(
      SpanOf(answers_),
      op::MayMove{Reading(products_), half_squares_.Data(), mode_of_centre_.Data(),
                  mode_of_row_.Data(), centres_.NumRows(), refusals_.Data(), answers_.Data()});
  Change(visible, op::ClampUnit{}, PerRow<float>(SpanOf(answers_)), Reading(proposed_));
}

void ModeFence::Write(std::ostream& os, bool binary, const States& visible) const {
  share_.Write(os, binary, visible);
  const CuMatrix<float> refusals =
      share_.Whole(CuSubMatrix<float>(refusals_.Data(), refusals_.Dim(), 1, 1));
  CuSubVector<float>(refusals.Data(), share_.All()).Write(os, binary);
}

void ModeFence::Read(std::istream& is, bool binary, States* visible) {
  CuMatrix<float> states;
  CuVector<float> refusals;
  ReadSized(is, binary, "the chains", share_.All(), visible->NumCols(), &states);
  ReadSized(is, binary, "the chains' refusals", share_.All(), &refusals);
  visible->CopyFromMat(share_.Own(states));
  refusals_.CopyFromVec(refusals.Range(share_.First(), share_.Count()));
}

}  // namespace kaldi::internal::rbm
