#include "util/streams/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <new>

#include "base/kaldi-error.h"
#include "base/stream-window.h"

namespace kaldi::internal {
namespace {

constexpr std::string_view kSignature = "\x1F\x8B\x08";
constexpr int kGzipWindowBits = MAX_WBITS + 16;
constexpr size_t kMostAtOnce = size_t{1} << 30;  // zlib counts in 32 bits.

class GzipReader : public ReadFilter {
 public:
  explicit GzipReader(std::shared_ptr<ReadBuffer> source) : ReadFilter(std::move(source)) {
    if (inflateInit2(&stream_, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  }
  ~GzipReader() override { inflateEnd(&stream_); }

  bool IsCheckedAtEnd() const override { return true; }

 protected:
  size_t Fill(char* data, size_t most) override {
    most = std::min(most, kMostAtOnce);
    stream_.next_out = reinterpret_cast<Bytef*>(data);
    stream_.avail_out = most;
    while (stream_.avail_out == most && (in_member_ || StartMember())) Inflate();
    return most - stream_.avail_out;
  }

  int64 MoveSource(int64 wanted, int64 current) override {
    if (wanted >= current) return current;
    Source().SeekTo(0);
    in_member_ = false;
    return 0;
  }

 private:
  // Files that were gzipped apart and then joined are one file. Tapes pad them with zeros.
  bool StartMember() {
    while (Source().sgetc() == 0) Source().sbumpc();
    if (Source().sgetc() == EOF) return false;
    if (!Source().StartsWith(kSignature)) CUMATRIX_THROW << "other data follows the gzip data";
    inflateReset(&stream_);
    return in_member_ = true;
  }

  void Inflate() {
    const bool at_end = Source().sgetc() == EOF;
    const std::string_view held = BufferedBytes(Source());
    stream_.next_in = reinterpret_cast<const Bytef*>(held.data());
    stream_.avail_in = held.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    TakeBuffered(Source(), held.size() - stream_.avail_in);
    in_member_ = status != Z_STREAM_END;
    if (status == Z_OK || status == Z_STREAM_END) return;
    if (status == Z_BUF_ERROR && at_end) CUMATRIX_THROW << "the gzip data is cut off";
    CUMATRIX_THROW << "the gzip data is damaged: "
                   << (stream_.msg != nullptr ? stream_.msg : zError(status));
  }

  z_stream stream_{};
  bool in_member_ = false;
};

class GzipWriter : public WriteBuffer {
 public:
  explicit GzipWriter(std::unique_ptr<WriteBuffer> target) : target_(std::move(target)) {
    constexpr int kMemoryLevel = 8;  // zlib's default, which has no name.
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindowBits, kMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~GzipWriter() override { deflateEnd(&stream_); }

 protected:
  void Drain(std::string_view first, std::string_view second) override {
    for (const std::string_view part : {first, second}) {
      for (size_t done = 0; done < part.size(); done += kMostAtOnce) {
        stream_.next_in = reinterpret_cast<const Bytef*>(part.data() + done);
        stream_.avail_in = std::min(part.size() - done, kMostAtOnce);
        Deflate(Z_NO_FLUSH);
      }
    }
  }

  void Finish() override {
    Deflate(Z_FINISH);
    target_->Commit();
  }

 private:
  void Deflate(int flush) {
    std::array<char, 1 << 14> packed;
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(packed.data());
      stream_.avail_out = packed.size();
      deflate(&stream_, flush);
      target_->sputn(packed.data(), std::ssize(packed) - stream_.avail_out);
    } while (stream_.avail_out == 0);
  }

  std::unique_ptr<WriteBuffer> target_;
  z_stream stream_{};
};

}  // namespace

std::shared_ptr<ReadBuffer> Unpacked(std::shared_ptr<ReadBuffer> source) {
  if (!source->StartsWith(kSignature)) return source;
  return std::make_shared<GzipReader>(std::move(source));
}

std::unique_ptr<WriteBuffer> Gzipped(std::unique_ptr<WriteBuffer> target) {
  return std::make_unique<GzipWriter>(std::move(target));
}

}  // namespace kaldi::internal
