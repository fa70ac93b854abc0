#include "util/tables/script.h"

#include "util/streams/output.h"
#include "util/tables/keys.h"
#include "util/words.h"

namespace kaldi {
namespace {

using namespace internal;

template <class Source>
bool AppendLines(Source& source, bool print_warnings, ScriptLines* script) {
  try {
    for (ScriptReader reader(source); reader.Next();) {
      script->emplace_back(reader.Key(), reader.Filename());
    }
    return true;
  } catch (const KaldiFatalError& error) {
    if (print_warnings) KALDI_WARN << error.what();
    return false;
  }
}

void WriteLines(std::ostream& os, const ScriptLines& script) {
  for (const auto& [key, filename] : script) {
    CheckKey(key);
    if (filename.empty() || Trimmed(filename) != filename ||
        filename.find_first_of("\r\n") != std::string::npos) {
      CUMATRIX_THROW << Quoted(filename) << " cannot be the rest of a script's line";
    }
    CheckWritten(os << key << ' ' << filename << '\n');
  }
}

std::istream& OpenText(const std::string& rxfilename, Input* input) {
  input->OpenOrThrow(rxfilename);
  WithContext(PrintableRxfilename(rxfilename), [&] { input->DecodeText(); });
  return input->Stream();
}

}  // namespace

bool ReadScriptFile(const std::string& rxfilename, bool print_warnings, ScriptLines* script) {
  return AppendLines(rxfilename, print_warnings, script);
}

bool ReadScriptFile(std::istream& is, bool print_warnings, ScriptLines* script) {
  return AppendLines(is, print_warnings, script);
}

bool WriteScriptFile(std::ostream& os, const ScriptLines& script) {
  return SucceedsOrWarns([&] { WriteLines(os, script); });
}

bool WriteScriptFile(const std::string& wxfilename, const ScriptLines& script) {
  return SucceedsOrWarns([&] { WriteLines(Output(wxfilename, false).Stream(), script); });
}

ScriptReader::ScriptReader(const std::string& rxfilename)
    : place_(PrintableRxfilename(rxfilename)), stream_(OpenText(rxfilename, &input_)) {}

bool ScriptReader::Next() {
  const auto place = [&] { return place_ + ", line " + std::to_string(line_number_); };
  return WithContext(place, [&] {
    std::string line;
    do {
      ++line_number_;
      if (!ReadLine(stream_, &line)) return false;
    } while (Trimmed(line).empty());
    ParseLine(Trimmed(line));
    return true;
  });
}

void ScriptReader::ParseLine(std::string_view line) {
  const size_t key_bytes = std::find_if(line.begin(), line.end(), IsSpace) - line.begin();
  key_ = line.substr(0, key_bytes);
  filename_ = Trimmed(line.substr(key_bytes));
  CheckKey(key_);
  if (filename_.empty())
    CUMATRIX_THROW << "expected a key and a file, found only " << QuotedKey(key_);
  if (filename_ == "[" || (filename_.starts_with("[ ") && filename_.ends_with(']'))) {
    CUMATRIX_THROW << "expected a file's name, found a matrix or vector; name an archive with ark:";
  }
}

std::map<std::string, std::string> internal::ReadScriptByKey(const std::string& rxfilename,
                                                             bool sorted) {
  std::map<std::string, std::string> filenames;
  for (ScriptReader reader(rxfilename); reader.Next();) {
    const auto [place, is_new] = filenames.emplace(reader.Key(), reader.Filename());
    if (is_new && (!sorted || std::next(place) == filenames.end())) continue;
    CUMATRIX_THROW << EntryPlace(rxfilename, reader.Key())
                   << (is_new ? ": the key is out of order, against the option s"
                              : ": the key is there twice");
  }
  return filenames;
}

std::unique_ptr<TableEntry> ScriptLoader::Read(const std::string& rxfilename) {
  input_.OpenOrThrow(rxfilename);
  std::unique_ptr<TableEntry> entry = make_();
  WithContext([&] { return PrintableRxfilename(rxfilename); },
              [&] {
                entry->ReadFile(input_);
                input_.Finish();
              });
  return entry;
}

std::unique_ptr<TableEntry> ScriptLoader::Load(const std::string& key,
                                               const std::string& filename) {
  return WithContext([&] { return EntryPlace(script_, key); },
                     [&] {
                       const RangedName name(filename);
                       if (name.range.empty() || name.rxfilename != whole_name_) whole_.reset();
                       if (name.range.empty()) return Read(name.rxfilename);
                       if (!whole_) whole_ = Read(name.rxfilename);
                       whole_name_ = name.rxfilename;
                       std::unique_ptr<TableEntry> part = make_();
                       part->TakeRange(*whole_, name.range);
                       return part;
                     });
}

std::unique_ptr<TableEntry> ScriptLoader::LoadOrWarn(const std::string& key,
                                                     const std::string& filename) {
  std::unique_ptr<TableEntry> entry;
  SucceedsOrWarns([&] { entry = Load(key, filename); }, "Ignoring ");
  return entry;
}

}  // namespace kaldi
