// Puts the code that formula-source.h writes in the place of an objective functor. It works on a
// quad of terms at a time, so that rare arguments cost one branch for all four.
//
// The formula's last pass over vectors is the sum of terms that the kernels know. A Code has:
//
//     kByCoordinate  Whether that is its only pass, and each term needs only its own coordinate.
//     Start          All that comes before that pass, in every lane.
//     Fetch, Add     Read the pass's data for one quad, and add that quad's terms.
//     Finish         All that comes after.
#pragma once

#include "cudamatrix/expr/cuda/functions.cuh"
#include "cudamatrix/swarm/cuda/particle.cuh"
#include "cudamatrix/swarm/ops/formula-operands.h"
#include "cudamatrix/swarm/ops/tally.h"

namespace kaldi::internal::swarm {

using fusion::Called, fusion::DividedWith, fusion::Function, fusion::Inlined,
    fusion::QuickReciprocal, fusion::Repeated;

template <class Real>
__device__ __forceinline__ Pack<Real, kQuad> AsPack(const Quad<Real>& quad) {
  return {{quad.at[0], quad.at[1], quad.at[2], quad.at[3]}};
}

template <class Real>
__device__ __forceinline__ Pack<Real, kQuad> ColumnQuad(const Real* column, uint32 k) {
  Quad<Real> quad;
  quad.template Load<true>(column + k, kQuad);
  return AsPack(quad);
}

/// The elements from k on of x[first::spacing]. The first of them exists.
template <class Real>
__device__ __forceinline__ Pack<Real, kQuad> VariableQuad(const Real* x, uint32 dim, uint32 first,
                                                          uint32 spacing, uint32 k) {
  Pack<Real, kQuad> quad;
  const Real* from = x + k * spacing;
#pragma unroll
  for (uint32 i = 0; i < kQuad; ++i) {
    const uint32 offset = first + i * spacing;
    quad.at[i] = i == 0 || k * spacing + offset < dim ? from[offset] : Real{1};
  }
  return quad;
}

template <class Visit>
__device__ __forceinline__ void ForEachQuad(const ThreadGroup& group, uint32 length,
                                            const Visit& visit) {
#pragma unroll 1
  for (uint32 k = kQuad * group.lane; k < length; k += kQuad * group.lanes) visit(k);
}

/// There is a pack of terms for each of the totals. The first term exists.
template <class Total, class... Packs>
__device__ __forceinline__ void AddQuad(Total* slots, uint32 k, uint32 length,
                                        const Packs&... terms) {
#pragma unroll
  for (uint32 i = 0; i < kQuad; ++i) {
    if (i == 0 || k + i < length) slots[i] = slots[i] + Total{{terms.at[i]...}};
  }
}

/// Every lane gets the group's total. All threads of the block must call it.
template <bool kIsInWarp, Reducer kWhich, class Real>
__device__ __forceinline__ Pack<Real, 1> TotalInEveryLane(Real own, const ThreadGroup& group) {
  const Tally<Real, kWhich> part{{own}};
  if constexpr (kIsInWarp) {
    return {{SumInWarp(part, group).at[0]}};
  } else {
    const Real total = SumInGroup(part, group).at[0];
    if (group.lanes <= kWarpLanes) return {{total}};
    __shared__ Real common;  // The barriers of the next SumInGroup come before the next write.
    if (group.lane == 0) common = total;
    __syncthreads();
    return {{common}};
  }
}

template <class Code>
struct Generated;

template <class Real, class Code>
class Terms<Real, Generated<Code>> : public FormulaOperands<Real> {
 public:
  static constexpr bool kByCoordinate = Code::kByCoordinate;

  template <class Use>
  __device__ __forceinline__ void Simplified(const Use& use) const {
    use(*this);
  }
};

template <class Real, class Code>
struct Slots<Real, Generated<Code>> {
  using Total = typename Code::Total;
  using Operands = FormulaOperands<Real>;

  Total at[kQuad] = {Total::OfNone(), Total::OfNone(), Total::OfNone(), Total::OfNone()};

  /// Its data then stays in registers.
  __device__ __forceinline__ void Settle(const Operands& operands, int32 first) {
    is_settled_ = true;
    code_.Fetch(operands, first < Code::Length(operands) ? first : 0);
  }

  template <bool kIsInWarp>
  __device__ __forceinline__ void Start(const Operands& operands, const ThreadGroup& group,
                                        const Real* x) {
    point_ = x;
    code_.template Start<kIsInWarp>(operands, group, x);
  }

  __device__ __forceinline__ void AddCoordinates(const Operands& operands, const Quad<Real>& x,
                                                 int32 col) {
    if (col < Code::Length(operands)) Add(operands, AsPack(x), col);
  }

  __device__ __forceinline__ void AddTerms(const Operands& operands, const ThreadGroup& group,
                                           const Real* x) {
    const auto add = [&](uint32 k) {
      if constexpr (Code::kByCoordinate) {
        Add(operands, VariableQuad(x, operands.dim, 0, 1, k), k);
      } else {
        Add(operands, x, k);
      }
    };
    if (!is_settled_) return ForEachQuad(group, Code::Length(operands), add);
    if (kQuad * group.lane < Code::Length(operands)) add(kQuad * group.lane);
  }

  __device__ __forceinline__ Real Finish(const Operands& operands, const Total& total) {
    return code_.Finish(operands, point_, total);
  }

 private:
  template <class Coordinates>
  __device__ __forceinline__ void Add(const Operands& operands, const Coordinates& x, uint32 k) {
    if (!is_settled_) code_.Fetch(operands, k);
    code_.Add(operands, x, k, at);
  }

  Code code_{};
  const Real* point_ = nullptr;
  bool is_settled_ = false;
};

}  // namespace kaldi::internal::swarm
