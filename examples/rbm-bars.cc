// Trains an RBM on pictures of bars, scores it exactly, and completes a picture from one column.
#include <cmath>
#include <iostream>

#include "cudamatrix/rbm/rbm-lib.h"

using namespace kaldi;

namespace {

constexpr int32 kSide = 4, kPixels = kSide * kSide, kPictures = 1 << kSide;

/// Every picture in which each line is all on or all off, ten times over.
Matrix<float> Bars() {
  Matrix<float> pictures(10 * kPictures, kPixels);
  for (int32 r = 0; r < pictures.NumRows(); ++r) {
    for (int32 c = 0; c < kPixels; ++c) pictures(r, c) = static_cast<float>(r >> (c / kSide) & 1);
  }
  return pictures;
}

Rbm Train(const Matrix<float>& data) {
  CuVector<float> means(kPixels);
  means.AddRowSumMat(1 / static_cast<float>(data.NumRows()), CuMatrix<float>(data));
  Rbm model(kPixels, /*num_hidden=*/8);
  CuRand<float> rand(/*seed=*/1);
  InitializeRbm(means, &rand, &model);

  RbmTrainOptions options;
  options.method = RbmMethod::kPt;
  options.batch_size = 32;
  RbmTrainer trainer(model, means, options);
  RbmBatches batches(data, options.batch_size, /*seed=*/2);
  for (int64 step = 0; step < 4000; ++step) trainer.Step(batches.Batch(step), /*learn_rate=*/0.1F);
  return trainer.Model();
}

/// The mean of many chains, each with the picture's first column held and the rest free.
Vector<float> Complete(const Rbm& model, const VectorBase<float>& picture) {
  constexpr int32 kChains = 200;
  Matrix<float> mask(1, kPixels), start(kChains, kPixels);
  for (int32 line = 0; line < kSide; ++line) mask(0, line * kSide) = 1;
  start.CopyRowsFromVec(picture);
  start.MulColsVec(mask.Row(0));
  RbmChains chains(model, CuMatrix<float>(start), /*seed=*/3, /*num_temperatures=*/10);
  chains.Clamp(CuMatrix<float>(mask));
  chains.Sweep(model, 500);
  Vector<float> mean(kPixels);
  mean.AddRowSumMat(1.0F / kChains, Matrix<float>(chains.Visible()));
  return mean;
}

}  // namespace

int main() {
  CuDevice::Instantiate().SelectGpuId("optional");
  const Matrix<float> data = Bars();
  const Rbm model = Train(data);
  const double score = MeanLogLikelihood(model, ExactLogZ(model), data);
  const double best = -std::log(kPictures);
  const Vector<float> completed = Complete(model, data.Row(5));
  std::cout << "Log-likelihood " << score << ", where the best is " << best << "\nCompleted"
            << completed;
  return score > best - 0.5 && completed.ApproxEqual(data.Row(5), 0.2F) ? 0 : 1;
}
