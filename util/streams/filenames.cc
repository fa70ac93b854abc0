#include "util/streams/filenames.h"

#include <optional>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/words.h"

namespace kaldi {
namespace {

using namespace internal;

bool IsStandardStream(const std::string& name) { return name.empty() || name == "-"; }

ExtendedName ParsePath(const std::string& name) {
  if (name.find('|') != std::string::npos) {
    CUMATRIX_THROW << "a command is written 'command |' to read from it, or '| command' to write "
                      "to it, and a file's name cannot hold a '|'";
  }
  if (Trimmed(name) != name) CUMATRIX_THROW << "the name starts or ends with white space";
  if (name.find('\0') != std::string::npos) CUMATRIX_THROW << "the name holds a zero byte";
  if (IsTableSpecifier(name)) CUMATRIX_THROW << "expected a file, found the specifier of a table";
  const size_t colon = name.rfind(':');
  if (colon == std::string::npos || !AreAllDigits(std::string_view(name).substr(colon + 1))) {
    return {ExtendedName::kFile, name};
  }
  const auto offset = ParseNumber<int64>(std::string_view(name).substr(colon + 1));
  if (!offset) CUMATRIX_THROW << "the offset is too large";
  return {ExtendedName::kFile, name.substr(0, colon), *offset};
}

}  // namespace

ExtendedName internal::ParseRxfilename(const std::string& rxfilename) {
  if (IsStandardStream(rxfilename)) return {ExtendedName::kStandardStream, ""};
  if (rxfilename.back() != '|' || rxfilename.front() == '|') return ParsePath(rxfilename);
  return {ExtendedName::kCommand, rxfilename.substr(0, rxfilename.size() - 1)};
}

ExtendedName internal::ParseWxfilename(const std::string& wxfilename) {
  if (IsStandardStream(wxfilename)) return {ExtendedName::kStandardStream, ""};
  if (wxfilename.front() == '|') return {ExtendedName::kCommand, wxfilename.substr(1)};
  ExtendedName path = ParsePath(wxfilename);
  if (path.offset >= 0) CUMATRIX_THROW << "a colon and digits make an offset, which is for reading";
  return path;
}

InputType ClassifyRxfilename(const std::string& rxfilename) {
  const auto name = UnlessRefused([&] { return ParseRxfilename(rxfilename); });
  if (!name) return kNoInput;
  if (name->kind == ExtendedName::kFile) return name->offset < 0 ? kFileInput : kOffsetFileInput;
  return name->kind == ExtendedName::kCommand ? kPipeInput : kStandardInput;
}

OutputType ClassifyWxfilename(const std::string& wxfilename) {
  const auto name = UnlessRefused([&] { return ParseWxfilename(wxfilename); });
  if (!name) return kNoOutput;
  if (name->kind == ExtendedName::kFile) return kFileOutput;
  return name->kind == ExtendedName::kCommand ? kPipeOutput : kStandardOutput;
}

std::string PrintableRxfilename(const std::string& rxfilename) {
  return IsStandardStream(rxfilename) ? "standard input" : Quoted(rxfilename);
}

std::string PrintableWxfilename(const std::string& wxfilename) {
  return IsStandardStream(wxfilename) ? "standard output" : Quoted(wxfilename);
}

bool ExtractRangeSpecifier(const std::string& rxfilename_with_range, std::string* data_rxfilename,
                           std::string* range) {
  const RangedName name(rxfilename_with_range);
  if (name.range.empty()) return false;
  *data_rxfilename = name.rxfilename;
  *range = name.range;
  return true;
}

bool IsTableSpecifier(const std::string& name) {
  const size_t colon = name.find(':');
  if (colon == std::string::npos) return false;
  const auto options = Split(std::string_view(name).substr(0, colon), ',');
  return std::any_of(options.begin(), options.end(),
                     [](std::string_view option) { return option == "ark" || option == "scp"; });
}

RangedName::RangedName(const std::string& name) : rxfilename(name) {
  if (!name.ends_with(']')) return;
  const size_t open = name.rfind('[');
  // Every range has a colon, so "copy[1]" is just a file.
  if (open == std::string::npos || open == 0 || name.find(':', open) == std::string::npos) return;
  rxfilename.resize(open);
  range = name.substr(open + 1, name.size() - open - 2);
}

Extension::Extension(const std::string& wxfilename) {
  if (wxfilename.starts_with('|')) return;
  std::string name = Lowercase(wxfilename.substr(wxfilename.rfind('/') + 1));
  is_gzip = name.ends_with(".gz");
  if (is_gzip) name.resize(name.size() - 3);
  if (const size_t dot = name.rfind('.'); dot != std::string::npos) format = name.substr(dot + 1);
}

}  // namespace kaldi
