#include "matrix/device.h"

#include <cstdint>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "matrix/matrix-fwd.h"

namespace kaldi::internal {

const Device& HostTraits::DeviceForNewObjects() { return CpuDevice(); }

void CheckNotCapturing(const Device& device, const char* what) {
  if (device.IsCapturing()) {
    CUMATRIX_THROW << what << " waits for the GPU, so it cannot be captured in a CUDA graph";
  }
}

void CopyBytes(const Device& to, const Device& from, const ByteCopy& copy) {
  if (AreSameDevice(&to, &from)) return to.Copy(copy);
  if (to.IsGpu() && from.IsGpu()) {
    for (const Device* gpu : {&to, &from}) CheckNotCapturing(*gpu, "a copy between two GPUs");
    from.Synchronize();
    to.CopyFromPeer(from, copy);
    return to.Synchronize();
  }
  const Device& gpu = to.IsGpu() ? to : from;
  CheckNotCapturing(gpu, "a copy between the host and the GPU");
  gpu.Copy(copy);
  gpu.Synchronize();
}

Buffer::Buffer(const char* call, const Device& device, Extent shape, size_t element_bytes) {
  if (shape.rows == 0 || shape.cols == 0) return;
  const double bytes = static_cast<double>(shape.rows) * static_cast<double>(shape.cols) *
                       static_cast<double>(element_bytes);
  std::string cause = "the size overflows the address space";
  try {
    if (bytes < static_cast<double>(PTRDIFF_MAX)) {
      MemoryBlock block = device.Allocate(shape.rows * shape.cols * element_bytes);
      memory_ = {block.memory, Release{&device, std::move(block.owner)}};
      return;
    }
  } catch (const OutOfMemoryError& error) {
    cause = error.what();
  }
  CUMATRIX_THROW_AS(OutOfMemoryError)
      << call << ": cannot allocate " << shape.rows << " x " << shape.cols << " elements ("
      << ByteCountText(bytes) << ") on " << device.Name() << ": " << cause;
}

}  // namespace kaldi::internal
