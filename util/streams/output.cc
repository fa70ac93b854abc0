#include "util/streams/output.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <exception>
#include <iostream>
#include <utility>

#include "base/basic-io.h"
#include "base/kaldi-error.h"
#include "util/streams/gzip.h"
#include "util/streams/replacement.h"

namespace kaldi {

using namespace internal;

Output::Output() = default;

Output::Output(const std::string& wxfilename, bool binary, bool write_header) {
  OpenOrThrow(wxfilename, binary, write_header);
}

Output::~Output() noexcept(false) {  // NOLINT(bugprone-exception-escape)
  if (std::uncaught_exceptions() <= exceptions_at_open_) Close();
}

std::unique_ptr<WriteBuffer> Output::OpenTarget(const std::string& wxfilename, FileKind kind) {
  const ExtendedName name = ParseWxfilename(wxfilename);
  if (name.kind == ExtendedName::kCommand) return WriteToCommand(name.text);
  if (const auto named = NamedDescriptor(name.kind == ExtendedName::kFile ? name.text : "-")) {
    std::cout.flush();
    return WriteToDescriptor(Descriptor(fcntl(*named, F_DUPFD_CLOEXEC, 0)), /*can_seek=*/false);
  }
  if (struct stat old{}; stat(name.text.c_str(), &old) == 0 && !S_ISREG(old.st_mode)) {
    return WriteToDescriptor(Descriptor(open(name.text.c_str(), O_WRONLY | O_CLOEXEC)),
                             /*can_seek=*/false);
  }
  auto replacement = std::make_unique<Replacement>(name.text, kind);
  auto file = WriteToDescriptor(replacement->Duplicate(), /*can_seek=*/true);
  replacement_ = std::move(replacement);
  return file;
}

void Output::OpenOrThrow(const std::string& wxfilename, bool binary, bool write_header,
                         FileKind kind) {
  Close();
  WithContext(PrintableWxfilename(wxfilename), [&] { buffer_ = OpenTarget(wxfilename, kind); });
  if (Extension(wxfilename).is_gzip) buffer_ = Gzipped(std::move(buffer_));
  wxfilename_ = wxfilename;
  exceptions_at_open_ = std::uncaught_exceptions();
  at_exit_ = ExitDuty(ExitDuty::kKeepOutput, [this] { Close(); });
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

std::unique_ptr<Replacement> Output::Complete() {
  const std::unique_ptr<WriteBuffer> buffer = std::move(buffer_);
  std::unique_ptr<Replacement> replacement = std::move(replacement_);
  const bool failed = stream_.fail();
  Drop();
  WithContext(PrintableWxfilename(wxfilename_), [&] {
    if (failed) CUMATRIX_THROW << "an earlier write failed";
    buffer->Commit();
    if (replacement) replacement->Prepare();
  });
  return replacement;
}

bool Output::Close() {
  if (!IsOpen()) return true;
  if (const auto replacement = Complete())
    WithContext(PrintableWxfilename(wxfilename_), [&] { replacement->Publish(); });
  return true;
}

void Output::CloseWithList(Output* list) {
  const auto archive_file = Complete(), list_file = list->Complete();
  WithContext(PrintableWxfilename(wxfilename_),
              [&] { Replacement::PublishPair(*archive_file, *list_file); });
}

void Output::Drop() {
  stream_.exceptions(std::ios::goodbit);
  stream_.rdbuf(nullptr);
  buffer_.reset();
  replacement_.reset();
  at_exit_ = {};
}

}  // namespace kaldi
