// Reading an archive: a key, a space and an object, again and again.
#pragma once

#include <memory>
#include <string>

#include "util/tables/core.h"

namespace kaldi::internal {

class ArchiveReader : public TableCursor {
 public:
  ArchiveReader(const Rspecifier& table, EntryMaker make);

  bool Next() override;
  const std::string& Key() const override { return key_; }
  std::unique_ptr<TableEntry> Take() override { return std::move(entry_); }

  /// Where the latest object started. Negative if it cannot be read again cheaply.
  int64 Offset() const { return offset_; }
  std::unique_ptr<TableEntry> ReadAgain(const std::string& key, int64 offset);

  /// Throws if the end shows a command or gzip data to have been bad.
  void SkipRest();

 private:
  bool ReadKey();
  std::unique_ptr<TableEntry> ReadEntry(const std::string& key);

  const bool permissive_;
  const EntryMaker make_;
  Input input_;
  std::string key_;
  int64 offset_ = -1;
  std::unique_ptr<TableEntry> entry_;
};

}  // namespace kaldi::internal
