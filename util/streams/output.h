#pragma once

#include <memory>
#include <ostream>
#include <string>

#include "util/streams/exit-duty.h"
#include "util/streams/file-claims.h"
#include "util/streams/filenames.h"

namespace kaldi {
namespace internal {
class Replacement;
class WriteBuffer;
}  // namespace internal

/// Writes to an extended filename, with gzip if a file's name ends in ".gz". The file appears, or
/// replaces an old one, only when all of it has been written: at Close(), at destruction or at
/// `exit(0)`.
class Output {
 public:
  Output();
  /// Opens the name, or throws. With `write_header`, a binary stream starts with Kaldi's marker.
  Output(const std::string& wxfilename, bool binary, bool write_header = true);
  /// Closes the output, or drops it if an exception is in flight. A failure throws even here,
  /// because many programs never call Close(), and they must not succeed with their output lost.
  ~Output() noexcept(false);  // NOLINT(bugprone-exception-escape)

  /// Closes any present output, and opens another. If that fails, it logs the cause and returns
  /// false.
  bool Open(const std::string& wxfilename, bool binary, bool write_header);
  /// The same, but it throws on failure.
  void OpenOrThrow(const std::string& wxfilename, bool binary, bool write_header,
                   internal::FileKind kind = {});

  /// Whether a name is open.
  bool IsOpen() const { return buffer_ != nullptr; }
  /// The stream to write. A failed write throws.
  std::ostream& Stream();
  /// Finishes the output. It returns true, or throws.
  bool Close();
  /// Abandons the output, and leaves an existing file as it was.
  void Drop();

  // For the library's writers.
  const std::string& Name() const { return wxfilename_; }
  /// Whether it is a regular file, and not a stream that others see as it is written.
  bool AppearsAtClose() const { return replacement_ != nullptr; }
  /// Closes an archive and its list, which both appear at Close(), as a pair.
  void CloseWithList(Output* list);

 private:
  std::unique_ptr<internal::WriteBuffer> OpenTarget(const std::string& wxfilename,
                                                    internal::FileKind kind);
  /// Writes the rest, and gives the file that is ready to take its place, if there is one.
  std::unique_ptr<internal::Replacement> Complete();

  std::string wxfilename_;
  std::unique_ptr<internal::Replacement> replacement_;
  std::unique_ptr<internal::WriteBuffer> buffer_;
  std::ostream stream_{nullptr};
  int exceptions_at_open_ = 0;
  internal::ExitDuty at_exit_;
};

}  // namespace kaldi
