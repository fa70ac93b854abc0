#pragma once

#include <functional>

#include "cudamatrix/cu-matrix.h"
#include "cudamatrix/cu-rand-class.h"

namespace kaldi {

/// Makes shuffled minibatches, as `rbm-train-cd1-frmshuff` does, from data that arrives a piece at
/// a time, such as the utterances of a table. It holds the frames on the selected device.
class FrameShuffler {
 public:
  FrameShuffler(int32 batch_size, int32 width, uint64 seed);

  /// The number of frames that are waiting.
  int32 NumFrames() const { return used_; }
  /// Adds frames, one in each row.
  void Add(const CuMatrixBase<float>& frames);

  /// Passes the frames to `use` in a random order, in whole minibatches. Those that are left over
  /// wait for more.
  void Drain(const std::function<void(const CuMatrixBase<float>& batch)>& use);

 private:
  CuMatrix<float> frames_, batch_;
  CuRand<float> rand_;
  int32 used_ = 0;
};

}  // namespace kaldi
