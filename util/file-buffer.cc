#include "util/file-buffer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <system_error>
#include <utility>

#include "base/kaldi-error.h"
#include "base/number-text.h"

namespace kaldi::internal {
namespace {

constexpr size_t kBufferBytes = size_t{1} << 16;
constexpr const char* kDescriptorFolder = "/proc/self/fd/";

[[noreturn]] void ThrowSystemError(const char* doing) {
  const std::string cause = std::generic_category().message(errno);
  CUMATRIX_THROW << "cannot " << doing << ": " << cause;
}

// The file that a chain of symbolic links ends at, which need not exist.
std::filesystem::path FollowLinks(std::filesystem::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  for (int i = 0; i < kMaxLinks && std::filesystem::is_symlink(path, error); ++i) {
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  }
  return path;
}

// Tries create(path) on unused names beside `file`, and returns the one that worked.
template <class Create>
std::string CreateBeside(const std::filesystem::path& file, const Create& create) {
  for (int attempt = 0;; ++attempt) {
    std::string path = file.parent_path() / (".cumatrix-" + std::to_string(getpid()) + "-" +
                                             std::to_string(attempt) + ".tmp");
    if (create(path.c_str())) return path;
    if (errno != EEXIST) ThrowSystemError("create a file in its folder");
  }
}

// Such a name may lead to a file that the shell has opened, which must not be replaced.
std::optional<int32> NamedDescriptor(std::string_view filename) {
  if (filename == "-" || filename == "/dev/stdout") return STDOUT_FILENO;
  if (filename == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", kDescriptorFolder}) {
    if (filename.starts_with(folder)) return ParseNumber<int32>(filename.substr(folder.size()));
  }
  return std::nullopt;
}

}  // namespace

ReadBuffer::ReadBuffer(const std::string& filename) : bytes_(kBufferBytes) {
  descriptor_ = filename == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : open(filename.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) ThrowSystemError("open for reading");
  setg(bytes_.data(), bytes_.data(), bytes_.data());
}

ReadBuffer::~ReadBuffer() { close(descriptor_); }

std::string_view ReadBuffer::Peek(size_t count) {
  size_t held = egptr() - gptr();
  while (held < count) {
    std::memmove(bytes_.data(), gptr(), held);
    setg(bytes_.data(), bytes_.data(), bytes_.data() + held);
    const ssize_t got = read(descriptor_, egptr(), bytes_.size() - held);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) ThrowSystemError("read");
    held += std::max<ssize_t>(got, 0);
    setg(bytes_.data(), bytes_.data(), bytes_.data() + held);
  }
  return {gptr(), std::min(held, count)};
}

ReadBuffer::int_type ReadBuffer::underflow() {
  return Peek(1).empty() ? traits_type::eof() : traits_type::to_int_type(*gptr());
}

WriteBuffer::WriteBuffer(const std::string& filename) : bytes_(kBufferBytes) {
  struct stat old {};
  const bool exists = stat(filename.c_str(), &old) == 0;
  if (const auto named = NamedDescriptor(filename)) {
    std::cout.flush();
    descriptor_ = fcntl(*named, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(filename.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (exists ? access(filename.c_str(), W_OK) == 0 : errno == ENOENT) {
    OpenTemporary(filename);
    if (descriptor_ >= 0 && exists) fchmod(descriptor_, old.st_mode & ACCESSPERMS);
  }
  if (descriptor_ < 0) ThrowSystemError("open for writing");
  setp(bytes_.data(), bytes_.data() + bytes_.size());
}

void WriteBuffer::OpenTemporary(const std::string& filename) {
  final_path_ = std::filesystem::absolute(FollowLinks(filename));  // The process may chdir.
  // A file with no name leaves nothing behind if the process is killed. Not every system has them.
  if (access(kDescriptorFolder, X_OK) == 0) {
    descriptor_ =
        open(final_path_.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, DEFFILEMODE);
  }
  if (descriptor_ >= 0) return;
  temporary_path_ = CreateBeside(final_path_, [this](const char* path) {
    descriptor_ = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    return descriptor_ >= 0;
  });
}

WriteBuffer::~WriteBuffer() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

void WriteBuffer::Commit() {
  sync();
  if (!final_path_.empty() && temporary_path_.empty()) {
    const std::string unnamed = kDescriptorFolder + std::to_string(descriptor_);
    temporary_path_ = CreateBeside(final_path_, [&](const char* path) {
      return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (close(std::exchange(descriptor_, -1)) != 0) ThrowSystemError("write");
  if (temporary_path_.empty()) return;
  if (std::rename(temporary_path_.c_str(), final_path_.c_str()) != 0) ThrowSystemError("replace");
  temporary_path_.clear();
}

void WriteBuffer::Write(const char* data, size_t count) {
  while (count > 0) {
    const ssize_t written = write(descriptor_, data, count);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) ThrowSystemError("write");
    data += written;
    count -= written;
  }
}

int WriteBuffer::sync() {
  Write(pbase(), pptr() - pbase());
  setp(pbase(), epptr());
  return 0;
}

WriteBuffer::int_type WriteBuffer::overflow(int_type c) {
  sync();
  return c == traits_type::eof() ? traits_type::not_eof(c) : sputc(traits_type::to_char_type(c));
}

std::streamsize WriteBuffer::xsputn(const char* data, std::streamsize count) {
  if (count < static_cast<std::streamsize>(kBufferBytes))
    return std::streambuf::xsputn(data, count);
  sync();
  Write(data, count);
  return count;
}

}  // namespace kaldi::internal
