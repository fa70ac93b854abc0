#pragma once

#include <istream>
#include <memory>
#include <string>

#include "util/streams/filenames.h"

namespace kaldi {
namespace internal {
class ReadBuffer;
}

/// Reads an extended filename. Gzip data is unpacked.
class Input {
 public:
  Input() = default;
  /// With `binary`, it also takes the marker of a binary object, and says whether there was one.
  /// Text then loses any byte-order mark, and arrives as UTF-8.
  explicit Input(const std::string& rxfilename, bool* binary = nullptr) {
    OpenOrThrow(rxfilename, binary);
  }

  // On failure these log the cause and return false. A file that is open already is kept, if the
  // name is another offset in it.
  bool Open(const std::string& rxfilename, bool* binary = nullptr);
  bool OpenTextMode(const std::string& rxfilename);
  void OpenOrThrow(const std::string& rxfilename, bool* binary = nullptr);

  bool IsOpen() const { return buffer_ != nullptr; }
  /// A failed read throws, as does reaching the end of a command that failed.
  std::istream& Stream();
  /// Gives a command's status, as waitpid does, and otherwise 0.
  int32 Close();

  // For the library's readers.
  internal::ReadBuffer& Buffer() { return *buffer_; }
  const std::string& Name() const { return rxfilename_; }
  bool HasOffset() const { return name_.offset >= 0; }
  /// Follows a byte-order mark, if the input starts with one.
  void DecodeText();
  /// After the last object: lets a command or gzip data end, which throws if either was bad.
  void Finish();
  /// The same, but it also throws if anything other than white space is left of a whole file.
  void ExpectEnd(const char* after);

 private:
  void Use(std::shared_ptr<internal::ReadBuffer> buffer);

  std::string rxfilename_;
  internal::ExtendedName name_;
  std::shared_ptr<internal::ReadBuffer> buffer_;
  std::istream stream_{nullptr};
};

}  // namespace kaldi
