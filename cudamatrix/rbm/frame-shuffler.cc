#include "cudamatrix/rbm/frame-shuffler.h"

#include <algorithm>

namespace kaldi {

FrameShuffler::FrameShuffler(int32 batch_size, int32 width, uint64 seed)
    : rand_(seed, RandEngine::kPhilox) {
  if (batch_size < 1 || width < 1)
    CUMATRIX_THROW << "FrameShuffler: a minibatch cannot be " << batch_size << " x " << width;
  batch_.Resize(batch_size, width, kUndefined);
}

void FrameShuffler::Add(const CuMatrixBase<float>& frames) {
  const int64 needed = int64{used_} + frames.NumRows();
  internal::CheckLength("the frames to shuffle", needed);
  if (needed > frames_.NumRows()) {
    frames_.Resize(static_cast<int32>(std::min<int64>(needed + needed / 2, INT32_MAX)),
                   batch_.NumCols(), kCopyData);
  }
  frames_.RowRange(used_, frames.NumRows()).CopyFromMat(frames);
  used_ += frames.NumRows();
}

void FrameShuffler::Drain(const std::function<void(const CuMatrixBase<float>&)>& use) {
  if (used_ < batch_.NumRows()) return;
  CuArray<int32> order(used_, kUndefined);
  rand_.RandPermutation(&order);
  for (int32 first = 0;; first += batch_.NumRows()) {
    const int32 rows = std::min(batch_.NumRows(), used_ - first);
    CuSubMatrix<float> batch = batch_.RowRange(0, rows);
    if (rows > 0) batch.CopyRows(frames_, CuSubArray<int32>(order, first, rows));
    if (rows < batch_.NumRows()) {
      used_ = 0;
      return Add(batch);
    }
    use(batch);
  }
}

}  // namespace kaldi
