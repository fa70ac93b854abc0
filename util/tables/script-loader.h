// Reading what the lines of a script name.
#pragma once

#include <ctime>
#include <map>
#include <memory>
#include <string>

#include "util/streams/system.h"
#include "util/tables/core.h"

namespace kaldi::internal {

/// While one exists, a table is being written to the files that a list names. Those are replaced
/// one by one, so a list that is being read must claim all of its files before the first is.
class ListedOutputs {
 public:
  ListedOutputs();
  ~ListedOutputs();
  ListedOutputs(const ListedOutputs&) = delete;
  ListedOutputs& operator=(const ListedOutputs&) = delete;
};

/// Lines that share a file or an object share its reading. Make it before the list is opened.
class ScriptLoader {
 public:
  ScriptLoader(const Rspecifier& table, EntryMaker make);

  std::unique_ptr<TableEntry> Load(const std::string& key, const std::string& filename);
  /// If the object cannot be read it logs the cause, and gives null.
  std::unique_ptr<TableEntry> LoadOrWarn(const std::string& key, const std::string& filename);

  /// True once, when there are ListedOutputs. The caller then has each later line expected.
  bool MustLookAhead();
  void Expect(const std::string& filename);

 private:
  FileKind KindOf(const ExtendedName& name) const;
  void CheckAllowed(const std::string& key, const std::string& filename) const;
  void CheckMatchesList(const std::string& archive) const;
  std::unique_ptr<TableEntry> Read(const std::string& key, const RangedName& name);

  const Rspecifier table_;
  const EntryMaker make_;
  // The list as it was when it was opened, if it is a file.
  timespec list_opened_{};
  std::string list_path_;
  Descriptor list_;
  bool has_looked_ahead_ = false;
  InputBase input_;
  std::string open_archive_;
  std::map<std::string, ReadClaim> claims_;  // Of the files that are not yet read whole.
  std::string whole_name_;
  std::unique_ptr<TableEntry> whole_;  // What the latest range was taken from.
};

}  // namespace kaldi::internal
