#pragma once

#include <type_traits>
#include <utility>

#include "cudamatrix/cu-dense-matrix.h"
#include "matrix/checks.h"
#include "matrix/device.h"

namespace kaldi {

/// A host copy of a Cu matrix, vector or view. Its memory is pinned if that object is on a GPU.
/// Data moves only when you pull or push, and the Cu object must outlive the mirror.
///
/// ```cpp
/// CuMatrix<float> weights(2, 3);
/// HostMirror mirror(weights);  // Starts as a copy.
/// mirror.Host()(0, 0) = 1;     // Host() is a SubMatrix or a SubVector.
/// mirror.Push();               // Host to device.
/// weights.Scale(2);
/// mirror.Pull();               // Device to host.
/// ```
template <class CuObject>
class HostMirror {
  using Real = std::remove_pointer_t<decltype(SpanOf(std::declval<CuObject&>()).data)>;
  using View = std::conditional_t<std::is_base_of_v<CuMatrixBase<Real>, CuObject>, SubMatrix<Real>,
                                  SubVector<Real>>;

 public:
  /// Starts as a copy of `object`.
  explicit HostMirror(CuObject& object) : object_(&object) { Pull(); }

  /// The host copy, as a SubMatrix or a SubVector. It is valid until a Pull finds that the object
  /// was resized.
  View Host() const { return View(host_.span); }

  /// Copies the object to the host, and takes its present size.
  void Pull() {
    PullAsync();
    Wait();
  }
  /// Copies the host's values into the object.
  void Push() {
    PushAsync();
    Wait();
  }

  /// These only queue the copy. Call Wait() before you touch Host() again.
  void PullAsync() {
    const internal::Span<Real>& span = SpanOf(*object_);
    if (span.rows != host_.span.rows || span.cols != host_.span.cols) {
      const internal::Device& device = span.Empty() ? internal::CpuDevice() : *span.device;
      host_ = {"HostMirror", device.StagingMemory(), span.rows, span.cols};
      host_.span.is_vector = span.is_vector;
    }
    if (!span.Empty()) span.device->Copy(internal::BytesToCopy(host_.span, span));
  }
  void PushAsync() {
    static_assert(!std::is_const_v<CuObject>, "a mirror of a const object can only pull");
    const internal::Span<Real>& span = SpanOf(*object_);
    internal::CheckSameShape("HostMirror::Push", host_.span, span);
    if (!span.Empty()) span.device->Copy(internal::BytesToCopy(span, host_.span));
  }
  /// Waits for the queued copies.
  void Wait() const {
    const internal::Device* device = SpanOf(*object_).device;
    if (device == nullptr) return;
    internal::CheckNotCapturing(*device, "a HostMirror");
    device->Synchronize();
  }

 private:
  CuObject* object_;
  internal::Storage<Real> host_;
};

}  // namespace kaldi
