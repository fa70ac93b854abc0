// Stream buffers on file descriptors. Unlike the standard ones, they throw an error with its cause.
#pragma once

#include <filesystem>
#include <streambuf>
#include <string>
#include <string_view>
#include <vector>

namespace kaldi::internal {

/// Reads a file, or standard input for "-".
class ReadBuffer : public std::streambuf {
 public:
  explicit ReadBuffer(const std::string& filename);
  ~ReadBuffer() override;
  ReadBuffer(const ReadBuffer&) = delete;
  ReadBuffer& operator=(const ReadBuffer&) = delete;

  /// The next `count` bytes (at most 4096), or fewer at the end, without taking them.
  std::string_view Peek(size_t count);

 protected:
  int_type underflow() override;

 private:
  int descriptor_;
  std::vector<char> bytes_;
};

/// Writes a file, or standard output for "-". A regular file is written under a temporary name, so
/// it keeps its old contents until Commit().
class WriteBuffer : public std::streambuf {
 public:
  explicit WriteBuffer(const std::string& filename);
  ~WriteBuffer() override;
  WriteBuffer(const WriteBuffer&) = delete;
  WriteBuffer& operator=(const WriteBuffer&) = delete;

  void Commit();

 protected:
  int_type overflow(int_type c) override;
  std::streamsize xsputn(const char* data, std::streamsize count) override;
  int sync() override;

 private:
  void OpenTemporary(const std::string& filename);
  void Write(const char* data, size_t count);

  int descriptor_ = -1;
  std::filesystem::path final_path_;
  std::string temporary_path_;
  std::vector<char> bytes_;
};

}  // namespace kaldi::internal
