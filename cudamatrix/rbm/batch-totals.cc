#include "cudamatrix/rbm/batch-totals.h"

#include "kernels/ops/ordered-product.h"

namespace kaldi::internal::rbm {
namespace {

/// The CPU's product takes as long for fewer.
constexpr int64 kUnitsOfPanel = 64;

void Reserve(int64 rows, int64 cols, CuMatrix<float>* room) {
  if (room->NumRows() == rows && room->NumCols() == cols) return;
  room->Resize(static_cast<int32>(rows), rows > 0 ? static_cast<int32>(cols) : 0, kUndefined);
}

Stripe Shifted(Stripe stripe, int64 by) { return {stripe.first + by, stripe.count}; }

}  // namespace

Stripe BatchTotals::RowsOf(int32 rank, int32 half) const {
  return Shifted(share_.OwnedBy(rank), int64{half} * share_.All());
}

Span<float> BatchTotals::Fetch(const States& own, int32 rank, const comm::Region& region,
                               CuMatrix<float>* room, Parcels* parcels) const {
  const int32 self = share_.Ranks().Rank();
  const auto held = [&](int32 half) {
    const Stripe rows = comm::Overlap(RowsOf(self, half), region.rows);
    const int64 place = int64{half} * share_.Count() - RowsOf(self, half).first;
    return comm::PartOf(SpanOf(own), {Shifted(rows, place), region.cols});
  };
  for (const int32 half : {0, 1}) {
    if (rank != self) parcels->sends.push_back({rank, held(half)});
    if (rank == self && held(half).rows == region.rows.count) return held(half);
  }
  if (rank != self || region.cols.count == 0) return {};
  Reserve(region.rows.count, region.cols.count, room);
  for (int32 from = 0; from < share_.Ranks().Size(); ++from) {
    for (const int32 half : {0, 1}) {
      const Stripe rows = comm::Overlap(RowsOf(from, half), region.rows);
      const Span<float> place =
          comm::PartOf(SpanOf(*room), {Shifted(rows, -region.rows.first), {0, region.cols.count}});
      from == self ? CopyBytes(place, held(half)) : parcels->receives.push_back({from, place});
    }
  }
  return SpanOf(*room);
}

void BatchTotals::OfColumns(const States& own, Biases* totals,
                            const std::function<void(const States&, Biases*)>& total) {
  const Communicator& ranks = share_.Ranks();
  if (ranks.Size() == 1) return total(own, totals);
  const Stripe rows{0, int64{own.NumRows()} / share_.Count() * share_.All()};
  CuMatrix<float>& room = columns_[{own.NumRows(), own.NumCols()}];
  Parcels parcels;
  Span<float> columns;
  for (int32 rank = 0; rank < ranks.Size(); ++rank) {
    const Span<float> found =
        Fetch(own, rank, {rows, StripeOf(own.NumCols(), rank, ranks.Size())}, &room, &parcels);
    if (rank == ranks.Rank()) columns = found;
  }
  comm::Exchange(ranks, std::move(parcels.sends), std::move(parcels.receives));
  if (!columns.Empty()) {
    CuSubVector<float> part =
        totals->Range(static_cast<int32>(ranks.OwnStripe(own.NumCols()).first), columns.cols);
    total(CuSubMatrix<float>(columns), &part);
  }
  comm::GatherRows(ranks, comm::AsColumn(SpanOf(*totals)));
}

// A rank gets as large a share of a block's units as it has of its rows.
void BatchTotals::ListTasks(int32 hidden_units) {
  const Stripe all{0, int64{2} * share_.All()};
  for (int32 block = 0; int64{block} * kProductBlock < all.count; ++block) {
    const Stripe rows = comm::Overlap({int64{block} * kProductBlock, kProductBlock}, all);
    const int64 panels = DivideRoundingUp(hidden_units, kUnitsOfPanel);
    const auto edge = [&](int64 held) {
      return std::min<int64>((held * panels + rows.count / 2) / rows.count * kUnitsOfPanel,
                             hidden_units);
    };
    int64 held = 0;
    for (int32 rank = 0; rank < share_.Ranks().Size(); ++rank) {
      const int64 first = edge(held);
      for (const int32 half : {0, 1}) held += comm::Overlap(RowsOf(rank, half), rows).count;
      if (edge(held) > first) tasks_.push_back({rank, block, {rows, {first, edge(held) - first}}});
    }
  }
  rooms_.resize(tasks_.size());
}

void BatchTotals::SumOwnTasks(const States& hidden, const States& visible) {
  Parcels parcels;
  std::vector<std::pair<Span<float>, Span<float>>> factors;
  for (size_t n = 0; n < tasks_.size(); ++n) {
    const auto& [rank, block, region] = tasks_[n];
    const Span<float> of_hidden = Fetch(hidden, rank, region, &rooms_[n].hidden, &parcels);
    factors.emplace_back(of_hidden, Fetch(visible, rank, {region.rows, {0, visible.NumCols()}},
                                          &rooms_[n].visible, &parcels));
  }
  comm::Exchange(share_.Ranks(), std::move(parcels.sends), std::move(parcels.receives));
  for (size_t n = 0; n < tasks_.size(); ++n) {
    const auto& [of_hidden, of_visible] = factors[n];
    if (of_hidden.Empty()) continue;
    Reserve(of_hidden.cols, of_visible.cols, &rooms_[n].sums);
    MultiplyStates(CuSubMatrix<float>(of_visible), kTrans, CuSubMatrix<float>(of_hidden), kNoTrans,
                   &rooms_[n].sums, kTrans);
  }
}

void BatchTotals::AddBlocks(States* product) {
  const Communicator& ranks = share_.Ranks();
  const Stripe own = ranks.OwnStripe(product->NumRows()), cols{0, product->NumCols()};
  const int32 blocks = tasks_.back().block + 1;
  Reserve(blocks * own.count, cols.count, &terms_);
  Parcels parcels;
  for (size_t n = 0; n < tasks_.size(); ++n) {
    const Task& task = tasks_[n];
    const auto sums_for = [&](int32 rank) {
      const Stripe units =
          comm::Overlap(StripeOf(product->NumRows(), rank, ranks.Size()), task.region.cols);
      return comm::PartOf(SpanOf(rooms_[n].sums), {Shifted(units, -task.region.cols.first), cols});
    };
    const Stripe units = comm::Overlap(own, task.region.cols);
    const Span<float> place =
        comm::PartOf(SpanOf(terms_), {Shifted(units, task.block * own.count - own.first), cols});
    if (task.rank != ranks.Rank()) {
      parcels.receives.push_back({task.rank, place});
      continue;
    }
    for (int32 rank = 0; rank < ranks.Size(); ++rank) {
      rank == task.rank ? CopyBytes(place, sums_for(rank))
                        : parcels.sends.push_back({rank, sums_for(rank)});
    }
  }
  comm::Exchange(ranks, std::move(parcels.sends), std::move(parcels.receives));
  CuSubMatrix<float> total(comm::PartOf(SpanOf(*product), {own, cols}));
  for (int32 block = 0; block < blocks && own.count > 0; ++block) {
    const CuSubMatrix<float> term = terms_.RowRange(block * total.NumRows(), total.NumRows());
    block == 0 ? total.CopyFromMat(term) : total.AddMat(1, term);
  }
  comm::GatherRows(ranks, SpanOf(*product));
}

void BatchTotals::Multiply(const States& hidden, const States& visible, States* product) {
  if (share_.Ranks().Size() == 1)
    return MultiplyStates(visible, kTrans, hidden, kNoTrans, product, kTrans);
  if (tasks_.empty()) ListTasks(hidden.NumCols());
  SumOwnTasks(hidden, visible);
  AddBlocks(product);
}

}  // namespace kaldi::internal::rbm
