#pragma once

namespace kaldi::test {

/// These sanitizers reserve terabytes, and keep memory that is freed.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kIsSanitized = true;
#else
constexpr bool kIsSanitized = false;
#endif

}  // namespace kaldi::test
