#include "util/streams/output.h"

#include <exception>
#include <utility>

#include "base/io-funcs.h"
#include "base/kaldi-error.h"
#include "util/streams/gzip.h"

namespace kaldi {
namespace {

using namespace internal;

std::unique_ptr<WriteBuffer> OpenTarget(const std::string& wxfilename) {
  const ExtendedName name = ParseWxfilename(wxfilename);
  if (name.kind == ExtendedName::kCommand) return WriteToCommand(name.text);
  auto file = WriteToFile(name.kind == ExtendedName::kFile ? name.text : "-");
  if (Extension(wxfilename).is_gzip) return Gzipped(std::move(file));
  return file;
}

}  // namespace

Output::Output() = default;

Output::Output(const std::string& wxfilename, bool binary, bool write_header) {
  OpenOrThrow(wxfilename, binary, write_header);
}

Output::~Output() noexcept(false) {  // NOLINT(bugprone-exception-escape)
  if (std::uncaught_exceptions() <= exceptions_at_open_) Close();
}

void Output::OpenOrThrow(const std::string& wxfilename, bool binary, bool write_header) {
  Close();
  WithContext(PrintableWxfilename(wxfilename), [&] { buffer_ = OpenTarget(wxfilename); });
  wxfilename_ = wxfilename;
  exceptions_at_open_ = std::uncaught_exceptions();
  stream_.rdbuf(buffer_.get());
  stream_.exceptions(std::ios::badbit);
  if (write_header) InitKaldiOutputStream(stream_, binary);
}

bool Output::Open(const std::string& wxfilename, bool binary, bool write_header) {
  Close();
  return SucceedsOrWarns([&] { OpenOrThrow(wxfilename, binary, write_header); });
}

std::ostream& Output::Stream() {
  if (!IsOpen()) CUMATRIX_THROW << "the Output is not open";
  return stream_;
}

bool Output::Close() {
  if (!IsOpen()) return true;
  const std::unique_ptr<WriteBuffer> buffer = std::move(buffer_);
  const bool failed = stream_.fail();
  Drop();
  WithContext(PrintableWxfilename(wxfilename_), [&] {
    if (failed) CUMATRIX_THROW << "an earlier write failed";
    buffer->Commit();
  });
  return true;
}

void Output::Drop() {
  stream_.exceptions(std::ios::goodbit);
  stream_.rdbuf(nullptr);
  buffer_.reset();
}

}  // namespace kaldi
