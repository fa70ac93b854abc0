#include "base/kaldi-error.h"

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <mutex>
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

// The message of this thread's latest error, until that is dismissed or the thread carries on with
// a log line. It is an array, since exit() destroys a thread's objects before this is read.
thread_local std::array<char, 2048> unlogged_error{};

void RememberError(const char* message) {
  std::snprintf(unlogged_error.data(), unlogged_error.size(), "%s", message);
}

void ForgetError() { unlogged_error[0] = '\0'; }

/// Dismisses the error that this thread is handling. Gives its message, unless it was dismissed
/// already or is no KaldiFatalError.
std::string TakeCurrentError() {
  try {
    if (const std::exception_ptr current = std::current_exception())
      std::rethrow_exception(current);
  } catch (const KaldiFatalError& error) {
    if (error.IsDismissed()) return "";
    error.Dismiss();
    return error.what();
  } catch (...) {
    return "";
  }
  return "";
}

void LogLine(const LogMessageEnvelope& envelope, const std::string& text) {
  if (envelope.severity <= LogMessageEnvelope::kError) {
    // Kaldi's `catch (...) { KALDI_ERR << "..."; }` counts on the cause being in the log.
    const std::string cause = TakeCurrentError();
    if (text.find(cause) == std::string::npos) Emit(envelope, cause);
  }
  if (std::uncaught_exceptions() == 0) ForgetError();
  Emit(envelope, text);
}

void LogFinalError(const char* func) {
  const std::string cause = std::current_exception() ? TakeCurrentError() : unlogged_error.data();
  if (cause.empty()) return;
  ForgetError();
  // Kaldi's mains print what() and leave its line open.
  if (log_handler.load() == nullptr) std::cerr << '\n';
  Emit({LogMessageEnvelope::kError, func, __FILE__, __LINE__}, cause);
}

void LogAtExit(int status, void* /*unused*/) {
  if (status != 0) LogFinalError("exit");
}

std::atomic<std::terminate_handler> earlier_terminate_handler{nullptr};

[[noreturn]] void LogAndTerminate() {
  if (std::current_exception() || std::uncaught_exceptions() > 0) LogFinalError("terminate");
  if (const std::terminate_handler earlier = earlier_terminate_handler.load()) earlier();
  std::abort();
}

// This waits for the first error, so it follows any handler that main() sets at its start, and
// LogAtExit runs before the destructors of globals, whose log lines would make it forget.
void WatchForTheEnd() {
  static std::once_flag once;
  std::call_once(once, [] {
    on_exit(LogAtExit, nullptr);
    earlier_terminate_handler = std::set_terminate(LogAndTerminate);
  });
}

template <class Error, class... Facts>
[[noreturn]] void ThrowError(const std::string& message, bool is_dismissed, Facts... facts) {
  const Error error(message, facts...);
  if (is_dismissed) error.Dismiss();
  throw Error(error);
}

}  // namespace

KaldiFatalError::KaldiFatalError(const std::string& message) : std::runtime_error(message) {
  WatchForTheEnd();
  RememberError(what());
}

// An error's life ends with its last handler, which may be that of main().
KaldiFatalError::~KaldiFatalError() { RememberError(IsDismissed() ? "" : what()); }

void KaldiFatalError::Dismiss() const {
  std::atomic_ref(is_dismissed_).store(true);
  ForgetError();
}

bool KaldiFatalError::IsDismissed() const { return std::atomic_ref(is_dismissed_).load(); }

int32 g_kaldi_verbose_level = 0;

void SetProgramName(const char* name) { ProgramName() = name; }
int32 GetVerboseLevel() {
  return std::atomic_ref(g_kaldi_verbose_level).load(std::memory_order_relaxed);
}
void SetVerboseLevel(int32 level) { std::atomic_ref(g_kaldi_verbose_level).store(level); }
LogHandler SetLogHandler(LogHandler handler) { return log_handler.exchange(handler); }

// NOLINTBEGIN(misc-unconventional-assign-operator)
void MessageLogger::Log::operator=(const MessageLogger& line) const {
  LogLine(line.envelope_, line.message_.Text());
}

void MessageLogger::LogAndThrow::operator=(const MessageLogger& line) const {
  Log() = line;
  ThrowError<KaldiFatalError>(line.message_.Text(), /*is_dismissed=*/true);
}
// NOLINTEND(misc-unconventional-assign-operator)

void KaldiAssertFailure_(const char* func, const char* file, int32 line, const char* condition) {
  MessageLogger::LogAndThrow() = MessageLogger(LogMessageEnvelope::kAssertFailed, func, file, line)
                                 << "Assertion failed in " << func << "(): " << condition;
}

namespace internal {

void ThrowWithContext(const std::string& context, const KaldiFatalError& error) {
  const std::string message = context + ": " + error.what();
  if (dynamic_cast<const OutOfMemoryError*>(&error) != nullptr)
    ThrowError<OutOfMemoryError>(message, error.IsDismissed());
  if (dynamic_cast<const GpuError*>(&error) != nullptr)
    ThrowError<GpuError>(message, error.IsDismissed());
  if (const auto* refusal = dynamic_cast<const SystemCallError*>(&error))
    ThrowError<SystemCallError>(message, error.IsDismissed(), refusal->number);
  ThrowError<KaldiFatalError>(message, error.IsDismissed());
}

}  // namespace internal
}  // namespace kaldi
