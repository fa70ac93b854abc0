#pragma once

#include <algorithm>
#include <string>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/streams/filenames.h"

namespace kaldi::internal {

constexpr size_t kMaxKeyBytes = 4096;

inline bool IsKeyByte(unsigned char c) { return c > ' ' && c != 0x7f && c != 0xff; }

inline std::string QuotedKey(const std::string& key) { return Quoted(key, 80); }

inline void CheckKey(const std::string& key) {
  if (key.empty() || key == "[" || key.size() > kMaxKeyBytes ||
      !std::all_of(key.begin(), key.end(), IsKeyByte)) {
    CUMATRIX_THROW << QuotedKey(key) << " cannot be a key, which is 1 to " << kMaxKeyBytes
                   << " bytes with no white space or control characters";
  }
}

/// Where an error was, such as "'feats.ark', entry 'a'".
inline std::string EntryPlace(const std::string& rxfilename, const std::string& key) {
  return PrintableRxfilename(rxfilename) + ", entry " + QuotedKey(key);
}

}  // namespace kaldi::internal
