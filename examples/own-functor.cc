// Fits a vector with Adam, whose whole update is one pass over memory. Compile it as C++20, with
// nvcc (-x cu) for it to run on a GPU.
#include <cmath>
#include <iostream>

#include "cudamatrix/cu-functor.h"
#include "cudamatrix/cu-matrix-lib.h"

using namespace kaldi;

struct AdamStep {
  float rate;

  CUMATRIX_HOST_DEVICE void operator()(float& weight, float& mean, float& square,
                                       float target) const {
    const float gradient = weight - target;
    mean += 0.1F * (gradient - mean);
    square += 0.01F * (gradient * gradient - square);
    weight -= rate * mean / (std::sqrt(square) + 1e-8F);
  }
};

struct LargestError {
  using Total = float;

  CUMATRIX_HOST_DEVICE float Start() const { return 0; }
  CUMATRIX_HOST_DEVICE float Add(float total, float x, float y) const {
    return Merge(total, std::abs(x - y));
  }
  CUMATRIX_HOST_DEVICE float Merge(float a, float b) const { return a > b ? a : b; }
};

int main() try {
  CuDevice::Instantiate().SelectGpuId("optional");
  constexpr int32 kDim = 10000;
  CuVector<float> target(kDim), weights(kDim), mean(kDim), square(kDim);
  CuRand<float>(1).RandGaussian(&target);

  for (int step = 0; step < 300; ++step) {
    cu::Map(AdamStep{0.1F}, cu::Update(&weights), cu::Update(&mean), cu::Update(&square),
            cu::Read(target));
  }
  const float error = cu::Reduce(LargestError{}, cu::Read(weights), cu::Read(target));
  std::cout << "largest error: " << error << '\n';
  return error < 0.01 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
