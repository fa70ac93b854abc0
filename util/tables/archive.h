// Reading an archive: a key, a space and an object, again and again.
#pragma once

#include <memory>
#include <string>

#include "util/tables/core.h"

namespace kaldi::internal {

class ArchiveReader : public TableCursor {
 public:
  /// `takes_all` is whether the caller takes each entry that it passes.
  ArchiveReader(const Rspecifier& table, EntryMaker make, bool takes_all);

  bool Next() override;
  const std::string& Key() const override { return key_; }
  std::unique_ptr<TableEntry> Take() override { return std::move(entry_); }

  /// Where the latest object started. Negative if it cannot be read again cheaply.
  int64 Offset() const { return offset_; }
  std::unique_ptr<TableEntry> ReadAgain(const std::string& key, int64 offset);

  void Close() override { CheckRest(InputBase::kUnlessEndless); }
  void CheckRest(InputBase::Patience patience);

  /// For a caller that has taken every entry so far. If no more follow, the file may be replaced.
  void NoteAllTaken();

 private:
  bool ReadKey();
  std::unique_ptr<TableEntry> ReadEntry(const std::string& key);

  const bool permissive_, takes_all_;
  const EntryMaker make_;
  InputBase input_;
  std::string key_;
  int64 offset_ = -1;
  bool has_failed_ = false;
  std::unique_ptr<TableEntry> entry_;
};

}  // namespace kaldi::internal
