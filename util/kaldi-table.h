// Archives: files of keyed objects, named as "ark:FILE", or "ark,t:FILE" to write text.
#pragma once

#include <functional>
#include <string>

#include "util/kaldi-io.h"

namespace kaldi {

/// Whether `name` has the form "options:file", with ark or scp among the options.
bool IsTableSpecifier(const std::string& name);

namespace internal {

struct TableSpecifier {
  enum Direction { kRead, kWrite };
  TableSpecifier(const std::string& specifier, Direction direction);

  std::string filename;
  bool binary = true;
  bool flush = false;
  bool permissive = false;
};

class ArchiveReader {
 public:
  explicit ArchiveReader(const std::string& rspecifier);

  /// Takes the next key, and has read(stream, binary) take its object. False at the end.
  bool Next(const std::function<void(std::istream&, bool)>& read);
  const std::string& Key() const { return key_; }

 private:
  bool ReadKey();

  TableSpecifier specifier_;
  Input input_;
  std::string key_;
};

class ArchiveWriter {
 public:
  explicit ArchiveWriter(const std::string& wspecifier);

  void Write(const std::string& key, const std::function<void(std::ostream&, bool)>& write);
  bool Close() { return output_.Close(); }

 private:
  TableSpecifier specifier_;
  Output output_;
};

}  // namespace internal

/// Names the type of a table's objects, which have Read and Write members.
template <class Object>
struct KaldiObjectHolder {
  using T = Object;
};

/// Reads a table in order, holding one entry at a time.
template <class Holder>
class SequentialTableReader {
 public:
  using T = typename Holder::T;

  explicit SequentialTableReader(const std::string& rspecifier) : archive_(rspecifier) { Next(); }

  bool Done() const { return done_; }
  std::string Key() const {
    CheckNotDone();
    return archive_.Key();
  }
  T& Value() {
    CheckNotDone();
    return value_;
  }
  void Next() {
    CheckNotDone();
    done_ = true;  // It stays so if the entry is damaged.
    done_ = !archive_.Next([this](std::istream& is, bool binary) { value_.Read(is, binary); });
  }

 private:
  void CheckNotDone() const {
    if (done_) CUMATRIX_THROW << "the table has no more entries";
  }

  internal::ArchiveReader archive_;
  T value_;
  bool done_ = false;
};

/// The file appears, or replaces an old one, at Close() or destruction; see Output.
template <class Holder>
class TableWriter {
 public:
  using T = typename Holder::T;

  explicit TableWriter(const std::string& wspecifier) : archive_(wspecifier) {}

  /// A key is not empty, and has no white space or control characters.
  void Write(const std::string& key, const T& value) {
    archive_.Write(key, [&value](std::ostream& os, bool binary) { value.Write(os, binary); });
  }
  bool Close() { return archive_.Close(); }

 private:
  internal::ArchiveWriter archive_;
};

}  // namespace kaldi
