#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "base/kaldi-common.h"
#include "util/kaldi-holder.h"
#include "util/kaldi-io.h"
#include "util/kaldi-semaphore.h"
#include "util/stl-utils.h"
#include "util/tables/core.h"
#include "util/tables/held-entry.h"
#include "util/tables/script.h"
#include "util/text-utils.h"

namespace kaldi {

/// # Tables
///
/// A table is a collection of objects with keys. They are in an archive ("ark:FILE"), or in the
/// places that a script file lists ("scp:FILE"). An `rspecifier` names a table to read, and a
/// `wspecifier` one to write.
///
/// ```cpp
/// #include "util/common-utils.h"
///
/// BaseFloatMatrixWriter writer("ark,scp:out.ark,out.scp");
/// for (SequentialBaseFloatMatrixReader reader("scp:feats.scp"); !reader.Done(); reader.Next()) {
///   reader.Value().Scale(2);
///   writer.Write(reader.Key(), reader.Value());
/// }
/// ```
///
/// A constructor throws on failure, whereas Open logs the cause and returns false. An empty name
/// given to a constructor leaves the table unopened. Close returns true or throws; a reader's
/// throws if its command has failed or its gzip data is damaged. A table can be copied only while
/// it is not open, which is enough to size a `std::vector` of them.

/// A list of keys.
using KeyList = std::vector<std::string>;

/// Reads a table in order, and holds one entry at a time.
template <class Holder>
class SequentialTableReader {
 public:
  /// The type of a value.
  using T = typename Holder::T;

  SequentialTableReader() = default;
  explicit SequentialTableReader(const std::string& rspecifier) {
    if (!rspecifier.empty()) OpenOrThrow(rspecifier);
  }

  /// Opens, tests or closes the table.
  bool Open(const std::string& rspecifier) {
    Close();
    return internal::SucceedsOrWarns([&] { OpenOrThrow(rspecifier); });
  }
  bool IsOpen() const { return cursor_.IsOpen(); }
  bool Close() {
    FreeCurrent();
    return cursor_.Close();
  }

  /// Whether there are no more entries.
  bool Done() const {
    cursor_.CheckOpen();
    return done_;
  }
  /// The key of the present entry.
  std::string Key() const {
    CheckNotDone();
    return cursor_->Key();
  }
  /// The present value, which is valid until Next(). A file that a script lists is opened only now.
  T& Value() {
    CheckNotDone();
    if (freed_) CUMATRIX_THROW << "Value() is called after FreeCurrent()";
    if (!entry_) entry_ = cursor_->Take();
    return internal::HeldEntry<Holder>::ValueOf(*entry_);
  }
  /// Frees the present value's memory.
  void FreeCurrent() {
    entry_.reset();
    freed_ = true;
  }
  /// Moves to the next entry.
  void Next() {
    CheckNotDone();
    entry_.reset();
    freed_ = false;
    done_ = true;  // It stays so if the entry is damaged.
    done_ = !cursor_->Next();
  }

 private:
  void OpenOrThrow(const std::string& rspecifier) {
    auto cursor =
        internal::TableCursor::Open(internal::TableOf<Holder, internal::Rspecifier>(rspecifier),
                                    internal::HeldEntry<Holder>::Make);
    done_ = !cursor->Next();
    freed_ = false;
    cursor_.Open(std::move(cursor));
  }
  void CheckNotDone() const {
    if (Done()) CUMATRIX_THROW << "the table has no more entries";
  }

  internal::OpenTable<internal::TableCursor> cursor_;
  std::shared_ptr<internal::TableEntry> entry_;
  bool done_ = true, freed_ = false;
};

/// Finds the entries of a table by key.
template <class Holder>
class RandomAccessTableReader {
 public:
  /// The type of a value.
  using T = typename Holder::T;

  RandomAccessTableReader() = default;
  explicit RandomAccessTableReader(const std::string& rspecifier) {
    if (!rspecifier.empty()) OpenOrThrow(rspecifier);
  }

  /// Opens, tests or closes the table.
  bool Open(const std::string& rspecifier) {
    Close();
    return internal::SucceedsOrWarns([&] { OpenOrThrow(rspecifier); });
  }
  bool IsOpen() const { return lookup_.IsOpen(); }
  bool Close() { return lookup_.Close(); }

  /// Whether the table has that key.
  bool HasKey(const std::string& key) { return lookup_->Has(key); }
  /// The value of a key, which is valid until another key is asked for. As in Kaldi, a value from
  /// an archive without the option `o` or `cs` is kept until Close().
  const T& Value(const std::string& key) {
    return internal::HeldEntry<Holder>::ValueOf(lookup_->Get(key));
  }

 private:
  void OpenOrThrow(const std::string& rspecifier) {
    lookup_.Open(
        internal::TableLookup::Open(internal::TableOf<Holder, internal::Rspecifier>(rspecifier),
                                    internal::HeldEntry<Holder>::Make));
  }

  internal::OpenTable<internal::TableLookup> lookup_;
};

/// A RandomAccessTableReader that first maps each key through a table of tokens, such as `utt2spk`.
template <class Holder>
class RandomAccessTableReaderMapped {
 public:
  /// The type of a value.
  using T = typename Holder::T;

  RandomAccessTableReaderMapped() = default;
  /// With an empty `map_rspecifier`, keys are used as they are.
  RandomAccessTableReaderMapped(const std::string& rspecifier, const std::string& map_rspecifier)
      : table_(rspecifier), map_(rspecifier.empty() ? "" : map_rspecifier) {}

  /// Opens, tests or closes both tables.
  bool Open(const std::string& rspecifier, const std::string& map_rspecifier) {
    Close();
    return (map_rspecifier.empty() || map_.Open(map_rspecifier)) && table_.Open(rspecifier);
  }
  bool IsOpen() const { return table_.IsOpen(); }
  bool Close() { return map_.Close() && table_.Close(); }

  /// Looks up the key that `key` maps to. Both throw if the map lacks `key`.
  bool HasKey(const std::string& key) { return table_.HasKey(Mapped(key)); }
  const T& Value(const std::string& key) { return table_.Value(Mapped(key)); }

 private:
  std::string Mapped(const std::string& key) { return map_.IsOpen() ? map_.Value(key) : key; }

  RandomAccessTableReader<Holder> table_;
  RandomAccessTableReader<TokenHolder> map_;
};

/// Writes a table. As with Output, an archive appears, or replaces an old one, only when it is
/// closed.
template <class Holder>
class TableWriter {
 public:
  /// The type of a value.
  using T = typename Holder::T;

  TableWriter() = default;
  explicit TableWriter(const std::string& wspecifier) {
    if (!wspecifier.empty()) OpenOrThrow(wspecifier);
  }

  /// Opens, tests or closes the table.
  bool Open(const std::string& wspecifier) {
    Close();
    return internal::SucceedsOrWarns([&] { OpenOrThrow(wspecifier); });
  }
  bool IsOpen() const { return sink_.IsOpen(); }
  bool Close() { return sink_.Close(); }

  /// Adds an entry. A key is not empty, and has no white space or control characters.
  void Write(const std::string& key, const T& value) const {
    sink_->Write(key, internal::WriterOf<Holder>(value));
  }
  /// Flushes what has been written.
  void Flush() { sink_->Flush(); }

 private:
  void OpenOrThrow(const std::string& wspecifier) {
    sink_.Open(
        internal::TableSink::Open(internal::TableOf<Holder, internal::Wspecifier>(wspecifier)));
  }

  internal::OpenTable<internal::TableSink> sink_;
};

}  // namespace kaldi
