// An entry's file holds the CRC-32 of the rest, the length of the key, the key, and the value.
#include "util/disk-cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <vector>

#include "util/streams/system.h"

namespace kaldi::internal {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEntryPrefix = "entry-";

std::string BytesOfWord(uint64 word) { return {reinterpret_cast<const char*>(&word), sizeof word}; }

std::string ChecksumOf(std::string_view bytes) {
  return BytesOfWord(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string HeadOf(std::string_view key) { return BytesOfWord(key.size()).append(key); }

}  // namespace

fs::path DiskCache::UsualFolder(const std::string& name) {
  if (const char* chosen = std::getenv("CUMATRIX_CACHE_DIR"))
    return *chosen == 0 ? fs::path() : fs::path(chosen) / name;
  for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", ""}, {"HOME", ".cache"}}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && *base == '/') return fs::path(base) / below / "cumatrix" / name;
  }
  return {};
}

bool DiskCache::IsPrivate() const {
  struct stat status {};
  return stat(folder_.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

fs::path DiskCache::PathOf(std::string_view key) const {
  return folder_ / (std::string(kEntryPrefix) + std::to_string(std::hash<std::string_view>{}(key)));
}

std::optional<std::string> DiskCache::Find(std::string_view key) const {
  if (!IsPrivate()) return std::nullopt;
  const Descriptor file(open(PathOf(key).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (fstat(file.Number(), &status) != 0 || status.st_uid != geteuid() ||
      status.st_size > most_bytes_) {
    return std::nullopt;
  }
  std::string bytes(status.st_size, 0);
  const std::string head = HeadOf(key);
  if (read(file.Number(), bytes.data(), bytes.size()) != status.st_size ||
      bytes.size() < sizeof(uint64)) {
    return std::nullopt;
  }
  const std::string_view entry = std::string_view(bytes).substr(sizeof(uint64));
  if (!entry.starts_with(head) || !bytes.starts_with(ChecksumOf(entry))) return std::nullopt;
  futimens(file.Number(), nullptr);
  return std::string(entry.substr(head.size()));
}

void DiskCache::Keep(std::string_view key, std::string_view value) const {
  std::error_code ignored;
  fs::create_directories(folder_.parent_path(), ignored);
  mkdir(folder_.c_str(), S_IRWXU);
  if (!IsPrivate()) return;
  const fs::path path = PathOf(key);
  std::string partial = path.string() + ".XXXXXX";
  Descriptor file(mkostemp(partial.data(), O_CLOEXEC));
  if (!file.IsOpen()) return;
  const std::string entry = HeadOf(key).append(value), bytes = ChecksumOf(entry) + entry;
  if (write(file.Number(), bytes.data(), bytes.size()) != std::ssize(bytes) || !file.Close() ||
      rename(partial.c_str(), path.c_str()) != 0) {
    unlink(partial.c_str());
  }
  Trim();
}

void DiskCache::Trim() const {
  struct Entry {
    fs::file_time_type used;
    int64 bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error), end; file != end; file.increment(error)) {
    if (!file->path().filename().string().starts_with(kEntryPrefix)) continue;
    const auto bytes = static_cast<int64>(file->file_size(error));
    if (!error) entries.push_back({file->last_write_time(error), bytes, file->path()});
  }
  std::ranges::sort(entries, std::greater{}, &Entry::used);
  int64 total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > most_bytes_) fs::remove(entry.path, error);
  }
}

}  // namespace kaldi::internal
