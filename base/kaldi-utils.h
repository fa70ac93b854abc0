// Small helpers for characters, bytes and classes.
#pragma once

#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <string>

namespace kaldi {

/// # Small helpers

/// A character as messages show it: `'a'`, or `[character 10]` if it cannot be printed.
std::string CharToString(const char& c);

/// 1 on a little-endian machine, and otherwise 0.
inline int MachineIsLittleEndian() { return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 1 : 0; }

/// Suspends the calling thread.
void Sleep(double seconds);

namespace internal {

inline void ReverseBytes(void* first, int count) {
  std::reverse(static_cast<char*>(first), static_cast<char*>(first) + count);
}

}  // namespace internal
}  // namespace kaldi

/// These reverse the byte order of a variable of 2, 4 or 8 bytes.
#define KALDI_SWAP2(x) ::kaldi::internal::ReverseBytes(&(x), 2)
#define KALDI_SWAP4(x) ::kaldi::internal::ReverseBytes(&(x), 4)
#define KALDI_SWAP8(x) ::kaldi::internal::ReverseBytes(&(x), 8)

/// Deletes a class's copy constructor and copy assignment.
#define KALDI_DISALLOW_COPY_AND_ASSIGN(Class) \
  Class(const Class&) = delete;               \
  Class& operator=(const Class&) = delete

/// Forms of `static_assert`.
#define KALDI_COMPILE_TIME_ASSERT static_assert
#define KALDI_ASSERT_IS_INTEGER_TYPE(T) static_assert(std::numeric_limits<T>::is_integer)
#define KALDI_ASSERT_IS_FLOATING_TYPE(T) \
  static_assert(std::numeric_limits<T>::is_specialized && !std::numeric_limits<T>::is_integer)

/// Allocates aligned memory with `posix_memalign`, and frees it. The address is stored in `*result`
/// and returned, or null is returned if there is no memory.
#define KALDI_MEMALIGN(alignment, bytes, result) \
  (posix_memalign(result, alignment, bytes) == 0 ? *(result) : nullptr)
#define KALDI_MEMALIGN_FREE(memory) std::free(memory)

/// Other names for `strcasecmp`, and for `strtoll` in base 10.
#define KALDI_STRCASECMP strcasecmp
#define KALDI_STRTOLL(text, end) std::strtoll(text, end, 10)
