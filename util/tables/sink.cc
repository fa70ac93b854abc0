// Writing a table.
#include <filesystem>
#include <map>
#include <optional>

#include "util/formats/detect.h"
#include "util/streams/output.h"
#include "util/tables/keys.h"
#include "util/tables/script-loader.h"
#include "util/tables/script.h"

namespace kaldi::internal {
namespace {

/// An archive, and perhaps a list of where its entries are.
class ArchiveSink : public TableSink {
 public:
  explicit ArchiveSink(const Wspecifier& table) : table_(table) {
    CheckHoldsKaldiData(table.archive, "a table");
    if (table.type == kBothWspecifier) CheckCanBeListed();
    const bool has_list = table.type == kBothWspecifier;
    const FileKind::Form form = has_list ? FileKind::kListedArchive : FileKind::kArchive;
    archive_.OpenOrThrow(table.archive, table.binary, false, {form, table.contents});
    if (!has_list) return;
    script_.OpenOrThrow(table.script, false, false, {FileKind::kList, table.contents});
    // Whoever read a pipe's offsets sooner would look for them in the old archive.
    std::error_code ignored;
    holds_lines_ =
        !script_.AppearsAtClose() && !std::filesystem::is_character_file(table.script, ignored);
  }
  // NOLINTNEXTLINE(bugprone-exception-escape): a closed Output does not throw.
  ~ArchiveSink() noexcept override {
    archive_.Drop();
    script_.Drop();
  }

  void Write(const std::string& key, const EntryWriter& entry) override {
    CheckWhole();
    std::streamoff offset = 0;
    Put(archive_, [&](std::ostream& os) {
      CheckKey(key);
      is_whole_ = false;
      os << key << ' ';
      if (script_.IsOpen()) offset = os.tellp();
      entry.in_archive(os, table_.binary);
    });
    if (script_.IsOpen())
      held_lines_ += key + ' ' + table_.archive + ':' + NumberText(int64{offset}) + '\n';
    if (!holds_lines_) PutHeldLines();
    is_whole_ = true;
    if (table_.flush) Flush();
  }

  void Flush() override {
    for (Output* output : {&archive_, &script_}) Put(*output, [](std::ostream& os) { os.flush(); });
  }

  void Close() override {
    CheckWhole();
    if (archive_.AppearsAtClose() && script_.AppearsAtClose())
      return archive_.CloseWithList(&script_);
    Flush();  // So that a failure of the list stops the archive from being replaced, if it can.
    archive_.Close();
    PutHeldLines();
    script_.Close();
  }

 private:
  void PutHeldLines() {
    Put(script_, [&](std::ostream& os) { os << held_lines_; });
    held_lines_.clear();
  }

  void CheckCanBeListed() const {
    const std::string name = PrintableWxfilename(table_.archive);
    if (WithContext(name, [&] { return ParseWxfilename(table_.archive); }).kind !=
            ExtendedName::kFile ||
        Extension(table_.archive).is_gzip) {
      CUMATRIX_THROW << name << ": a list gives offsets, so its archive must be a plain file";
    }
    if (table_.archive == table_.script) CUMATRIX_THROW << name << " is named as its own list";
    if (table_.archive.find_first_of("\r\n") != std::string::npos) {
      CUMATRIX_THROW << name << ": a name with a line end cannot go in a list";
    }
  }

  void CheckWhole() const {
    if (!is_whole_)
      CUMATRIX_THROW << PrintableWxfilename(table_.archive) << ": an earlier write failed";
  }

  template <class Work>
  static void Put(Output& output, const Work& work) {
    if (!output.IsOpen()) return;
    WithContext([&] { return PrintableWxfilename(output.Name()); }, [&] { work(output.Stream()); });
  }

  const Wspecifier table_;
  Output archive_, script_;
  bool holds_lines_ = false;
  std::string held_lines_;
  bool is_whole_ = true;
};

/// Each object goes to the file that an existing list gives for its key.
class ScriptSink : public TableSink {
 public:
  explicit ScriptSink(const Wspecifier& table)
      : table_(table),
        filenames_(ReadScriptByKey(table.script, FileKind::kUnstated, false, &list_)) {
    std::map<std::string, const std::string*> keys_by_place;
    for (const auto& line : filenames_) {
      const std::string &key = line.first, &filename = line.second;
      WithContext([&] { return EntryPlace(table.script, key); },
                  [&] { CheckListedName(filename); });
      const std::string place =
          ClassifyWxfilename(filename) == kFileOutput && !NamedDescriptor(filename)
              ? PlaceOfOutput(filename)
              : "";
      const auto [first, is_new] = keys_by_place.emplace(place, &key);
      if (is_new || place.empty()) continue;
      CUMATRIX_THROW << EntryPlace(table.script, key) << ": it goes to the same file as "
                     << QuotedKey(*first->second) << ", so one would be lost";
    }
  }

  void Write(const std::string& key, const EntryWriter& entry) override {
    const auto line = filenames_.find(key);
    if (line != filenames_.end()) {
      WithContext(EntryPlace(table_.script, key),
                  [&] { entry.to_file(line->second, table_.binary); });
    } else if (!table_.permissive) {
      CUMATRIX_THROW << PrintableRxfilename(table_.script) << " has no line for " << QuotedKey(key)
                     << "; to make a list, write ark,scp:ARCHIVE,LIST";
    }
  }

  bool WritesOnlyKaldi() const override {
    if (!is_all_kaldi_) {
      is_all_kaldi_ = std::all_of(filenames_.begin(), filenames_.end(), [](const auto& line) {
        return FormatForName(line.second) == FileFormat::kKaldi;
      });
    }
    return *is_all_kaldi_;
  }

 private:
  const Wspecifier table_;
  const ListedOutputs listed_outputs_;
  ReadClaim list_;
  const std::map<std::string, std::string> filenames_;
  mutable std::optional<bool> is_all_kaldi_;  // Sums and products ask for every entry.
};

}  // namespace

std::unique_ptr<TableSink> TableSink::Open(const Wspecifier& table) {
  if (table.type == kScriptWspecifier) return std::make_unique<ScriptSink>(table);
  return std::make_unique<ArchiveSink>(table);
}

}  // namespace kaldi::internal
