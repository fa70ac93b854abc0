// Trains a small RBM by contrastive divergence, on the GPU if there is one.
#include <cstdio>

#include "cudamatrix/cu-matrix-lib.h"

using namespace kaldi;

int main() {
  CuDevice::Instantiate().SelectGpuId("optional");
  constexpr int32 kBatch = 64, kVisible = 16, kHidden = 8;
  constexpr float kRate = 0.5F / kBatch;
  CuRand<float> rand(/*seed=*/1);

  // Each row has either its left or its right half on.
  CuMatrix<float> data(kBatch, kVisible);
  data.Range(0, kBatch / 2, 0, kVisible / 2).Set(1);
  data.Range(kBatch / 2, kBatch / 2, kVisible / 2, kVisible / 2).Set(1);

  CuMatrix<float> weights(kHidden, kVisible);
  CuVector<float> hidden_bias(kHidden), visible_bias(kVisible);
  rand.AddGaussNoise(&weights, 0.1F);

  CuMatrix<float> hidden(kBatch, kHidden), states(kBatch, kHidden), rebuilt(kBatch, kVisible);
  CuMatrix<float> rebuilt_hidden(kBatch, kHidden);
  for (int step = 0; step < 200; ++step) {
    hidden.AddMatMat(1, data, kNoTrans, weights, kTrans, 0);
    rand.SigmoidBinarize(hidden, hidden_bias, &states, &hidden);

    rebuilt.AddVecToRows(1, visible_bias, 0);
    rebuilt.AddMatMat(1, states, kNoTrans, weights, kNoTrans, 1);
    rebuilt.Sigmoid(rebuilt);
    rebuilt_hidden.AddVecToRows(1, hidden_bias, 0);
    rebuilt_hidden.AddMatMat(1, rebuilt, kNoTrans, weights, kTrans, 1);
    rebuilt_hidden.Sigmoid(rebuilt_hidden);

    weights.AddMatMat(kRate, hidden, kTrans, data, kNoTrans, 1);
    weights.AddMatMat(-kRate, rebuilt_hidden, kTrans, rebuilt, kNoTrans, 1);
    hidden.AddMat(-1, rebuilt_hidden);
    hidden_bias.AddRowSumMat(kRate, hidden);
    rebuilt.AddMat(-1, data);
    visible_bias.AddRowSumMat(-kRate, rebuilt);
  }

  rebuilt.MulElements(rebuilt);
  const double error = rebuilt.Sum() / (kBatch * kVisible);
  std::printf("mean squared reconstruction error: %.5f (0.25 before training)\n", error);
  return error < 0.01 ? 0 : 1;
}
