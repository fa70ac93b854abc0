#pragma once

#include <functional>

#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/cu-rand-class.h"

namespace kaldi {

/// Minibatches from data that arrives a piece at a time, such as the utterances of a table. It
/// holds the frames on the selected device.
class FrameShuffler {
 public:
  FrameShuffler(int32 batch_size, int32 width, uint64 seed);

  int32 NumFrames() const { return used_; }
  void Add(const CuMatrixBase<float>& frames);

  /// Hands out the frames in a random order, in whole minibatches. The rest wait for more.
  void Drain(const std::function<void(const CuMatrixBase<float>& batch)>& use);

 private:
  CuMatrix<float> frames_, batch_;
  CuRand<float> rand_;
  int32 used_ = 0;
};

}  // namespace kaldi
