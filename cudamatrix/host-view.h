#pragma once

#include <mutex>
#include <optional>

#include "base/kaldi-error.h"
#include "matrix/checks.h"
#include "matrix/device.h"

namespace kaldi::internal {

/// Holds the host view to which Mat() or Vec() returns a reference.
template <class View>
class HostView {
 public:
  HostView() = default;
  HostView(const HostView& /*other*/) {}
  HostView& operator=(const HostView&) = delete;

  template <class Real>
  View& Of(const char* call, const Span<Real>& span) const {
    if (IsOnGpu(span.device)) {
      CUMATRIX_THROW << call << ": " << Layout(span) << " is on " << span.device->Name()
                     << "; copy it, or use a HostMirror";
    }
    static std::mutex mutex;  // Several threads may share a const object.
    const std::lock_guard lock(mutex);
    if (!view_ || !AreSameElements(SpanOf(*view_), span)) view_.emplace(span);
    return *view_;
  }

 private:
  mutable std::optional<View> view_;
};

}  // namespace kaldi::internal
