#include "util/streams/input.h"

#include <exception>

#include "base/basic-io.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "base/stream-window.h"
#include "base/timer.h"
#include "util/streams/gzip.h"
#include "util/streams/input-hook.h"

namespace kaldi {
namespace {

using namespace internal;

/// A command that is still writing after this much has been skipped is taken to have no end.
void SkipUnlessEndless(ReadBuffer& buffer) {
  constexpr int64 kMostBytes = int64{1} << 28;
  constexpr double kMostSeconds = 5;
  const int64 last = buffer.Position() + kMostBytes;
  const Timer timer;
  while (buffer.sgetc() != EOF && buffer.Position() < last && timer.Elapsed() < kMostSeconds)
    TakeBuffered(buffer, BufferedBytes(buffer).size());
}

// There is one for the process, so that what one reader has read ahead is there for the next.
struct SharedInput {
  std::shared_ptr<ReadBuffer> buffer = Unpacked(ReadFromStandardInput());
  ExitDuty at_exit{ExitDuty::kCheckInput, [this] {
                     if (buffer->AwaitsCheck())
                       WithContext("standard input", [&] { SkipUnlessEndless(*buffer); });
                   }};
};

std::shared_ptr<ReadBuffer>& StandardInput() {
  static auto* const shared = new SharedInput;
  return shared->buffer;
}

std::shared_ptr<ReadBuffer> OpenBuffer(const ExtendedName& name) {
  if (name.kind == ExtendedName::kStandardStream) return StandardInput();
  return Unpacked(name.kind == ExtendedName::kFile ? ReadFromFile(name.text)
                                                   : ReadFromCommand(name.text));
}

void (*input_hook)(const std::string& path) = nullptr;

ReadClaim ClaimOf(const ExtendedName& name, FileKind kind) {
  if (name.kind == ExtendedName::kCommand) return ReadClaim::OfCommand(name.text, kind);
  const std::string path = name.kind == ExtendedName::kFile ? name.text : "/dev/stdin";
  if (input_hook != nullptr) input_hook(path);
  return {path, kind};
}

}  // namespace

void internal::SetInputHook(void (*hook)(const std::string& path)) { input_hook = hook; }

void InputBase::OpenAs(const std::string& rxfilename, FileKind kind) {
  const auto open = [&] {
    const ExtendedName name = ParseRxfilename(rxfilename);
    if (!IsOpen() || name.offset < 0 || !HasOffset() || name.text != name_.text) {
      Drop();
      claim_ = ClaimOf(name, kind);
      buffer_ = OpenBuffer(name);
      if (name.offset >= 0) CheckWholeFile(name.text);
    }
    rxfilename_ = rxfilename;
    name_ = name;
    Use(buffer_);
    if (name.offset >= 0) buffer_->SeekTo(name.offset);
    if (name.offset > 0 && buffer_->sgetc() == EOF) {
      CUMATRIX_THROW << "the file ends before this offset, after " << buffer_->Position()
                     << " bytes";
    }
  };
  try {
    WithContext([&] { return PrintableRxfilename(rxfilename); }, open);
  } catch (...) {
    Drop();
    throw;
  }
}

void InputBase::CheckWholeFile(const std::string& path) {
  if (!buffer_->IsCheckedAtEnd()) return;
  const auto [fault, is_new] = gzip_faults_.try_emplace(path);
  try {
    if (is_new) buffer_->SeekTo(INT64_MAX);
  } catch (const KaldiFatalError& error) {
    fault->second = error.what();
  }
  if (!fault->second.empty()) CUMATRIX_THROW << fault->second;
}

std::istream& InputBase::Stream() {
  if (!IsOpen()) CUMATRIX_THROW << "the Input is not open";
  return stream_;
}

int32 InputBase::Drop() {
  const int32 status = IsOpen() ? buffer_->Close() : 0;
  Use(nullptr);
  claim_ = {};
  return status;
}

void InputBase::DecodeText() {
  if (HasOffset()) return;
  Use(AsUtf8(buffer_));
  if (IsStandardInput()) StandardInput() = buffer_;
}

void InputBase::CheckRest(Patience patience) {
  if (!IsOpen() || HasOffset()) return;
  // The writer of a pipe would fail if its rest were left unread.
  if (patience == kToTheEnd ? buffer_->HasRandomAccess() : !buffer_->AwaitsCheck()) return;
  if (patience == kToTheEnd || name_.kind == ExtendedName::kFile) {
    buffer_->SeekTo(INT64_MAX);
  } else {
    SkipUnlessEndless(*buffer_);
  }
}

bool InputBase::Finish() {
  if (HasOffset() || IsStandardInput()) return false;
  const bool is_all = Peek(stream_, false) == EOF;
  CheckRest();
  return is_all;
}

void InputBase::ExpectEnd(const char* after) {
  if (HasOffset() || Peek(stream_, false) == EOF) return;
  CUMATRIX_THROW << after << " is followed by " << Quoted(buffer_->Peek(20));
}

void InputBase::Use(std::shared_ptr<ReadBuffer> buffer) {
  buffer_ = std::move(buffer);
  stream_.exceptions(std::ios::goodbit);
  stream_.rdbuf(buffer_.get());
  if (IsOpen()) stream_.exceptions(std::ios::badbit);
}

Input::~Input() noexcept(false) {  // NOLINT(bugprone-exception-escape)
  if (std::uncaught_exceptions() <= exceptions_at_open_) CheckRestByName();
}

void Input::CheckRestByName() {
  if (IsStandardInput()) return;  // As in Finish().
  WithContext([&] { return PrintableRxfilename(Name()); }, [&] { CheckRest(); });
}

void Input::OpenOrThrow(const std::string& rxfilename, bool* binary, FileKind kind) {
  CheckRestByName();
  OpenAs(rxfilename, kind);
  exceptions_at_open_ = std::uncaught_exceptions();
  at_exit_ = ExitDuty(ExitDuty::kCheckInput, [this] { CheckRestByName(); });
  if (binary == nullptr) return;
  try {
    WithContext(PrintableRxfilename(rxfilename), [&] {
      DecodeText();
      *binary = ReadBinaryMarker(Stream());
    });
  } catch (...) {
    Drop();
    throw;
  }
}

bool Input::Open(const std::string& rxfilename, bool* binary) {
  CheckRestByName();  // That failure is not the new name's.
  return SucceedsOrWarns([&] { OpenOrThrow(rxfilename, binary); });
}

bool Input::OpenTextMode(const std::string& rxfilename) {
  return Open(rxfilename) && SucceedsOrWarns([&] { DecodeText(); });
}

int32 Input::Close() {
  try {
    CheckRestByName();
  } catch (const KaldiFatalError& error) {
    const int32 status = Drop();
    if (status == 0) throw;
    error.Dismiss();
    return status;
  }
  return Drop();
}

}  // namespace kaldi
