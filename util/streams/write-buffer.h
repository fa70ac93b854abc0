// Stream buffers for output. Unlike the standard ones, they throw an error with its cause.
#pragma once

#include <array>
#include <memory>
#include <streambuf>
#include <string>
#include <string_view>

#include "util/streams/system.h"

namespace kaldi::internal {

/// Destroying it without Commit() drops all that can still be dropped.
class WriteBuffer : public std::streambuf {
 public:
  WriteBuffer() { setp(bytes_.data(), bytes_.data() + bytes_.size()); }
  WriteBuffer(const WriteBuffer&) = delete;
  WriteBuffer& operator=(const WriteBuffer&) = delete;

  void Commit() {
    Empty();
    Finish();
  }

 protected:
  virtual void Drain(std::string_view first, std::string_view second) = 0;
  virtual void Finish() = 0;
  /// As lseek.
  virtual int64 MoveTarget(int64 /*offset*/, int /*whence*/) { return -1; }

  int_type overflow(int_type c) override;
  std::streamsize xsputn(const char* data, std::streamsize count) override;
  int sync() override;
  /// Any buffer tells its position, and a regular file can also move.
  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode mode) override;
  pos_type seekpos(pos_type position, std::ios::openmode mode) override {
    return seekoff(position, std::ios::beg, mode);
  }

 private:
  /// Drains what is held, and then `more`.
  void Empty(std::string_view more = {});

  std::array<char, 1 << 16> bytes_;
  int64 drained_ = 0;
};

/// Throws the cause in errno if `file` is not open.
std::unique_ptr<WriteBuffer> WriteToDescriptor(Descriptor file, bool can_seek);
/// Commit() throws if the command failed.
std::unique_ptr<WriteBuffer> WriteToCommand(const std::string& command);

}  // namespace kaldi::internal
