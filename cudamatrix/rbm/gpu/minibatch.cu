#include "cudamatrix/rbm/gpu/minibatch.h"

#include "cudamatrix/gpu/launch.cuh"
#include "kernels/cuda/product.cuh"
#include "kernels/ops/draws.h"

namespace kaldi::internal::rbm {
namespace {

using Narrow = gpu::Tiling<gpu::PlainTile<float, 8, 16, 2, 2>, 4, 4, 2>;
using Square = gpu::Tiling<gpu::PlainTile<float, 16, 8, 2, 4>, 4, 4, 2>;

template <class Plan>
gpu::TileGrid GridOf(const Span<float>& c) {
  return {LowWord(DivideRoundingUp(c.rows, Plan::Tile::kRows)),
          LowWord(DivideRoundingUp(c.cols, Plan::Tile::kCols))};
}

template <class Plan>
int64 TilesOf(const Span<float>& c) {
  return int64{GridOf<Plan>(c).down} * GridOf<Plan>(c).across;
}

struct FinishLayer {
  const float* bias;
  Span<float> states, means;
  PhiloxKeys keys;
  uint64 call, first_element;

  template <class Tile>
  __device__ __forceinline__ void operator()(const gpu::TiledProduct<float>& p, const Tile& tile,
                                             int32 top, int32 left, float /*old_weight*/) const {
    static_assert(Tile::kSumRuns == 1);
#pragma unroll
    for (int k = 0; k < Tile::kSumRows * Tile::kRun; ++k) {
      const int64 row = top + tile.RowOf(k / Tile::kRun);
      const int32 col = left + tile.ColOf(0) + k % Tile::kRun;
      const uint64 element = first_element + row * p.b.lines + col;
      const PhiloxBlock<uint32> words = Philox(keys, call, element / 4);
      const uint32 even = element & 2 ? words.at[2] : words.at[0];
      const uint32 odd = element & 2 ? words.at[3] : words.at[1];
      const float input =
          AddBlockOfProduct(0.0F, 1.0F, tile.sums[k / Tile::kRun][0].at[k % Tile::kRun]);
      float state, mean;
      op::SigmoidBinarize<float>{}(element & 1 ? odd : even, state, mean, input,
                                   __ldg(bias + min(col, p.b.lines - 1)));
      if (row < states.rows && col < states.cols) states.data[row * states.stride + col] = state;
      if (row < means.rows && col < means.cols) means.data[row * means.stride + col] = mean;
    }
  }
};

template <class Plan>
void LaunchLayer(const MinibatchLayer& layer, const RandomSource& source) {
  const Product<float>& p = layer.inputs;
  gpu::Launch(gpu::ProductKernel<Plan, FinishLayer>, TilesOf<Plan>(p.c),
              {Plan::Tile::kThreads, Plan::kSharedBytes},
              gpu::TiledProduct<float>{gpu::FactorOf(p.a, p.a_trans == kNoTrans),
                                       gpu::FactorOf(p.b, p.b_trans == kTrans), p.InnerDim()},
              GridOf<Plan>(p.c),
              FinishLayer{layer.bias, layer.states, layer.means, PhiloxKeys(source.seed),
                          source.call, static_cast<uint64>(source.first_element)});
}

}  // namespace

bool IsMinibatch(const Product<float>& inputs) {
  return inputs.InnerDim() <= kProductBlock &&
         TilesOf<Square>(inputs.c) <= gpu::Card::Current().Multiprocessors();
}

void InferMinibatch(const MinibatchLayer& layer, const RandomSource& source) {
  TilesOf<Narrow>(layer.inputs.c) <= gpu::Card::Current().Multiprocessors()
      ? LaunchLayer<Narrow>(layer, source)
      : LaunchLayer<Square>(layer, source);
}

}  // namespace kaldi::internal::rbm
