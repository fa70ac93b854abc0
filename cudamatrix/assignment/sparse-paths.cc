#include "cudamatrix/assignment/sparse-paths.h"

#include <algorithm>
#include <utility>

#include "base/interruption.h"

namespace kaldi::internal::assign {
namespace {

constexpr auto kIsFarther = [](const auto& a, const auto& b) {
  return (a.distance > b.distance) | ((a.distance == b.distance) & (a.index > b.index));
};

}  // namespace

SparsePaths::SparsePaths(const PairLists& lists, std::vector<double> ceilings, Side* from, Side* to)
    : lists_(lists),
      ceilings_(std::move(ceilings)),
      from_(*from),
      to_(*to),
      distances_(to->Size(), kInfinity<double>),
      steps_(to->Size()) {}

void SparsePaths::Relax(int32 index, double distance) {
  const double base = distance - from_.duals[index];
  if (base + ceilings_[index] < end_.distance) {
    end_ = {base + ceilings_[index], index};
    ends_at_ceiling_ = true;
  }
  for (const Partner& partner : lists_[index]) {
    const auto other = static_cast<int32>(partner.index);
    const double through = (partner.cost - to_.duals[other]) + base;
    if (through >= std::min(distances_[other], end_.distance)) continue;
    if (distances_[other] == kInfinity<double>) reached_.push_back(other);
    distances_[other] = through;
    steps_[other] = {partner.cost, index};
    if (to_.mates[other] < 0) {
      end_ = {through, other};
      ends_at_ceiling_ = false;
    } else {
      queue_.push_back({through, other});
      std::push_heap(queue_.begin(), queue_.end(), kIsFarther);
    }
  }
}

void SparsePaths::Flip(int32 last) {
  while (last >= 0) {
    const auto [cost, taker] = steps_[last];
    to_.mates[last] = taker;
    to_.costs[last] = from_.costs[taker] = cost;
    std::swap(last, from_.mates[taker]);
  }
}

bool SparsePaths::Augment(int32 root) {
  for (const int32 index : reached_) distances_[index] = kInfinity<double>;
  reached_.clear();
  closed_.clear();
  closed_at_.clear();
  queue_.clear();
  end_ = {kInfinity<double>, -1};
  Relax(root, 0);
  while (!queue_.empty() && queue_[0].distance < end_.distance) {
    const auto [distance, index] = queue_[0];
    std::pop_heap(queue_.begin(), queue_.end(), kIsFarther);
    queue_.pop_back();
    if (distances_[index] != distance) continue;
    distances_[index] = -kInfinity<double>;
    closed_.push_back(index);
    closed_at_.push_back(distance);
    Relax(to_.mates[index], distance);
    if (closed_.size() % 256 == 0) ThrowIfInterrupted();
  }
  if (root % 16 == 0) ThrowIfInterrupted();
  if (end_.index < 0) return false;

  from_.duals[root] += end_.distance;
  for (size_t n = 0; n < closed_.size(); ++n) {
    const double lead = std::max(end_.distance - closed_at_[n], 0.0);
    to_.duals[closed_[n]] -= lead;
    from_.duals[to_.mates[closed_[n]]] += lead;
  }
  if (ends_at_ceiling_) from_.duals[end_.index] = ceilings_[end_.index];
  Flip(ends_at_ceiling_ ? std::exchange(from_.mates[end_.index], -1) : end_.index);
  return true;
}

void FitRowDuals(const PairLists& lists, Pairing* pairing) {
  Side& rows = pairing->rows;
  const std::vector<double>& v = pairing->cols.duals;
  for (int32 row = 0; row < rows.Size(); ++row) {
    double least = kInfinity<double>;
    for (const auto& [cost, col] : lists[row]) least = std::min(least, cost - v[col]);
    rows.duals[row] = lists[row].empty() ? 0 : least;
    if (rows.mates[row] >= 0 && rows.costs[row] - v[rows.mates[row]] != least) pairing->Free(row);
  }
}

bool CompletePairing(const PairLists& lists, double reach, Pairing* pairing) {
  Side &rows = pairing->rows, &cols = pairing->cols;
  std::vector<double> ceilings = rows.duals;
  for (double& ceiling : ceilings) ceiling += reach;
  SparsePaths forward(lists, std::move(ceilings), &rows, &cols);
  for (int32 row = 0; row < rows.Size(); ++row) {
    if (rows.mates[row] < 0 && !forward.Augment(row)) return false;
  }
  if (std::count(rows.mates.begin(), rows.mates.end(), -1) > 0) return false;

  // A column that is left over needs a dual of 0, and no other has more.
  std::vector<int32> roots;
  for (int32 col = 0; col < cols.Size(); ++col) {
    if (cols.mates[col] < 0 && cols.duals[col] < 0) roots.push_back(col);
  }
  if (roots.empty()) return true;
  const PairLists of_cols = lists.Transposed();
  SparsePaths backward(of_cols, std::vector<double>(cols.Size()), &cols, &rows);
  for (const int32 col : roots) backward.Augment(col);
  for (double& dual : cols.duals) dual = std::min(dual, 0.0);
  return true;
}

}  // namespace kaldi::internal::assign
