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

/// Writes an extended filename, and packs a file whose name ends in ".gz". An existing file is
/// replaced only when all of the new one has been written: at Close(), destruction or exit(0).
class Output {
 public:
  Output();
  /// With `write_header`, a binary stream starts with its marker.
  Output(const std::string& wxfilename, bool binary, bool write_header = true);
  /// Closes, unless an exception is in flight: then the output is dropped. A failure throws even
  /// here, because many programs never call Close(), and must not succeed with their output lost.
  ~Output() noexcept(false);  // NOLINT(bugprone-exception-escape)

  /// Closes first. If the new name fails, it logs the cause and returns false.
  bool Open(const std::string& wxfilename, bool binary, bool write_header);
  void OpenOrThrow(const std::string& wxfilename, bool binary, bool write_header,
                   internal::FileKind kind = {});

  bool IsOpen() const { return buffer_ != nullptr; }
  /// A failed write throws.
  std::ostream& Stream();
  /// Returns true, or throws.
  bool Close();
  /// Closes, and leaves an existing file as it was.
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
