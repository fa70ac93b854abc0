// Stream buffers for input. Unlike the standard ones, they throw an error with its cause.
#pragma once

#include <array>
#include <memory>
#include <streambuf>
#include <string>
#include <string_view>

#include "base/kaldi-types.h"

namespace kaldi::internal {

class ReadBuffer : public std::streambuf {
 public:
  static constexpr size_t kMaxPeek = 4096;

  ReadBuffer() { Discard(0); }
  ReadBuffer(const ReadBuffer&) = delete;
  ReadBuffer& operator=(const ReadBuffer&) = delete;

  /// The next `count` bytes, or fewer at the end, without taking them.
  std::string_view Peek(size_t count);
  /// It waits for no byte after the first that differs: a pipe may have nothing more to give yet.
  bool StartsWith(std::string_view bytes);

  int64 Position() const { return filled_ - (egptr() - gptr()); }
  /// Any buffer can go forward. It stops at the end.
  void SeekTo(int64 position);
  /// Whether SeekTo takes the same short time for any position.
  virtual bool HasRandomAccess() const { return false; }

  /// Whether reaching the end may yet show a command or gzip data to have been bad.
  bool AwaitsCheck() const { return IsCheckedAtEnd() && !has_verdict_; }
  virtual bool IsCheckedAtEnd() const { return false; }

  /// Gives a command's status, as waitpid does, and otherwise 0.
  virtual int32 Close() { return 0; }

 protected:
  /// Gives at least one byte, or none at the end.
  virtual size_t Fill(char* data, size_t most) = 0;
  /// Moves the source to `wanted` or before it, if it can, and returns where it is now.
  virtual int64 MoveSource(int64 /*wanted*/, int64 current) { return current; }

  int_type underflow() override;
  std::streamsize xsgetn(char* data, std::streamsize count) override;
  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode mode) override;
  pos_type seekpos(pos_type position, std::ios::openmode mode) override;

 private:
  void Discard(int64 position);
  size_t FillAndJudge(char* data, size_t most);

  std::array<char, 1 << 16> bytes_;
  int64 filled_ = 0;
  size_t fill_bytes_ = 0;
  bool has_verdict_ = false;  ///< The end has been reached, or an error thrown.
};

std::unique_ptr<ReadBuffer> ReadFromFile(const std::string& path);
std::unique_ptr<ReadBuffer> ReadFromStandardInput();
/// Reaching the end throws if the command failed.
std::unique_ptr<ReadBuffer> ReadFromCommand(const std::string& command);

/// Decodes another buffer's bytes.
class ReadFilter : public ReadBuffer {
 public:
  explicit ReadFilter(std::shared_ptr<ReadBuffer> source) : source_(std::move(source)) {}
  bool IsCheckedAtEnd() const override { return source_->IsCheckedAtEnd(); }
  int32 Close() override { return source_->Close(); }

 protected:
  ReadBuffer& Source() { return *source_; }

 private:
  std::shared_ptr<ReadBuffer> source_;
};

/// The text of `source` without its byte-order mark, if it has one, and as UTF-8.
std::shared_ptr<ReadBuffer> AsUtf8(std::shared_ptr<ReadBuffer> source);

}  // namespace kaldi::internal
