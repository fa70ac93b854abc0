#include "util/streams/input.h"

#include "base/io-funcs.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/streams/gzip.h"

namespace kaldi {
namespace {

using namespace internal;

// There is one for the process, so that what one Input has read ahead is there for the next.
std::shared_ptr<ReadBuffer>& StandardInput() {
  static std::shared_ptr<ReadBuffer> buffer = Unpacked(ReadFromStandardInput());
  return buffer;
}

std::shared_ptr<ReadBuffer> OpenBuffer(const ExtendedName& name) {
  if (name.kind == ExtendedName::kStandardStream) return StandardInput();
  return Unpacked(name.kind == ExtendedName::kFile ? ReadFromFile(name.text)
                                                   : ReadFromCommand(name.text));
}

}  // namespace

void Input::OpenOrThrow(const std::string& rxfilename, bool* binary) {
  const auto open = [&] {
    const ExtendedName name = ParseRxfilename(rxfilename);
    if (!IsOpen() || name.offset < 0 || !HasOffset() || name.text != name_.text) {
      Close();
      buffer_ = OpenBuffer(name);
    }
    rxfilename_ = rxfilename;
    name_ = name;
    Use(buffer_);
    if (name.offset >= 0) buffer_->SeekTo(name.offset);
    if (name.offset > 0 && buffer_->sgetc() == EOF) {
      CUMATRIX_THROW << "the file ends before this offset, after " << buffer_->Position()
                     << " bytes";
    }
    if (binary == nullptr) return;
    DecodeText();
    *binary = ReadBinaryMarker(stream_);
  };
  try {
    WithContext([&] { return PrintableRxfilename(rxfilename); }, open);
  } catch (...) {
    Close();
    throw;
  }
}

bool Input::Open(const std::string& rxfilename, bool* binary) {
  return SucceedsOrWarns([&] { OpenOrThrow(rxfilename, binary); });
}

bool Input::OpenTextMode(const std::string& rxfilename) {
  return Open(rxfilename) && SucceedsOrWarns([&] { DecodeText(); });
}

std::istream& Input::Stream() {
  if (!IsOpen()) CUMATRIX_THROW << "the Input is not open";
  return stream_;
}

int32 Input::Close() {
  const int32 status = IsOpen() ? buffer_->Close() : 0;
  Use(nullptr);
  return status;
}

void Input::DecodeText() {
  if (HasOffset()) return;
  Use(AsUtf8(buffer_));
  if (name_.kind == ExtendedName::kStandardStream) StandardInput() = buffer_;
}

void Input::Finish() {
  if (!HasOffset() && name_.kind != ExtendedName::kStandardStream) Peek(stream_, false);
}

void Input::ExpectEnd(const char* after) {
  if (HasOffset() || Peek(stream_, false) == EOF) return;
  CUMATRIX_THROW << after << " is followed by " << Quoted(buffer_->Peek(20));
}

void Input::Use(std::shared_ptr<ReadBuffer> buffer) {
  buffer_ = std::move(buffer);
  stream_.exceptions(std::ios::goodbit);
  stream_.rdbuf(buffer_.get());
  if (IsOpen()) stream_.exceptions(std::ios::badbit);
}

}  // namespace kaldi
