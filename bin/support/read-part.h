#pragma once

#include "base/interruption.h"
#include "cudamatrix/cu-dense-vector.h"
#include "util/array-in-parts.h"

namespace kaldi::tool {

/// Fills `part`, on any device, with the elements from `first` on. The host holds few at a time.
template <class Real>
void ReadPart(internal::ArrayInParts* file, int64 first, CuVectorBase<Real>* part) {
  const int32 step = std::min(1 << 19, part->Dim());
  Vector<Real> staged(part->IsOnGpu() ? step : 0, kUndefined);
  for (int32 done = 0, count = 0; done < part->Dim(); done += count) {
    count = std::min(step, part->Dim() - done);
    SubVector<Real> values(part->IsOnGpu() ? staged.Data() : part->Data() + done, count);
    file->Read(first + done, &values);
    if (part->IsOnGpu()) part->Range(done, count).CopyFromVec(values);
    internal::ThrowIfInterrupted();
  }
}

}  // namespace kaldi::tool
