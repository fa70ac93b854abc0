#include "util/tables/script-loader.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <atomic>

#include "util/formats/signatures.h"
#include "util/streams/read-buffer.h"
#include "util/tables/keys.h"

namespace kaldi::internal {
namespace {

std::atomic<int> listed_outputs = 0;

}  // namespace

ListedOutputs::ListedOutputs() { ++listed_outputs; }
ListedOutputs::~ListedOutputs() { --listed_outputs; }

ScriptLoader::ScriptLoader(const Rspecifier& table, EntryMaker make)
    : table_(table), make_(std::move(make)) {
  clock_gettime(CLOCK_REALTIME_COARSE, &list_opened_);  // The clock of files' times.
  if (ClassifyRxfilename(table.rxfilename) != kFileInput) return;
  list_path_ = std::filesystem::absolute(table.rxfilename);
  list_ = Descriptor(open(list_path_.c_str(), O_PATH | O_CLOEXEC));
}

bool ScriptLoader::MustLookAhead() {
  return listed_outputs > 0 && !std::exchange(has_looked_ahead_, true);
}

FileKind ScriptLoader::KindOf(const ExtendedName& name) const {
  return {name.offset >= 0 ? FileKind::kListedArchive : FileKind::kObject, table_.contents};
}

void ScriptLoader::Expect(const std::string& filename) {
  const auto name = UnlessRefused([&] { return ParseRxfilename(RangedName(filename).rxfilename); });
  if (name && name->kind == ExtendedName::kFile)
    claims_.try_emplace(name->text, name->text, KindOf(*name));
}

void ScriptLoader::CheckAllowed(const std::string& key, const std::string& filename) const {
  WithContext([&] { return EntryPlace(table_.rxfilename, key); },
              [&] { CheckListedName(filename); });
}

// A writer removes the old list before it replaces the archive. So an archive that was opened while
// the list was still in its place is that list's.
void ScriptLoader::CheckMatchesList(const std::string& archive) const {
  struct stat facts {};
  if (list_path_.empty() || list_.IsAt(list_path_) || stat(archive.c_str(), &facts) != 0 ||
      std::pair(facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec) <
          std::pair(list_opened_.tv_sec, list_opened_.tv_nsec))
    return;
  CUMATRIX_THROW << "it and the list have been replaced since the list was opened";
}

std::unique_ptr<TableEntry> ScriptLoader::Read(const std::string& key, const RangedName& name) {
  const auto place = [&] { return PrintableRxfilename(name.rxfilename); };
  const ExtendedName source = WithContext(place, [&] { return ParseRxfilename(name.rxfilename); });
  const bool is_open = source.offset >= 0 && source.text == open_archive_ && input_.IsOpen();
  open_archive_.clear();
  input_.OpenAs(name.rxfilename, KindOf(source));
  std::unique_ptr<TableEntry> entry = make_();
  WithContext(place, [&] {
    if (source.offset >= 0) {
      if (!is_open) CheckMatchesList(source.text);
      open_archive_ = source.text;
      NamingOtherFormat(input_.Buffer(), [&] { entry->ReadFile(input_); });
    } else {
      entry->ReadFile(input_);
    }
    const bool is_all = input_.Finish() && entry->IsAllOfItsFile() && name.range.empty();
    if (is_all) return input_.Claim().NoteWhole();
    if (!is_open) claims_.insert_or_assign(source.text, input_.Claim());
    if (source.offset >= 0 && name.range.empty())
      input_.Claim().NoteObject(key, source.offset, input_.Buffer().Position());
  });
  return entry;
}

std::unique_ptr<TableEntry> ScriptLoader::Load(const std::string& key,
                                               const std::string& filename) {
  CheckAllowed(key, filename);
  return WithContext([&] { return EntryPlace(table_.rxfilename, key); },
                     [&] {
                       const RangedName name(filename);
                       if (name.range.empty() || name.rxfilename != whole_name_) whole_.reset();
                       if (name.range.empty()) return Read(key, name);
                       if (!whole_) whole_ = Read(key, name);
                       whole_name_ = name.rxfilename;
                       std::unique_ptr<TableEntry> part = make_();
                       part->TakeRange(*whole_, name.range);
                       return part;
                     });
}

std::unique_ptr<TableEntry> ScriptLoader::LoadOrWarn(const std::string& key,
                                                     const std::string& filename) {
  CheckAllowed(key, filename);
  std::unique_ptr<TableEntry> entry;
  SucceedsOrWarns([&] { entry = Load(key, filename); }, "Ignoring ");
  return entry;
}

}  // namespace kaldi::internal
