// OpenBLAS is loaded on first use, because linking it starts its threads in every process.
#pragma once

#include <string>

namespace kaldi::internal {

/// Such as "cblas_sgemm". Null if OpenBLAS is not to be had, or has no room to start.
void* FindInOpenBlas(const std::string& routine);

/// Lasts for one call. OpenBLAS maps a large buffer for each caller, and tries forever if that
/// fails, so under a limit on memory it may be called only while there is room.
class OpenBlasCall {
 public:
  OpenBlasCall();
  ~OpenBlasCall();
  OpenBlasCall(const OpenBlasCall&) = delete;
  OpenBlasCall& operator=(const OpenBlasCall&) = delete;

  bool HasRoom() const;
};

}  // namespace kaldi::internal
