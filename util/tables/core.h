// Tables of objects of any type. The templates of kaldi-table.h only add the type.
#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <string>

#include "util/streams/input.h"
#include "util/tables/specifiers.h"

namespace kaldi::internal {

/// The object of one entry. Each member is called on a new one, and throws on failure.
class TableEntry {
 public:
  virtual ~TableEntry() = default;
  /// Reads what follows a key, the binary marker included.
  virtual void ReadInArchive(std::istream& is) = 0;
  /// Reads what a line of an scp file names.
  virtual void ReadFile(InputBase& input) = 0;
  /// Whether that reading left nothing out, such as a header.
  virtual bool IsAllOfItsFile() const { return true; }
  /// `whole` has the same type as this.
  virtual void TakeRange(const TableEntry& whole, const std::string& range) = 0;
};

using EntryMaker = std::function<std::unique_ptr<TableEntry>()>;

/// Goes through a table in order.
class TableCursor {
 public:
  static constexpr ExitDuty::Stage kStageAtExit = ExitDuty::kCheckInput;

  static std::unique_ptr<TableCursor> Open(const Rspecifier& table, const EntryMaker& make);
  virtual ~TableCursor() = default;

  /// False at the end.
  virtual bool Next() = 0;
  virtual const std::string& Key() const = 0;
  /// Hands over this key's object. A list's file is not opened until then.
  virtual std::unique_ptr<TableEntry> Take() = 0;
  /// Throws if what is left shows a command or gzip data to have been bad.
  virtual void Close() = 0;
};

/// Finds entries by key.
class TableLookup {
 public:
  static constexpr ExitDuty::Stage kStageAtExit = ExitDuty::kCheckInput;

  /// `brief_use` is the caller's promise to use no entry after asking for another.
  static std::unique_ptr<TableLookup> Open(const Rspecifier& table, const EntryMaker& make,
                                           bool brief_use = false);
  virtual ~TableLookup() = default;

  virtual bool Has(const std::string& key) = 0;
  /// Throws if there is no such key.
  virtual TableEntry& Get(const std::string& key) = 0;
  /// Goes to the end of a command or of gzip data, and throws if that shows it to have been bad.
  virtual void Close() {}
};

/// How one object is written.
struct EntryWriter {
  /// Writes what follows a key, the binary marker included.
  std::function<void(std::ostream&, bool binary)> in_archive;
  std::function<void(const std::string& wxfilename, bool binary)> to_file;
};

/// An archive is replaced at Close(), and stays as it was without that.
class TableSink {
 public:
  static constexpr ExitDuty::Stage kStageAtExit = ExitDuty::kKeepOutput;

  static std::unique_ptr<TableSink> Open(const Wspecifier& table);
  virtual ~TableSink() = default;

  virtual void Write(const std::string& key, const EntryWriter& entry) = 0;
  /// Not so if a list sends some entries to files such as "a.npy".
  virtual bool WritesOnlyKaldi() const { return true; }
  virtual void Flush() {}
  virtual void Close() {}
};

}  // namespace kaldi::internal
