#include "util/streams/file-claims.h"

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <map>
#include <mutex>
#include <set>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/streams/filenames.h"
#include "util/streams/system.h"
#include "util/words.h"

namespace kaldi::internal {

struct ReadClaim::Record {
  std::string path;
  FileKind kind;
  bool is_whole = false;
  std::map<int64, int64> objects;  ///< Where each run of them that was read begins and ends.
};

struct WriteClaim::Record {
  std::string path, place;
  FileKind kind;
  std::optional<FileVersion> old;
  /// The reads of the old file. They still count after their reader has closed.
  std::set<std::shared_ptr<ReadClaim::Record>> reads;
};

namespace {

using FileRead = ReadClaim::Record;
using FileWrite = WriteClaim::Record;

struct Ledger {
  std::atomic<bool> is_one_job = false;
  std::mutex mutex;
  std::multimap<FileVersion, std::weak_ptr<FileRead>> reads;
  size_t reads_after_sweep = 0;
  std::set<FileWrite*> writes;
  std::set<std::string> places;
  std::vector<std::shared_ptr<FileRead>> kept;
};

Ledger& TheLedger() {
  static auto* const ledger = new Ledger;  // Never freed: static objects may hold claims.
  return *ledger;
}

bool Counts(FileKind kind) { return kind.form != FileKind::kUnknown || TheLedger().is_one_job; }

bool IsSameKind(FileKind read, FileKind written) {
  const bool gains_list =
      read.form == FileKind::kArchive && written.form == FileKind::kListedArchive;
  if (read.form != written.form && !gains_list) return false;
  return read.contents == written.contents &&
         (read.contents != FileKind::kUnstated || !TheLedger().is_one_job);
}

std::string InputText(const FileRead& read, const FileWrite& write) {
  return "the output " + Quoted(write.path) + " would replace " +
         (read.path == write.path ? "an input of that name" : "the input " + Quoted(read.path));
}

void Connect(const std::shared_ptr<FileRead>& read, FileWrite* write) {
  if (!Counts(write->kind)) return;
  if (IsSameKind(read->kind, write->kind)) return static_cast<void>(write->reads.insert(read));
  CUMATRIX_THROW << InputText(*read, *write)
                 << (read->kind.form == FileKind::kListedArchive ? ", which a list points into"
                     : read->kind.form == FileKind::kPart ? ", of which a command reads parts"
                                                          : ", and is not the same kind of thing")
                 << "; give the output another name";
}

/// Whether only keys lie between the objects that were read.
bool HasEveryObject(const FileRead& read) {
  std::ifstream file(read.path, std::ios::binary);
  std::string key;
  for (const auto& [begin, end] : read.objects) {
    if (!(file >> key) || begin - file.tellg() > 1) return false;
    file.seekg(end);
  }
  return !read.objects.empty() && (file >> std::ws).eof();
}

}  // namespace

void TreatProcessAsOneJob() { TheLedger().is_one_job = true; }

ReadClaim::ReadClaim(const std::string& path, FileKind kind) { Add(path, kind); }

ReadClaim ReadClaim::OfCommand(const std::string& command, FileKind kind) {
  ReadClaim claim;
  if (!Counts(kind)) return claim;
  for (size_t begin = 0, end = 0; begin < command.size(); begin = end + 1) {
    end = std::min(command.find_first_of(" \t\n<>|&;()'\"", begin), command.size());
    const std::string word = command.substr(begin, end - begin);
    if (!IsTableSpecifier(word)) {
      claim.AddNamed(word, kind);
      continue;
    }
    const std::string options = word.substr(0, word.find(':')),
                      file = word.substr(options.size() + 1);
    const bool is_list = options.find("scp") != std::string::npos;
    claim.AddNamed(file, {is_list ? FileKind::kList : FileKind::kArchive, kind.contents});
    if (!is_list || !VersionOf(file)) continue;
    std::ifstream list(file);
    for (std::string key, name; list >> key && std::getline(list, name);)
      claim.AddNamed(std::string(Trimmed(name)), {FileKind::kObject, kind.contents});
  }
  return claim;
}

void ReadClaim::AddNamed(const std::string& rxfilename, FileKind kind) {
  const RangedName ranged(rxfilename);
  if (ClassifyRxfilename(ranged.rxfilename) == kNoInput) return;
  const ExtendedName name = ParseRxfilename(ranged.rxfilename);
  if (name.kind != ExtendedName::kFile || (!records_.empty() && records_.back()->path == name.text))
    return;
  // No output is of the kind of a part.
  const bool is_part = name.offset >= 0 || !ranged.range.empty();
  Add(name.text, is_part ? FileKind{FileKind::kPart, kind.contents} : kind);
}

void ReadClaim::Add(const std::string& path, FileKind kind) {
  const std::optional<FileVersion> file = Counts(kind) ? VersionOf(path) : std::nullopt;
  if (!file) return;
  Ledger& ledger = TheLedger();
  const std::lock_guard lock(ledger.mutex);
  for (auto [known, end] = ledger.reads.equal_range(*file); known != end; ++known) {
    const auto read = known->second.lock();
    if (read && read->kind.form == kind.form && read->kind.contents == kind.contents)
      return records_.push_back(read);
  }
  const auto read = std::make_shared<FileRead>(FileRead{path, kind, false, {}});
  for (FileWrite* write : ledger.writes) {
    if (write->old == file) Connect(read, write);
  }
  if (ledger.reads.size() > 2 * ledger.reads_after_sweep) {
    std::erase_if(ledger.reads, [](const auto& entry) { return entry.second.expired(); });
    ledger.reads_after_sweep = ledger.reads.size();
  }
  ledger.reads.emplace(*file, read);
  if (ledger.is_one_job) ledger.kept.push_back(read);
  records_.push_back(read);
}

void ReadClaim::NoteWhole() const {
  const std::lock_guard lock(TheLedger().mutex);
  for (const auto& read : records_) read->is_whole = true;
}

void ReadClaim::NoteObject(const std::string& key, int64 begin, int64 end) const {
  const std::lock_guard lock(TheLedger().mutex);
  for (const auto& read : records_) {
    const auto next = read->objects.upper_bound(begin);
    int64* const run_end = next == read->objects.begin() ? nullptr : &std::prev(next)->second;
    if (run_end != nullptr && begin <= *run_end + std::ssize(key) + 1) {
      *run_end = std::max(*run_end, end);
    } else {
      read->objects.emplace(begin, end);
    }
  }
}

WriteClaim::WriteClaim(const std::string& path, FileKind kind)
    : record_(new Record{path, PlaceOfOutput(path), kind, VersionOf(path), {}}) {
  Ledger& ledger = TheLedger();
  const std::lock_guard lock(ledger.mutex);
  if (record_->old) {
    for (auto [known, end] = ledger.reads.equal_range(*record_->old); known != end; ++known) {
      if (const auto read = known->second.lock()) Connect(read, record_.get());
    }
  }
  if (!ledger.places.insert(record_->place).second)
    CUMATRIX_THROW << "two outputs go to this file, so one would be lost";
  ledger.writes.insert(record_.get());
}

WriteClaim::~WriteClaim() {
  Ledger& ledger = TheLedger();
  const std::lock_guard lock(ledger.mutex);
  ledger.writes.erase(record_.get());
  if (!ledger.is_one_job || record_->kind.contents == FileKind::kCheckpoint)
    ledger.places.erase(record_->place);
}

void WriteClaim::CheckNothingIsLost() const {
  const std::lock_guard lock(TheLedger().mutex);
  for (const auto& read : record_->reads) {
    if (read->is_whole || HasEveryObject(*read)) continue;
    CUMATRIX_THROW << InputText(*read, *record_)
                   << ", and lacks a part of it, such as entries, rows or a header; give the "
                      "output another name";
  }
}

std::string PlaceOfOutput(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode)) return "";
  const std::filesystem::path file = FileBehindLinks(path);
  if (stat(file.parent_path().c_str(), &facts) != 0) return file;
  return NumberText(uint64{facts.st_dev}) + ':' + NumberText(uint64{facts.st_ino}) + '/' +
         file.filename().string();
}

}  // namespace kaldi::internal
