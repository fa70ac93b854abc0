#include "cudamatrix/assignment/shortlister.h"

#include "cudamatrix/assignment/runner.h"

namespace kaldi::internal::assign {
namespace {

int32 NoiseLength(int32 cols) { return cols + (1 << Ranking::kOffsetBits); }

std::vector<double> RankingNoise(int32 cols) {
  std::vector<double> noise(NoiseLength(cols));
  uint64 state = 1;
  for (double& value : noise) {
    state = state * 6364136223846793005U + 1442695040888963407U;  // Knuth's generator.
    value = static_cast<uint32>(state >> 32) * 0x1p-32;
  }
  return noise;
}

/// The pairs of a row that are no worse than all of its old shortlist. It is quick to find them,
/// and there are few to rank.
std::span<const Partner> Contenders(std::span<const Partner> row, std::span<const Partner> old,
                                    Ranking rank, std::vector<Partner>* room) {
  if (old.back().cost == kInfinity<double>) return row;
  double worst = -kInfinity<double>;
  for (const Partner& pair : old) worst = std::max(worst, rank(pair));
  if (room->size() < row.size()) room->resize(row.size());
  Partner* const kept = room->data();
  size_t count = 0;
  for (const Partner& pair : row) {
    kept[count] = pair;
    count += rank(pair) <= worst ? 1 : 0;
  }
  return {kept, count};
}

}  // namespace

template <class Real>
DenseShortlister<Real>::DenseShortlister(const Device& device, Stack<Real> costs, int32 cols)
    : device_(device),
      costs_(costs),
      v_(device, 1, 1, cols),
      noise_(device, 1, 1, NoiseLength(cols)) {
  noise_.Upload(RankingNoise(cols));
}

template <class Real>
std::vector<Partner> DenseShortlister<Real>::Pick(const std::vector<int32>& rows,
                                                  const std::vector<double>& v, double loudness) {
  const auto count = static_cast<int32>(rows.size());
  const bool is_first = passes_++ == 0;
  OwnedStack<int32> chosen(device_, 1, 1, count);
  const OwnedStack<Partner> lists(device_, count, 1, kShortlistLength);
  const OwnedStack<double> sizes(device_, is_first ? 1 : 0, 1, count);
  chosen.Upload(rows);
  v_.Upload(v);
  const PickShortlists<Real> pick{costs_,      static_cast<int32>(v.size()),
                                  chosen.data, {v_.data, noise_.data, loudness, passes_},
                                  lists,       is_first ? sizes.data : nullptr};
  Runner{&device_}.ThreadGroups(pick.Shape(count), pick);
  for (const double size : sizes.Download()) largest_size_ = std::max(largest_size_, size);
  return lists.Download();
}

template class DenseShortlister<float>;
template class DenseShortlister<double>;

SparseShortlister::SparseShortlister(const PairLists& lists, double largest_size)
    : lists_(lists),
      noise_(RankingNoise(lists.NumCols())),
      latest_(size_t{kShortlistLength} * lists.NumRows(), {kInfinity<double>, 0}) {
  largest_size_ = largest_size;
}

std::vector<Partner> SparseShortlister::Pick(const std::vector<int32>& rows,
                                             const std::vector<double>& v, double loudness) {
  const Ranking ranking{v.data(), noise_.data(), loudness, ++passes_};
  std::vector<Partner> picked(rows.size() * kShortlistLength);
  const auto pick = [&](int64 begin, int64 end) {
    if (IsInterrupted()) return;
    Buckets buckets;
    std::vector<Partner> room;
    for (int64 n = begin; n < end; ++n) {
      const Ranking rank = ranking.OfRow(rows[n]);
      const auto row = Contenders(lists_[rows[n]], ShortlistOf(latest_, rows[n]), rank, &room);
      const auto itself = [](int64 /*n*/, Partner pair) { return pair; };
      Partner* const list = &latest_[size_t{kShortlistLength} * rows[n]];
      buckets.Pick(Solo{}, row.data(), static_cast<int32>(row.size()), itself, rank, list);
      std::copy_n(list, kShortlistLength, &picked[n * kShortlistLength]);
    }
  };
  cpu::ForEachChunk(std::ssize(rows), pick, Buckets::kCount + lists_.NumPairs() / lists_.NumRows());
  ThrowIfInterrupted();
  return picked;
}

}  // namespace kaldi::internal::assign
