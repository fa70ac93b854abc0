// Opening files by Kaldi's rules. "-" or an empty name is a standard stream.
#pragma once

#include <istream>
#include <memory>
#include <ostream>
#include <string>
#include <string_view>

#include "base/kaldi-error.h"

namespace kaldi {
namespace internal {
class ReadBuffer;
class WriteBuffer;
}  // namespace internal

/// How messages name a file.
std::string PrintableRxfilename(const std::string& rxfilename);
std::string PrintableWxfilename(const std::string& wxfilename);

class Input {
 public:
  /// With `binary`, it also takes the marker of a binary object, and says whether there was one.
  explicit Input(const std::string& rxfilename, bool* binary = nullptr);
  ~Input();

  /// A failed read throws.
  std::istream& Stream() { return stream_; }
  /// The next `count` bytes (at most 4096), or fewer at the end, without taking them.
  std::string_view Peek(size_t count);

 private:
  std::unique_ptr<internal::ReadBuffer> buffer_;
  std::istream stream_{nullptr};
};

/// An existing file is replaced only when all of the new one has been written.
class Output {
 public:
  Output(const std::string& wxfilename, bool binary, bool write_header = true);
  /// Closes, unless an exception is in flight: then the output is dropped. A failure throws even
  /// here, because many programs never call Close(), and must not succeed with their output lost.
  ~Output() noexcept(false);  // NOLINT(bugprone-exception-escape)

  /// A failed write throws.
  std::ostream& Stream() { return stream_; }
  /// Returns true, or throws.
  bool Close();

 private:
  std::string name_;
  std::unique_ptr<internal::WriteBuffer> buffer_;
  std::ostream stream_{nullptr};
  int exceptions_at_open_;
};

/// Reads the file's object with object->Read(stream, binary).
template <class Object>
void ReadKaldiObject(const std::string& rxfilename, Object* object) {
  bool binary = false;
  Input input(rxfilename, &binary);
  internal::WithContext(PrintableRxfilename(rxfilename),
                        [&] { object->Read(input.Stream(), binary); });
}

template <class Object>
void WriteKaldiObject(const Object& object, const std::string& wxfilename, bool binary) {
  Output output(wxfilename, binary);
  internal::WithContext(PrintableWxfilename(wxfilename),
                        [&] { object.Write(output.Stream(), binary); });
  output.Close();
}

namespace internal {

/// Takes the marker of a binary object if it is next, and says whether it was.
bool ReadBinaryMarker(std::istream& is);

}  // namespace internal
}  // namespace kaldi
