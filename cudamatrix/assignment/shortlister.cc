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
  Runner{&device_}.Teams(pick.Shape(count), pick);
  for (const double size : sizes.Download()) largest_size_ = std::max(largest_size_, size);
  return lists.Download();
}

template class DenseShortlister<float>;
template class DenseShortlister<double>;

SparseShortlister::SparseShortlister(const PairLists& lists, double largest_size)
    : lists_(lists), noise_(RankingNoise(lists.NumCols())) {
  largest_size_ = largest_size;
}

std::vector<Partner> SparseShortlister::Pick(const std::vector<int32>& rows,
                                             const std::vector<double>& v, double loudness) {
  const Ranking ranking{v.data(), noise_.data(), loudness, ++passes_};
  std::vector<Partner> picked(rows.size() * kShortlistLength, {kInfinity<double>, 0});
  for (size_t n = 0; n < rows.size(); ++n) {
    const Ranking rank = ranking.OfRow(rows[n]);
    Partner* const list = &picked[n * kShortlistLength];
    std::array<double, kShortlistLength> keys;
    keys.fill(kInfinity<double>);
    int32 length = 0;
    for (const Partner& partner : lists_[rows[n]]) {
      const double key = rank(partner.index, partner.cost);
      if (key >= keys.back()) continue;
      int32 place = std::min(length++, kShortlistLength - 1);
      for (; place > 0 && key < keys[place - 1]; --place) {
        keys[place] = keys[place - 1];
        list[place] = list[place - 1];
      }
      keys[place] = key;
      list[place] = partner;
    }
    if (n % 256 == 0) ThrowIfInterrupted();
  }
  return picked;
}

}  // namespace kaldi::internal::assign
