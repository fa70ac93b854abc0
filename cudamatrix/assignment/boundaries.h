// Passes N x N matrices between the ranks that hold adjacent frames.
#pragma once

#include "cudamatrix/assignment/cost-source.h"
#include "cudamatrix/comm/buffers.h"

namespace kaldi::internal::assign {

/// Each is the first matrix of its stack. One with no data does not travel, and nor does one whose
/// neighbour there is not.
template <class T>
struct Crossing {
  Stack<T> to_before = {}, to_after = {}, from_before = {}, from_after = {};
};

/// Every rank must call it.
template <class T>
void Cross(const ProblemSize& size, const Crossing<T>& crossing) {
  const auto parcels = [&](const Stack<T>& before, const Stack<T>& after) {
    std::vector<comm::Parcel> listed;
    for (const auto& [step, matrix] : {std::pair(-1, before), {1, after}}) {
      if (matrix.data == nullptr || !(step < 0 ? size.HasRankBefore() : size.HasRankAfter()))
        continue;
      const Span<T> span{matrix.data, size.points, size.points, size.points, size.device};
      listed.push_back({size.ranks.Rank() + step, span});
    }
    return listed;
  };
  comm::Exchange(size.ranks, parcels(crossing.to_before, crossing.to_after),
                 parcels(crossing.from_before, crossing.from_after));
}

/// Matrix `index` of the stack, or else one with no data.
template <class T>
Stack<T> MatrixIf(bool is_wanted, const Stack<T>& stack, int32 index = 0) {
  return is_wanted ? stack.From(index) : Stack<T>{};
}

}  // namespace kaldi::internal::assign
