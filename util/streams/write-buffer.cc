#include "util/streams/write-buffer.h"

#include <unistd.h>

#include <csignal>

#include "base/kaldi-error.h"

namespace kaldi::internal {
namespace {

class FileWriter : public WriteBuffer {
 public:
  FileWriter(Descriptor file, bool can_seek) : file_(std::move(file)), can_seek_(can_seek) {}

 protected:
  void Drain(std::string_view first, std::string_view second) override {
    file_.WriteAll(first, second);
  }
  int64 MoveTarget(int64 offset, int whence) override {
    return can_seek_ ? lseek(file_.Number(), offset, whence) : -1;
  }
  void Finish() override {
    if (!file_.Close()) ThrowSystemError("write");
  }

 private:
  Descriptor file_;
  const bool can_seek_;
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

std::unique_ptr<WriteBuffer> WriteToDescriptor(Descriptor file, bool can_seek) {
  if (!file.IsOpen()) ThrowSystemError("open for writing");
  return std::make_unique<FileWriter>(std::move(file), can_seek);
}

std::unique_ptr<WriteBuffer> WriteToCommand(const std::string& command) {
  return std::make_unique<CommandWriter>(command);
}

}  // namespace kaldi::internal
