#include "base/kaldi-error.h"

#include <atomic>
#include <iostream>
#include <string_view>

#include "base/version.h"

namespace kaldi {
namespace {

std::atomic<LogHandler> log_handler{nullptr};

std::string& ProgramName() {
  static auto* const name = new std::string;  // Never freed: static destructors may log.
  return *name;
}

std::string SeverityLabel(int severity) {
  switch (severity) {
    case LogMessageEnvelope::kAssertFailed:
      return "ASSERTION_FAILED";
    case LogMessageEnvelope::kError:
      return "ERROR";
    case LogMessageEnvelope::kWarning:
      return "WARNING";
    case LogMessageEnvelope::kInfo:
      return "LOG";
    default:
      return "VLOG[" + std::to_string(severity) + "]";
  }
}

std::string_view FolderAndFile(std::string_view path) {
  const size_t last = path.rfind('/');
  if (last == std::string_view::npos || last == 0) return path;
  return path.substr(path.rfind('/', last - 1) + 1);
}

void Emit(const LogMessageEnvelope& envelope, const std::string& text) {
  if (const LogHandler handler = log_handler.load()) return handler(envelope, text.c_str());
  // One write per line keeps the lines of different threads apart.
  std::ostringstream line;
  line << SeverityLabel(envelope.severity) << " (" << ProgramName() << '[' << CumatrixVersion()
       << "]:" << envelope.func << "():" << FolderAndFile(envelope.file) << ':' << envelope.line
       << ") " << text << '\n';
  std::cerr << line.str();
}

}  // namespace

int32 g_kaldi_verbose_level = 0;

void SetProgramName(const char* name) { ProgramName() = name; }
int32 GetVerboseLevel() {
  return std::atomic_ref(g_kaldi_verbose_level).load(std::memory_order_relaxed);
}
void SetVerboseLevel(int32 level) { std::atomic_ref(g_kaldi_verbose_level).store(level); }
LogHandler SetLogHandler(LogHandler handler) { return log_handler.exchange(handler); }

namespace internal {

void Log::operator&=(const Message& message) const { Emit(envelope, message.Text()); }

void LogAndThrow::operator&=(const Message& message) const {
  const std::string text = message.Text();
  Emit(envelope, text);
  throw KaldiFatalError(text);
}

void FailAssertion(const char* func, const char* file, int32 line, const char* condition) {
  LogAndThrow{{LogMessageEnvelope::kAssertFailed, func, file, line}} &=
      Message() << "Assertion failed in " << func << "(): " << condition;
}

void ThrowWithContext(const std::string& context, const KaldiFatalError& error) {
  const std::string message = context + ": " + error.what();
  if (dynamic_cast<const OutOfMemoryError*>(&error) != nullptr) throw OutOfMemoryError(message);
  throw KaldiFatalError(message);
}

}  // namespace internal
}  // namespace kaldi
