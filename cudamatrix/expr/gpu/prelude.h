#pragma once

namespace kaldi::internal {

/// The text of a folder's cuda/prelude.cuh with all that it includes, and its SHA-256. The build
/// writes them.
struct Prelude {
  const char *text, *digest;
};

namespace fusion {
extern const Prelude kPrelude;
}

}  // namespace kaldi::internal
