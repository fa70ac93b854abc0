// Keeps what is slow to make in a folder, for later processes. Whatever goes wrong, an entry is
// only not found or not kept.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/kaldi-types.h"

namespace kaldi::internal {

/// Any number of threads and processes may share the folder. It is used only if it belongs to this
/// user and nobody else can write to it, since entries may be code.
class DiskCache {
 public:
  /// With an empty `folder` nothing is kept.
  DiskCache(std::filesystem::path folder, int64 most_bytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  /// `name` within CUMATRIX_CACHE_DIR, or else within cumatrix/ of the user's folder for caches.
  static std::filesystem::path UsualFolder(const std::string& name);

  std::optional<std::string> Find(std::string_view key) const;
  /// Removes the entries that were used longest ago, to stay within the size.
  void Keep(std::string_view key, std::string_view value) const;

 private:
  bool IsPrivate() const;
  std::filesystem::path PathOf(std::string_view key) const;
  void Trim() const;

  std::filesystem::path folder_;
  int64 most_bytes_;
};

}  // namespace kaldi::internal
