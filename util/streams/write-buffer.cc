#include "util/streams/write-buffer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <system_error>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/streams/system.h"

namespace kaldi::internal {
namespace {

constexpr const char* kDescriptorFolder = "/proc/self/fd/";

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

/// Writes to what cannot be replaced, such as a terminal or a pipe.
class DirectWriter : public WriteBuffer {
 public:
  explicit DirectWriter(int descriptor) : file_(descriptor) {
    if (!file_.IsOpen()) ThrowSystemError("open for writing");
  }

 protected:
  void Drain(std::string_view first, std::string_view second) override {
    file_.WriteAll(first, second);
  }
  void Finish() override {
    if (!file_.Close()) ThrowSystemError("write");
  }

 private:
  Descriptor file_;
};

/// Writes under a temporary name, and then renames.
class ReplacingWriter : public WriteBuffer {
 public:
  /// `old` is null if there is no such file yet.
  ReplacingWriter(const std::string& path, const struct stat* old)
      : final_path_(std::filesystem::absolute(FollowLinks(path))) {  // The process may chdir.
    // A file with no name leaves nothing behind if the process is killed. Not every system has
    // them.
    if (access(kDescriptorFolder, X_OK) == 0) Open(final_path_.parent_path().c_str(), O_TMPFILE);
    if (!file_.IsOpen()) {
      temporary_path_ = CreateBeside(
          final_path_, [this](const char* beside) { return Open(beside, O_CREAT | O_EXCL); });
    }
    if (old != nullptr) fchmod(file_.Number(), old->st_mode & ACCESSPERMS);
  }
  ~ReplacingWriter() override {
    if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
  }

 protected:
  void Drain(std::string_view first, std::string_view second) override {
    file_.WriteAll(first, second);
  }

  int64 MoveTarget(int64 offset, int whence) override {
    return lseek(file_.Number(), offset, whence);
  }

  void Finish() override {
    if (temporary_path_.empty()) {
      const std::string unnamed = kDescriptorFolder + std::to_string(file_.Number());
      temporary_path_ = CreateBeside(final_path_, [&](const char* path) {
        return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
      });
    }
    if (!file_.Close()) ThrowSystemError("write");
    if (std::rename(temporary_path_.c_str(), final_path_.c_str()) != 0) ThrowSystemError("replace");
    temporary_path_.clear();
  }

 private:
  bool Open(const char* path, int flags) {
    file_ = Descriptor(open(path, O_WRONLY | O_CLOEXEC | flags, DEFFILEMODE));
    return file_.IsOpen();
  }

  Descriptor file_;
  std::filesystem::path final_path_;
  std::string temporary_path_;
};

/// While it lasts, a write to a closed pipe fails, where it would have killed the process.
class PipeSignalGuard {
 public:
  PipeSignalGuard() {
    sigemptyset(&signal_);
    sigaddset(&signal_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signal_, &old_mask_);
  }
  ~PipeSignalGuard() {
    const timespec no_wait{};
    if (sigismember(&old_mask_, SIGPIPE) == 0) sigtimedwait(&signal_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr);
  }

 private:
  sigset_t signal_, old_mask_;
};

class CommandWriter : public WriteBuffer {
 public:
  explicit CommandWriter(const std::string& text) : command_(text, Command::kWriteTo) {}

 protected:
  void Drain(std::string_view first, std::string_view second) override {
    try {
      const PipeSignalGuard guard;
      command_.Pipe().WriteAll(first, second);
    } catch (const KaldiFatalError&) {
      command_.CheckSucceeded();
      CUMATRIX_THROW << "the command ended before it had read everything";
    }
  }
  void Finish() override { command_.CheckSucceeded(); }

 private:
  Command command_;
};

}  // namespace

void WriteBuffer::Empty(std::string_view more) {
  const std::string_view held(pbase(), pptr());
  if (!held.empty() || !more.empty()) Drain(held, more);
  drained_ += std::ssize(held) + std::ssize(more);
  setp(pbase(), epptr());
}

int WriteBuffer::sync() {
  Empty();
  return 0;
}

WriteBuffer::int_type WriteBuffer::overflow(int_type c) {
  Empty();
  return c == traits_type::eof() ? traits_type::not_eof(c) : sputc(traits_type::to_char_type(c));
}

// Files and pipes take whole pages fastest, so writes go out in multiples of the buffer. Only what
// is left over is copied.
std::streamsize WriteBuffer::xsputn(const char* data, std::streamsize count) {
  const std::streamsize room = epptr() - pptr();
  if (count < room) return std::streambuf::xsputn(data, count);
  const std::streamsize kept = (count - room) % std::ssize(bytes_);
  Empty({data, data + count - kept});
  return count - kept + std::streambuf::xsputn(data + count - kept, kept);
}

WriteBuffer::pos_type WriteBuffer::seekoff(off_type offset, std::ios::seekdir from,
                                           std::ios::openmode /*mode*/) {
  if (offset == 0 && from == std::ios::cur) return drained_ + (pptr() - pbase());
  Empty();
  const int64 position = MoveTarget(offset, from == std::ios::beg   ? SEEK_SET
                                            : from == std::ios::cur ? SEEK_CUR
                                                                    : SEEK_END);
  if (position >= 0) drained_ = position;
  return position;
}

std::unique_ptr<WriteBuffer> WriteToFile(const std::string& path) {
  if (const auto named = NamedDescriptor(path)) {
    std::cout.flush();
    return std::make_unique<DirectWriter>(fcntl(*named, F_DUPFD_CLOEXEC, 0));
  }
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    return std::make_unique<DirectWriter>(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  }
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) {
    ThrowSystemError("open for writing");
  }
  return std::make_unique<ReplacingWriter>(path, exists ? &old : nullptr);
}

std::unique_ptr<WriteBuffer> WriteToCommand(const std::string& command) {
  return std::make_unique<CommandWriter>(command);
}

}  // namespace kaldi::internal
