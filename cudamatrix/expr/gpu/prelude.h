#pragma once

namespace kaldi::internal::fusion {

// The text of cuda/prelude.cuh with all that it includes, and its SHA-256. The build writes them.
extern const char kPreludeText[];
extern const char kPreludeDigest[];

}  // namespace kaldi::internal::fusion
