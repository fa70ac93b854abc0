// Logging and errors.
#pragma once

#include <cstdio>
#include <cstring>
#include <new>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "base/kaldi-dll-exports.h"
#include "base/kaldi-types.h"
#include "base/kaldi-utils.h"

namespace kaldi {

/// What every failure throws. what() holds the message. One that has not been logged is logged if
/// it ends the program.
class KaldiFatalError : public std::runtime_error {
 public:
  explicit KaldiFatalError(const std::string& message);
  KaldiFatalError(const KaldiFatalError&) = default;
  KaldiFatalError& operator=(const KaldiFatalError&) = default;
  ~KaldiFatalError() override;

  const char* KaldiMessage() const { return what(); }
  /// Says that it has been logged or recovered from, so the program's end does not log it.
  void Dismiss() const;
  bool IsDismissed() const;

 private:
  mutable bool is_dismissed_ = false;
};

/// An allocation failed. Nothing was changed, and smaller requests may still succeed.
class OutOfMemoryError : public KaldiFatalError {
 public:
  using KaldiFatalError::KaldiFatalError;
};

/// The system refused a call, such as one to open a file.
class SystemCallError : public KaldiFatalError {
 public:
  SystemCallError(const std::string& message, int error_number)
      : KaldiFatalError(message), number(error_number) {}

  int number;  ///< As errno had it.
};

/// A GPU, or a library that it needs, is missing or has failed.
class GpuError : public KaldiFatalError {
 public:
  using KaldiFatalError::KaldiFatalError;
};

/// Sets the name that log lines show. Call it before starting threads.
void SetProgramName(const char* name);
int32 GetVerboseLevel();
void SetVerboseLevel(int32 level);
/// The level itself. While other threads run, use the two functions above.
extern int32 g_kaldi_verbose_level;

/// Where a log message came from.
struct LogMessageEnvelope {
  enum Severity : int { kAssertFailed = -3, kError = -2, kWarning = -1, kInfo = 0 };
  int severity;  ///< A Severity, or the level of a KALDI_VLOG.
  const char* func;
  const char* file;
  int32 line;
};

using LogHandler = void (*)(const LogMessageEnvelope& envelope, const char* message);

/// Sends log messages to `handler` (null: to standard error) and returns the previous handler.
LogHandler SetLogHandler(LogHandler handler);

namespace internal {

/// Collects the operands of a `<<` chain.
class Message {
 public:
  template <class T>
  Message& operator<<(const T& value) {
    text_ << value;
    return *this;
  }
  Message& operator<<(std::ostream& (*manipulator)(std::ostream&)) {
    text_ << manipulator;
    return *this;
  }
  std::string Text() const { return text_.str(); }

 private:
  std::ostringstream text_;
};

// `&=` binds more loosely than `<<`, so this receives the finished message.
template <class Error>
struct Throw {
  [[noreturn]] void operator&=(const Message& message) const { throw Error(message.Text()); }
};

}  // namespace internal

/// A line of the log. Assigning it to one of its two classes sends it.
class MessageLogger {
 public:
  MessageLogger(LogMessageEnvelope::Severity severity, const char* func, const char* file,
                int32 line)
      : envelope_{severity, func, file, line} {}

  template <class T>
  MessageLogger& operator<<(const T& value) {
    message_ << value;
    return *this;
  }
  MessageLogger& operator<<(std::ostream& (*manipulator)(std::ostream&)) {
    message_ << manipulator;
    return *this;
  }

  // NOLINTBEGIN(misc-unconventional-assign-operator)
  struct Log {
    void operator=(const MessageLogger& line) const;
  };
  struct LogAndThrow {
    [[noreturn]] void operator=(const MessageLogger& line) const;
  };
  // NOLINTEND(misc-unconventional-assign-operator)

 private:
  LogMessageEnvelope envelope_;
  internal::Message message_;
};

[[noreturn]] void KaldiAssertFailure_(const char* func, const char* file, int32 line,
                                      const char* condition);

}  // namespace kaldi

#define CUMATRIX_MESSAGE(Sink, severity) \
  ::kaldi::MessageLogger::Sink() = ::kaldi::MessageLogger(severity, __func__, __FILE__, __LINE__)

#define KALDI_LOG CUMATRIX_MESSAGE(Log, ::kaldi::LogMessageEnvelope::kInfo)
#define KALDI_WARN CUMATRIX_MESSAGE(Log, ::kaldi::LogMessageEnvelope::kWarning)
#define KALDI_VLOG(level)                     \
  if ((level) > ::kaldi::GetVerboseLevel()) { \
  } else                                      \
    CUMATRIX_MESSAGE(Log, static_cast<::kaldi::LogMessageEnvelope::Severity>(level))

/// Logs the message, then throws it as a KaldiFatalError.
#define KALDI_ERR CUMATRIX_MESSAGE(LogAndThrow, ::kaldi::LogMessageEnvelope::kError)

/// Logs and throws KaldiFatalError if the condition is false, in release builds too.
#define KALDI_ASSERT(condition) \
  ((condition) ? void() : ::kaldi::KaldiAssertFailure_(__func__, __FILE__, __LINE__, #condition))

/// KALDI_ASSERT if KALDI_PARANOID is defined. As in Kaldi, the condition is evaluated either way.
#ifdef KALDI_PARANOID
#define KALDI_PARANOID_ASSERT(condition) KALDI_ASSERT(condition)
#else
#define KALDI_PARANOID_ASSERT(condition) static_cast<void>(condition)
#endif

/// The library's own errors are not logged at once, so that a caller can add context or recover.
#define CUMATRIX_THROW_AS(Error) ::kaldi::internal::Throw<Error>() &= ::kaldi::internal::Message()
#define CUMATRIX_THROW CUMATRIX_THROW_AS(::kaldi::KaldiFatalError)

namespace kaldi::internal {

/// Throws an error of the same kind, with `context` in front of its message.
[[noreturn]] void ThrowWithContext(const std::string& context, const KaldiFatalError& error);

/// Returns work(). If that throws, the message gains `context`, such as a file's name, in front.
/// Where making that text would cost, `context` may be a function that returns it.
template <class Context, class Work>
auto WithContext(const Context& context, const Work& work) {
  const auto text = [&]() -> std::string {
    if constexpr (std::is_invocable_v<Context>) {
      return context();
    } else {
      return context;
    }
  };
  try {
    return work();
  } catch (const KaldiFatalError& error) {
    ThrowWithContext(text(), error);
  } catch (const std::bad_alloc&) {
    ThrowWithContext(text(), OutOfMemoryError("out of memory on the host"));
  }
}

/// work(), or nothing if that throws an error of the library's.
template <class Work>
std::optional<std::invoke_result_t<Work>> UnlessRefused(const Work& work) {
  try {
    return work();
  } catch (const KaldiFatalError& error) {
    error.Dismiss();
    return std::nullopt;
  }
}

/// Whether work() succeeds. If not, it logs the cause, for Kaldi's calls that return a bool.
template <class Work>
bool SucceedsOrWarns(const Work& work, const char* consequence = "") {
  try {
    work();
    return true;
  } catch (const OutOfMemoryError&) {
    throw;
  } catch (const KaldiFatalError& error) {
    KALDI_WARN << consequence << error.what();
    error.Dismiss();
    return false;
  }
}

}  // namespace kaldi::internal
