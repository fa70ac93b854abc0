// Reading a table by key.
#include <map>
#include <unordered_set>

#include "util/tables/archive.h"
#include "util/tables/keys.h"
#include "util/tables/script-loader.h"
#include "util/tables/script.h"

namespace kaldi::internal {
namespace {

[[noreturn]] void ThrowAbsent(const Rspecifier& table, const std::string& key) {
  CUMATRIX_THROW << PrintableRxfilename(table.rxfilename) << " has no entry " << QuotedKey(key);
}

/// Holds the list, and one object.
class ScriptLookup : public TableLookup {
 public:
  ScriptLookup(const Rspecifier& table, const EntryMaker& make)
      : table_(table),
        loader_(table, make),
        filenames_(ReadScriptByKey(table.rxfilename, table.contents, table.sorted, &list_)) {}

  bool Has(const std::string& key) override {
    return table_.permissive ? Load(key) : filenames_.contains(key);
  }

  TableEntry& Get(const std::string& key) override {
    if (!Load(key)) ThrowAbsent(table_, key);
    return *entry_;
  }

 private:
  bool Load(const std::string& key) {
    if (entry_ && key == key_) return true;
    const auto line = filenames_.find(key);
    if (line == filenames_.end()) return false;
    if (loader_.MustLookAhead()) {
      for (const auto& listed : filenames_) loader_.Expect(listed.second);
    }
    entry_.reset();
    key_ = key;
    entry_ =
        table_.permissive ? loader_.LoadOrWarn(key, line->second) : loader_.Load(key, line->second);
    if (entry_) taken_.insert(&line->first);
    if (taken_.size() == filenames_.size()) list_.NoteWhole();
    return entry_ != nullptr;
  }

  const Rspecifier table_;
  ScriptLoader loader_;
  ReadClaim list_;
  const std::map<std::string, std::string> filenames_;
  std::unordered_set<const std::string*> taken_;
  std::string key_;
  std::unique_ptr<TableEntry> entry_;
};

/// Reads only as far as it must. Of an entry that it passes it keeps the offset, or for a pipe the
/// object. One that was handed out is kept too, as Kaldi's programs expect, unless an option frees
/// it.
class ArchiveLookup : public TableLookup {
 public:
  ArchiveLookup(const Rspecifier& table, const EntryMaker& make, bool brief_use)
      : table_(table),
        frees_used_(table.once || brief_use),
        archive_(table, make, /*takes_all=*/false) {}

  bool Has(const std::string& key) override { return Find(key) != nullptr; }

  TableEntry& Get(const std::string& key) override {
    Seen* seen = Find(key);
    if (seen == nullptr) ThrowAbsent(table_, key);
    if (!seen->entry && seen->offset < 0) {
      CUMATRIX_THROW << EntryPlace(table_.rxfilename, key)
                     << ": it is asked for again, and a pipe or gzip data is read only once";
    }
    if (!seen->entry) seen->entry = archive_.ReadAgain(key, seen->offset);
    if (!std::exchange(seen->was_used, true)) --untaken_;
    // A pipe may have nothing more to give yet.
    if (seen->offset >= 0) NoteIfAllTaken();
    return *seen->entry;
  }

  void Close() override {
    if (failure_) return;
    if (!table_.permissive) NoteIfAllTaken();
    archive_.CheckRest(InputBase::kToTheEnd);
  }

 private:
  struct Seen {
    int64 offset;
    std::unique_ptr<TableEntry> entry;
    bool was_used = false;
  };

  void NoteIfAllTaken() {
    if (untaken_ == 0 && !failure_) archive_.NoteAllTaken();
  }

  Seen* Find(const std::string& key) {
    if (key != asked_) MoveOnTo(key);
    while (!seen_.contains(key)) {
      if (failure_) std::rethrow_exception(failure_);
      if (ended_ || (table_.sorted && key < latest_)) return nullptr;
      try {
        ReadNext();
      } catch (...) {
        failure_ = std::current_exception();  // The rest must not pass for absent.
      }
    }
    return &seen_.at(key);
  }

  void MoveOnTo(const std::string& key) {
    if (table_.called_sorted && key < asked_) {
      CUMATRIX_THROW << EntryPlace(table_.rxfilename, key) << ": it is asked for after "
                     << QuotedKey(asked_) << ", against the option cs";
    }
    if (const auto last = seen_.find(asked_); last != seen_.end()) {
      Seen& seen = last->second;
      if (seen.was_used ? frees_used_ : seen.offset >= 0) seen.entry.reset();
    }
    if (table_.called_sorted) seen_.erase(seen_.begin(), seen_.lower_bound(key));
    asked_ = key;
  }

  void ReadNext() {
    ended_ = !archive_.Next();
    if (ended_) return;
    const std::string& key = archive_.Key();
    if (key == latest_ || seen_.contains(key)) {
      CUMATRIX_THROW << EntryPlace(table_.rxfilename, key) << ": the key is there twice";
    }
    if (table_.sorted && key < latest_) {
      CUMATRIX_THROW << EntryPlace(table_.rxfilename, key) << ": it comes after "
                     << QuotedKey(latest_) << ", against the option s";
    }
    latest_ = key;
    ++untaken_;
    if (table_.called_sorted && key < asked_) return;
    const bool keeps = key == asked_ || archive_.Offset() < 0;
    seen_.emplace(key, Seen{archive_.Offset(), keeps ? archive_.Take() : nullptr});
  }

  const Rspecifier table_;
  const bool frees_used_;
  ArchiveReader archive_;
  std::map<std::string, Seen> seen_;
  std::string asked_, latest_;
  int64 untaken_ = 0;
  bool ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<TableLookup> TableLookup::Open(const Rspecifier& table, const EntryMaker& make,
                                               bool brief_use) {
  if (table.type == kScriptRspecifier) return std::make_unique<ScriptLookup>(table, make);
  return std::make_unique<ArchiveLookup>(table, make, brief_use);
}

}  // namespace kaldi::internal
