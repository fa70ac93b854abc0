#pragma once

#include <istream>
#include <map>
#include <memory>
#include <string>

#include "util/streams/exit-duty.h"
#include "util/streams/file-claims.h"
#include "util/streams/filenames.h"

namespace kaldi {
namespace internal {

class ReadBuffer;

/// Reads an extended filename, for the library's readers. A command's failure and damage to gzip
/// data show only at the end, so a reader that stops sooner calls CheckRest.
class InputBase {
 public:
  InputBase() = default;
  explicit InputBase(const std::string& rxfilename, FileKind kind = {}) {
    OpenAs(rxfilename, kind);
  }

  /// A file that is open already is kept, if the name is another offset in it.
  void OpenAs(const std::string& rxfilename, FileKind kind);

  /// # Reading from an Input

  /// Whether a name is open.
  bool IsOpen() const { return buffer_ != nullptr; }
  /// The stream to read. A failed read throws, and so does reaching the end of a command that
  /// failed.
  std::istream& Stream();
  /// Closes with no check. Gives a command's status, as waitpid does, and otherwise 0.
  int32 Drop();

  ReadBuffer& Buffer() { return *buffer_; }
  const std::string& Name() const { return rxfilename_; }
  bool HasOffset() const { return name_.offset >= 0; }
  bool IsStandardInput() const { return name_.kind == ExtendedName::kStandardStream; }
  const ReadClaim& Claim() const { return claim_; }
  /// Follows a byte-order mark, if the input starts with one.
  void DecodeText();

  /// How long CheckRest reads a command, which may have no end.
  enum Patience { kUnlessEndless, kToTheEnd };
  /// Skips the rest of a command or of gzip data, and throws if either was bad.
  void CheckRest(Patience patience = kUnlessEndless);
  /// After an object that should be all of a file: CheckRest, and whether it was all. Standard
  /// input is left for its next reader, and checked when the process ends.
  bool Finish();
  /// Throws if anything other than white space is left of a whole file.
  void ExpectEnd(const char* after);

 private:
  void Use(std::shared_ptr<ReadBuffer> buffer);
  /// Gzip data that is read at offsets may never reach its end, so it is checked first.
  void CheckWholeFile(const std::string& path);

  std::string rxfilename_;
  ExtendedName name_;
  ReadClaim claim_;
  std::shared_ptr<ReadBuffer> buffer_;
  std::istream stream_{nullptr};
  std::map<std::string, std::string> gzip_faults_;  ///< By path, and empty for a sound file.
};

}  // namespace internal

/// Reads from an extended filename. Gzip data is unpacked.
class Input : public internal::InputBase {
 public:
  Input() = default;
  /// Opens the name, or throws. If `binary` is not null, it consumes the marker that starts a
  /// binary object, and reports whether there was one. Text then loses any byte-order mark, and
  /// arrives as UTF-8.
  explicit Input(const std::string& rxfilename, bool* binary = nullptr) {
    OpenOrThrow(rxfilename, binary);
  }
  /// Throws if the command failed or the gzip data was damaged, unless an exception is in flight.
  /// Many programs never call Close(), and they must not succeed on bad data.
  ~Input() noexcept(false);  // NOLINT(bugprone-exception-escape)

  /// Opens a name, as the constructor does. On failure these log the cause and return false.
  bool Open(const std::string& rxfilename, bool* binary = nullptr);
  bool OpenTextMode(const std::string& rxfilename);
  /// The same as Open, but it throws on failure.
  void OpenOrThrow(const std::string& rxfilename, bool* binary = nullptr,
                   internal::FileKind kind = {});

  /// Returns a command's status, as `waitpid` gives it, and otherwise 0. It throws for damaged gzip
  /// data.
  int32 Close();

 private:
  void CheckRestByName();

  int exceptions_at_open_ = 0;
  internal::ExitDuty at_exit_;
};

}  // namespace kaldi
