// Tables: keyed objects in an archive ("ark:FILE"), or where a list says ("scp:FILE").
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

using KeyList = std::vector<std::string>;

// A constructor throws where Open logs the cause and returns false. An empty name leaves the table
// unopened. Close() returns true or throws, and destruction and exit(0) close a table too. A table
// can be copied only while it is not open, which lets a std::vector of them be sized.

/// Reads a table in order, holding one entry at a time.
template <class Holder>
class SequentialTableReader {
 public:
  using T = typename Holder::T;

  SequentialTableReader() = default;
  explicit SequentialTableReader(const std::string& rspecifier) {
    if (!rspecifier.empty()) OpenOrThrow(rspecifier);
  }

  bool Open(const std::string& rspecifier) {
    Close();
    return internal::SucceedsOrWarns([&] { OpenOrThrow(rspecifier); });
  }
  bool IsOpen() const { return cursor_.IsOpen(); }
  bool Close() {
    FreeCurrent();
    return cursor_.Close();
  }

  bool Done() const {
    cursor_.CheckOpen();
    return done_;
  }
  std::string Key() const {
    CheckNotDone();
    return cursor_->Key();
  }
  /// It lasts until Next().
  T& Value() {
    CheckNotDone();
    if (freed_) CUMATRIX_THROW << "Value() is called after FreeCurrent()";
    if (!entry_) entry_ = cursor_->Take();
    return internal::HeldEntry<Holder>::ValueOf(*entry_);
  }
  void FreeCurrent() {
    entry_.reset();
    freed_ = true;
  }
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

/// Finds entries by key.
template <class Holder>
class RandomAccessTableReader {
 public:
  using T = typename Holder::T;

  RandomAccessTableReader() = default;
  explicit RandomAccessTableReader(const std::string& rspecifier) {
    if (!rspecifier.empty()) OpenOrThrow(rspecifier);
  }

  bool Open(const std::string& rspecifier) {
    Close();
    return internal::SucceedsOrWarns([&] { OpenOrThrow(rspecifier); });
  }
  bool IsOpen() const { return lookup_.IsOpen(); }
  bool Close() { return lookup_.Close(); }

  bool HasKey(const std::string& key) { return lookup_->Has(key); }
  /// It lasts until another key is asked for; from an archive without o or cs, until Close().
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

/// Looks each key up in a table of tokens first, such as that of utterances to speakers.
template <class Holder>
class RandomAccessTableReaderMapped {
 public:
  using T = typename Holder::T;

  RandomAccessTableReaderMapped() = default;
  /// With no `map_rspecifier`, keys are used as they are.
  RandomAccessTableReaderMapped(const std::string& rspecifier, const std::string& map_rspecifier)
      : table_(rspecifier), map_(rspecifier.empty() ? "" : map_rspecifier) {}

  bool Open(const std::string& rspecifier, const std::string& map_rspecifier) {
    Close();
    return (map_rspecifier.empty() || map_.Open(map_rspecifier)) && table_.Open(rspecifier);
  }
  bool IsOpen() const { return table_.IsOpen(); }
  bool Close() { return map_.Close() && table_.Close(); }

  // Both throw if the map lacks the key.
  bool HasKey(const std::string& key) { return table_.HasKey(Mapped(key)); }
  const T& Value(const std::string& key) { return table_.Value(Mapped(key)); }

 private:
  std::string Mapped(const std::string& key) { return map_.IsOpen() ? map_.Value(key) : key; }

  RandomAccessTableReader<Holder> table_;
  RandomAccessTableReader<TokenHolder> map_;
};

/// An archive appears, or replaces an old one, when it is closed; see Output.
template <class Holder>
class TableWriter {
 public:
  using T = typename Holder::T;

  TableWriter() = default;
  explicit TableWriter(const std::string& wspecifier) {
    if (!wspecifier.empty()) OpenOrThrow(wspecifier);
  }

  bool Open(const std::string& wspecifier) {
    Close();
    return internal::SucceedsOrWarns([&] { OpenOrThrow(wspecifier); });
  }
  bool IsOpen() const { return sink_.IsOpen(); }
  bool Close() { return sink_.Close(); }

  /// A key is not empty, and has no white space or control characters.
  void Write(const std::string& key, const T& value) const {
    sink_->Write(key, internal::WriterOf<Holder>(value));
  }
  void Flush() { sink_->Flush(); }

 private:
  void OpenOrThrow(const std::string& wspecifier) {
    sink_.Open(
        internal::TableSink::Open(internal::TableOf<Holder, internal::Wspecifier>(wspecifier)));
  }

  internal::OpenTable<internal::TableSink> sink_;
};

}  // namespace kaldi
