// A training step's layers and update, each as one launch.
#include "cudamatrix/rbm/gpu/fused.h"
#include "cudamatrix/rbm/gpu/small-product.cuh"
#include "kernels/ops/draws.h"

namespace kaldi::internal::gpu {
namespace {

struct FinishLayer {
  const float* bias;
  int32 units;
  FourWords words;
  Span<float> states, means;

  __device__ void operator()(int32 row, int32 col, const Four& inputs) const {
    const Four biases = LoadUpTo(units - col, bias + col);
    const PhiloxBlock<uint32> block = words.At(row, col);
    Four drawn, chances;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      op::SigmoidBinarize<float>{}(block.at[i], drawn.at[i], chances.at[i], inputs.at[i],
                                   biases.at[i]);
    }
    StoreInside(states, row, col, drawn);
    StoreInside(means, row, col, chances);
  }
};

/// A line for each unit, and then one that is always on, whose weights are the other layer's bias.
struct CentredUnits {
  Factor units;
  const float* centre;
  float data_weight, model_weight;

  __device__ Four Load(int32 unit, int32 first) const {
    Four four = units.Load(unit, first);
    const float offset = unit < units.size ? centre[unit] : -1;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const float weight = first + i < units.depth / 2 ? data_weight : model_weight;
      op::CentreAndWeigh{}(four.at[i], offset, first + i < units.depth ? weight : 0);
    }
    return four;
  }
};

struct FinishUpdate {
  Span<float> weights, velocity;
  MovingLayer visible, hidden;
  StepSizes sizes;

  __device__ void Move(float& parameter, float& speed, float gradient, float decay) const {
    speed = portable::Fma(sizes.learn_rate, gradient, sizes.momentum * speed);
    op::DecayAndMove{sizes.learn_rate * decay}(parameter, speed);
  }

  __device__ void operator()(int32 row, int32 col, const Four& gradient) const {
    if (row > weights.rows) return;
    const bool is_bias = row == weights.rows;
    float* parameter = (is_bias ? visible.bias : weights.data + row * weights.stride) + col;
    float* speed = (is_bias ? visible.velocity : velocity.data + row * velocity.stride) + col;
    const int32 count = weights.cols - col;
    Four parameters = LoadUpTo(count, parameter), speeds = LoadUpTo(count, speed);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      Move(parameters.at[i], speeds.at[i], gradient.at[i], is_bias ? 0 : sizes.weight_decay);
      if (i == count && !is_bias) Move(hidden.bias[row], hidden.velocity[row], gradient.at[i], 0);
    }
    StoreUpTo(count, parameter, parameters);
    StoreUpTo(count, speed, speeds);
  }
};

}  // namespace

bool IsMinibatch(const Span<float>& weights, const Span<float>& rows) {
  // Past this, cuBLAS's larger tiles save more than its extra launches cost.
  constexpr int64 kMostProducts = 1 << 28;
  const bool has_tensor_cores =
      ArchitectureOf(SmallProductKernel<Factor, Factor, FinishLayer>) >= 80;
  return has_tensor_cores && Factor::Reaches(weights) && Factor::Reaches(rows) &&
         RoundUp(weights.rows, kSmallTile) * RoundUp(weights.cols, kBlockSize) <=
             kMostProducts / RoundUp(rows.rows, kSmallTile);
}

void InferLayer(const BernoulliLayer& layer, const Span<float>& given, const RandomSource& source,
                const Span<float>& states, const Span<float>& means) {
  const Factor rows = Factor::RowsOf(given);
  const Factor units = (layer.is_hidden ? Factor::RowsOf : Factor::ColumnsOf)(layer.weights);
  const auto multiply = [&](auto left, auto right) {
    SmallProduct({rows.size, units.size}, rows.depth, left, right,
                 FinishLayer{layer.bias, units.size, {source, units.size}, states, means});
  };
  if (!rows.HasPacks()) return multiply(rows, units);
  units.HasPacks() ? multiply(FactorOfPacks{rows}, FactorOfPacks{units})
                   : multiply(FactorOfPacks{rows}, units);
}

void FollowGradient(const MovingLayer& visible, const MovingLayer& hidden,
                    const Span<float>& weights, const Span<float>& velocity, StepSizes sizes) {
  const float share = 2 / static_cast<float>(visible.rows.rows);
  SmallProduct({weights.rows + 1, weights.cols + 1}, visible.rows.rows,
               CentredUnits{Factor::ColumnsOf(hidden.rows), hidden.centre, share, -share},
               CentredUnits{Factor::ColumnsOf(visible.rows), visible.centre, 1, 1},
               FinishUpdate{weights, velocity, visible, hidden, sizes});
}

}  // namespace kaldi::internal::gpu
