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
      RememberListedName(reader.Filename());
      script->emplace_back(reader.Key(), reader.Filename());
    }
    return true;
  } catch (const KaldiFatalError& error) {
    if (print_warnings) KALDI_WARN << error.what();
    error.Dismiss();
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

std::istream& OpenText(const std::string& rxfilename, FileKind kind, InputBase* input) {
  input->OpenAs(rxfilename, kind);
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

ScriptReader::ScriptReader(const std::string& rxfilename, FileKind::Contents contents)
    : place_(PrintableRxfilename(rxfilename)),
      stream_(OpenText(rxfilename, {FileKind::kList, contents}, &input_)) {}

bool ScriptReader::Next() {
  const auto place = [&] { return place_ + ", line " + std::to_string(line_number_); };
  return WithContext(place, [&] {
    std::string line;
    int64 blank_bytes = 0;
    do {
      ++line_number_;
      CheckBlankRun(blank_bytes += std::ssize(line) + 1);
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
                                                             FileKind::Contents contents,
                                                             bool sorted, ReadClaim* claim) {
  std::map<std::string, std::string> filenames;
  ScriptReader reader(rxfilename, contents);
  *claim = reader.Claim();
  while (reader.Next()) {
    const auto [place, is_new] = filenames.emplace(reader.Key(), reader.Filename());
    if (is_new && (!sorted || std::next(place) == filenames.end())) continue;
    CUMATRIX_THROW << EntryPlace(rxfilename, reader.Key())
                   << (is_new ? ": the key is out of order, against the option s"
                              : ": the key is there twice");
  }
  return filenames;
}

}  // namespace kaldi
