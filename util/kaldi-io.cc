#include "util/kaldi-io.h"

#include <exception>
#include <utility>

#include "base/io-funcs.h"
#include "base/number-text.h"
#include "util/file-buffer.h"

namespace kaldi {
namespace {

bool IsStandardStream(const std::string& name) { return name.empty() || name == "-"; }

std::string PathOf(const std::string& name) {
  if (name.find('|') != std::string::npos) {
    CUMATRIX_THROW << "commands in file names are not supported; use '-' and the shell's own pipe";
  }
  return IsStandardStream(name) ? "-" : name;
}

// Such a name promises another format, so it must not get Kaldi's.
void CheckKaldiExtension(const std::string& name) {
  for (const char* extension : {".npy", ".csv", ".tsv", ".gz"}) {
    if (name.ends_with(extension)) {
      CUMATRIX_THROW << "this release writes only Kaldi's formats, not " << extension;
    }
  }
}

void SkipByteOrderMark(Input& input) {
  // Only Peek() further when it may be one: a pipe may have nothing more to give yet.
  if (input.Peek(1) == "\xEF" && input.Peek(3) == "\xEF\xBB\xBF") input.Stream().ignore(3);
}

void RefuseOtherFormats(Input& input) {
  constexpr std::pair<std::string_view, const char*> kSignatures[] = {
      {"\xFF\xFE", "the text is UTF-16; save it as UTF-8"},
      {"\xFE\xFF", "the text is UTF-16; save it as UTF-8"},
      {"\x1F\x8B", "the data is gzipped; unpack it first"},
      {"\x93NUMPY", "this is a NumPy file, and this release reads only Kaldi's formats"}};
  for (const auto& [signature, message] : kSignatures) {
    if (input.Peek(1) == signature.substr(0, 1) && input.Peek(signature.size()) == signature) {
      CUMATRIX_THROW << message;
    }
  }
}

}  // namespace

std::string PrintableRxfilename(const std::string& rxfilename) {
  return IsStandardStream(rxfilename) ? "standard input" : internal::Quoted(rxfilename);
}

std::string PrintableWxfilename(const std::string& wxfilename) {
  return IsStandardStream(wxfilename) ? "standard output" : internal::Quoted(wxfilename);
}

bool internal::ReadBinaryMarker(std::istream& is) {
  bool binary = false;
  if (!InitKaldiInputStream(is, &binary)) {
    CUMATRIX_THROW << (is.eof() ? "the input is cut off in the binary marker"
                                : "this is not a Kaldi object: a zero byte is not followed by 'B'");
  }
  return binary;
}

Input::Input(const std::string& rxfilename, bool* binary) {
  internal::WithContext(PrintableRxfilename(rxfilename), [&] {
    buffer_ = std::make_unique<internal::ReadBuffer>(PathOf(rxfilename));
    stream_.rdbuf(buffer_.get());
    stream_.exceptions(std::ios::badbit);
    SkipByteOrderMark(*this);
    RefuseOtherFormats(*this);
    if (binary != nullptr) *binary = internal::ReadBinaryMarker(stream_);
  });
}

Input::~Input() = default;

std::string_view Input::Peek(size_t count) { return buffer_->Peek(count); }

Output::Output(const std::string& wxfilename, bool binary, bool write_header)
    : name_(PrintableWxfilename(wxfilename)), exceptions_at_open_(std::uncaught_exceptions()) {
  internal::WithContext(name_, [&] {
    CheckKaldiExtension(wxfilename);
    buffer_ = std::make_unique<internal::WriteBuffer>(PathOf(wxfilename));
  });
  stream_.rdbuf(buffer_.get());
  stream_.exceptions(std::ios::badbit);
  if (write_header) InitKaldiOutputStream(stream_, binary);
}

Output::~Output() noexcept(false) {  // NOLINT(bugprone-exception-escape)
  if (std::uncaught_exceptions() <= exceptions_at_open_) Close();
}

bool Output::Close() {
  if (!buffer_) return true;
  const std::unique_ptr<internal::WriteBuffer> buffer = std::move(buffer_);
  const bool failed = stream_.fail();
  stream_.exceptions(std::ios::goodbit);
  stream_.rdbuf(nullptr);
  internal::WithContext(name_, [&] {
    if (failed) CUMATRIX_THROW << "an earlier write failed";
    buffer->Commit();
  });
  return true;
}

}  // namespace kaldi
