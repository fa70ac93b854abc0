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

/// The exception that every failure throws. `what()` has the message.
///
/// The library's own errors are not logged when they are thrown, so a program that recovers stays
/// quiet. One that ends the program is logged then, once, as an `ERROR` line. That happens in three
/// cases:
///
/// - Nothing catches it, on any thread. The earlier `std::terminate` handler still runs.
/// - The thread that handled it exits with a failing status, and has logged nothing since its
///   handler ended.
/// - Its handler logs an error that leaves out the cause, as this one does:
///   `catch (...) { KALDI_ERR << "a step failed"; }`
class KaldiFatalError : public std::runtime_error {
 public:
  explicit KaldiFatalError(const std::string& message);
  KaldiFatalError(const KaldiFatalError&) = default;
  KaldiFatalError& operator=(const KaldiFatalError&) = default;
  ~KaldiFatalError() override;

  /// The same as `what()`.
  const char* KaldiMessage() const { return what(); }
  /// Marks the error as dealt with, so that it will not be logged. Call it if you report an error
  /// in your own way.
  void Dismiss() const;
  /// Whether it has been dismissed.
  bool IsDismissed() const;

 private:
  mutable bool is_dismissed_ = false;
};

/// # Kinds of error

/// An allocation failed. Nothing was changed, and smaller requests may still succeed.
class OutOfMemoryError : public KaldiFatalError {
 public:
  using KaldiFatalError::KaldiFatalError;
};

/// The operating system refused a call, such as one to open a file.
class SystemCallError : public KaldiFatalError {
 public:
  SystemCallError(const std::string& message, int error_number)
      : KaldiFatalError(message), number(error_number) {}

  int number;  ///< The value of `errno`.
};

/// A GPU, or a library that it needs, is missing or has failed.
class GpuError : public KaldiFatalError {
 public:
  using KaldiFatalError::KaldiFatalError;
};

/// # Logging and assertions

/// Sets the name that log lines show. Call it before you start threads.
void SetProgramName(const char* name);
/// The verbose level is the highest `level` that KALDI_VLOG logs.
int32 GetVerboseLevel();
void SetVerboseLevel(int32 level);
/// The verbose level itself. While other threads run, use the two functions above instead.
extern int32 g_kaldi_verbose_level;

/// Where a log message came from: the function `func`, the `file` and the `line`.
struct LogMessageEnvelope {
  /// How serious a message is.
  enum Severity : int { kAssertFailed = -3, kError = -2, kWarning = -1, kInfo = 0 };
  int severity;  ///< A Severity, or the level of a KALDI_VLOG.
  const char* func;
  const char* file;
  int32 line;
};

/// A function that receives log messages.
using LogHandler = void (*)(const LogMessageEnvelope& envelope, const char* message);

/// Sends log messages to `handler`, or to standard error if that is null. It returns the previous
/// handler.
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

/// Each starts a log line, as in `KALDI_LOG << "text"`. KALDI_VLOG logs only if `level` is at most
/// the verbose level.
#define KALDI_LOG CUMATRIX_MESSAGE(Log, ::kaldi::LogMessageEnvelope::kInfo)
#define KALDI_WARN CUMATRIX_MESSAGE(Log, ::kaldi::LogMessageEnvelope::kWarning)
#define KALDI_VLOG(level)                     \
  if ((level) > ::kaldi::GetVerboseLevel()) { \
  } else                                      \
    CUMATRIX_MESSAGE(Log, static_cast<::kaldi::LogMessageEnvelope::Severity>(level))

/// Starts a log line in the same way, and then throws it as a KaldiFatalError.
#define KALDI_ERR CUMATRIX_MESSAGE(LogAndThrow, ::kaldi::LogMessageEnvelope::kError)

/// Logs and throws KaldiFatalError if the condition is false, in release builds too.
#define KALDI_ASSERT(condition) \
  ((condition) ? void() : ::kaldi::KaldiAssertFailure_(__func__, __FILE__, __LINE__, #condition))

/// KALDI_ASSERT, if `KALDI_PARANOID` is defined. As in Kaldi, the condition is always evaluated.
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
