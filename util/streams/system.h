// The files, descriptors and child processes under the streams.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/kaldi-types.h"

namespace kaldi::internal {

/// Throws "cannot <doing>: <the text of errno>".
[[noreturn]] void ThrowSystemError(const char* doing);

constexpr const char* kDescriptorFolder = "/proc/self/fd/";

/// The device, the inode and the time of the last write. An inode alone is soon used again.
using FileVersion = std::tuple<dev_t, ino_t, int64, int64>;
/// Nothing unless `path` leads to a regular file.
std::optional<FileVersion> VersionOf(const std::string& path);

/// The absolute path that a chain of symbolic links ends at, where no file need be.
std::filesystem::path FileBehindLinks(const std::string& path);

/// The descriptor that an output such as "-" or "/dev/stderr" means. That may be a file which the
/// shell has opened, and which must not be replaced.
std::optional<int32> NamedDescriptor(std::string_view filename);

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { Close(); }

  int Number() const { return number_; }
  bool IsOpen() const { return number_ >= 0; }
  /// Whether `path` still leads to this file.
  bool IsAt(const std::string& path) const;
  /// Gives 0 only at the end.
  size_t ReadSome(char* data, size_t most, bool may_block = true) const;
  void WriteAll(std::string_view first, std::string_view second = {}) const;
  /// False on failure, with errno set.
  bool Close();

 private:
  int number_;
};

/// A shell command, with a pipe from its output, to its input, or both.
class Command {
 public:
  /// With both, the command leads a process group, and writing to it never blocks.
  enum Direction { kReadFrom, kWriteTo, kBoth };

  /// Throws unless the command is allowed.
  Command(const std::string& text, Direction direction);
  ~Command() { Wait(); }
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;

  /// With both, the one from its output.
  const Descriptor& Pipe() const { return pipe_; }
  /// With both, the one to its input.
  Descriptor& Feed() { return feed_; }
  /// Closes the pipes, and gives the status as waitpid does.
  int32 Wait();
  /// With both: ends its input, gives it that long to end, kills its group if it has not, and
  /// waits. False if it was killed.
  bool EndWithin(double seconds);
  /// Waits, and throws unless the command succeeded.
  void CheckSucceeded();

 private:
  Descriptor pipe_, feed_;
  pid_t process_ = 0;
  int status_ = 0;
};

}  // namespace kaldi::internal
