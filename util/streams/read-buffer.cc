#include "util/streams/read-buffer.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/kaldi-error.h"
#include "base/stream-window.h"
#include "util/streams/system.h"

namespace kaldi::internal {
namespace {

class FileReader : public ReadBuffer {
 public:
  explicit FileReader(int descriptor) : file_(descriptor) {
    struct stat facts {};
    if (!file_.IsOpen() || fstat(descriptor, &facts) != 0) ThrowSystemError("open for reading");
    if (!S_ISREG(facts.st_mode)) return;
    start_ = lseek(descriptor, 0, SEEK_CUR);  // Standard input may be part of the way through.
    size_ = facts.st_size - start_;
  }

  bool HasRandomAccess() const override { return start_ >= 0; }

 protected:
  size_t Fill(char* data, size_t most) override {
    return file_.ReadSome(data, most, !HasRandomAccess());
  }

  int64 MoveSource(int64 wanted, int64 current) override {
    if (!HasRandomAccess()) return current;
    const int64 reachable = std::min(wanted, size_);
    if (lseek(file_.Number(), start_ + reachable, SEEK_SET) < 0) ThrowSystemError("seek");
    return reachable;
  }

  std::streamsize showmanyc() override { return std::max<int64>(size_ - Position(), 0); }

 private:
  Descriptor file_;
  int64 start_ = -1, size_ = 0;
};

class CommandReader : public ReadBuffer {
 public:
  explicit CommandReader(const std::string& text) : command_(text, Command::kReadFrom) {}

  bool IsCheckedAtEnd() const override { return true; }
  int32 Close() override { return command_.Wait(); }

 protected:
  size_t Fill(char* data, size_t most) override {
    const size_t got = command_.Pipe().IsOpen() ? command_.Pipe().ReadSome(data, most) : 0;
    if (got == 0) command_.CheckSucceeded();
    return got;
  }

 private:
  Command command_;
};

class Utf8Reader : public ReadFilter {
 public:
  Utf8Reader(std::shared_ptr<ReadBuffer> source, const char* encoding)
      : ReadFilter(std::move(source)), converter_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<intptr_t>(converter_) == -1) ThrowSystemError("decode the text");
  }
  ~Utf8Reader() override { iconv_close(converter_); }

 protected:
  size_t Fill(char* data, size_t most) override {
    constexpr size_t kLongestCharacter = 4;
    size_t room = most;
    while (room == most && !Source().Peek(kLongestCharacter).empty()) {
      const std::string_view held = BufferedBytes(Source());
      char* next = const_cast<char*>(held.data());
      size_t left = held.size();
      iconv(converter_, &next, &left, &data, &room);
      if (left == held.size()) CUMATRIX_THROW << "the UTF-16 or UTF-32 text is damaged or cut off";
      TakeBuffered(Source(), held.size() - left);
    }
    return most - room;
  }

 private:
  iconv_t converter_;
};

}  // namespace

// Small reads follow a jump, where the next entry may be small and the one after it elsewhere.
void ReadBuffer::Discard(int64 position) {
  setg(bytes_.data(), bytes_.data(), bytes_.data());
  filled_ = position;
  fill_bytes_ = kMaxPeek;
}

size_t ReadBuffer::FillAndJudge(char* data, size_t most) {
  const bool had_verdict = std::exchange(has_verdict_, true);
  const size_t got = Fill(data, most);
  has_verdict_ = had_verdict || got == 0;
  return got;
}

std::string_view ReadBuffer::Peek(size_t count) {
  count = std::min(count, kMaxPeek);
  size_t held = egptr() - gptr();
  while (held < count) {
    std::memmove(bytes_.data(), gptr(), held);
    setg(bytes_.data(), bytes_.data(), bytes_.data() + held);
    const size_t got = FillAndJudge(egptr(), std::min(fill_bytes_, bytes_.size() - held));
    if (got == 0) break;
    fill_bytes_ = std::min(2 * fill_bytes_, bytes_.size());
    filled_ += static_cast<int64>(got);
    held += got;
    setg(bytes_.data(), bytes_.data(), bytes_.data() + held);
  }
  return {gptr(), std::min(held, count)};
}

bool ReadBuffer::StartsWith(std::string_view bytes) {
  for (size_t length = 1; length <= bytes.size(); ++length) {
    if (Peek(length) != bytes.substr(0, length)) return false;
  }
  return true;
}

void ReadBuffer::SeekTo(int64 position) {
  if (position > filled_ || position < filled_ - (egptr() - eback())) {
    Discard(MoveSource(position, filled_));
    if (filled_ > position) CUMATRIX_THROW << "cannot go back in a pipe";
    while (filled_ < position && underflow() != EOF) setg(eback(), egptr(), egptr());
  }
  setg(eback(), egptr() - std::max<int64>(filled_ - position, 0), egptr());
}

ReadBuffer::int_type ReadBuffer::underflow() {
  return Peek(1).empty() ? traits_type::eof() : traits_type::to_int_type(*gptr());
}

// A long read goes straight to its place.
std::streamsize ReadBuffer::xsgetn(char* data, std::streamsize count) {
  constexpr std::streamsize kLongBytes = 1 << 14;
  if (count - (egptr() - gptr()) < kLongBytes) return std::streambuf::xsgetn(data, count);
  std::streamsize done = std::streambuf::xsgetn(data, egptr() - gptr());
  Discard(filled_);
  while (count - done >= kLongBytes / 4) {
    const auto got = static_cast<std::streamsize>(FillAndJudge(data + done, count - done));
    if (got == 0) return done;
    filled_ += got;
    done += got;
  }
  return done + std::streambuf::xsgetn(data + done, count - done);
}

ReadBuffer::pos_type ReadBuffer::seekoff(off_type offset, std::ios::seekdir from,
                                         std::ios::openmode /*mode*/) {
  const int64 end = Position() + showmanyc();
  offset += from == std::ios::beg ? 0 : from == std::ios::cur ? Position() : end;
  if (offset == Position() && from != std::ios::end) return offset;
  if (offset < 0 || !HasRandomAccess()) return -1;
  SeekTo(offset);
  return Position();
}

ReadBuffer::pos_type ReadBuffer::seekpos(pos_type position, std::ios::openmode mode) {
  return seekoff(position, std::ios::beg, mode);
}

std::unique_ptr<ReadBuffer> ReadFromFile(const std::string& path) {
  return std::make_unique<FileReader>(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

std::unique_ptr<ReadBuffer> ReadFromStandardInput() {
  return std::make_unique<FileReader>(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
}

std::unique_ptr<ReadBuffer> ReadFromCommand(const std::string& command) {
  return std::make_unique<CommandReader>(command);
}

std::shared_ptr<ReadBuffer> AsUtf8(std::shared_ptr<ReadBuffer> source) {
  using namespace std::string_view_literals;
  if (source->StartsWith("\xFF\xFE\0\0"sv) || source->StartsWith("\0\0\xFE\xFF"sv)) {
    return std::make_shared<Utf8Reader>(std::move(source), "UTF-32");
  }
  if (source->StartsWith("\xFF\xFE") || source->StartsWith("\xFE\xFF")) {
    return std::make_shared<Utf8Reader>(std::move(source), "UTF-16");
  }
  if (source->StartsWith("\xEF\xBB\xBF")) TakeBuffered(*source, 3);
  return source;
}

}  // namespace kaldi::internal
