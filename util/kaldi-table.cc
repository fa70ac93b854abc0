#include "util/kaldi-table.h"

#include <algorithm>
#include <set>
#include <sstream>
#include <vector>

#include "base/io-funcs.h"
#include "base/number-text.h"

namespace kaldi {
namespace {

constexpr size_t kMaxKeyBytes = 4096;
constexpr size_t kShownKeyBytes = 80;

std::vector<std::string> OptionsOf(const std::string& specifier) {
  std::vector<std::string> options;
  const size_t colon = specifier.find(':');
  std::istringstream list(colon == std::string::npos ? "" : specifier.substr(0, colon));
  for (std::string option; std::getline(list >> std::ws, option, ',');) options.push_back(option);
  return options;
}

bool IsKeyByte(unsigned char c) { return c > ' ' && c != 0x7f && c != 0xff; }

}  // namespace

bool IsTableSpecifier(const std::string& name) {
  const std::vector<std::string> options = OptionsOf(name);
  return std::any_of(options.begin(), options.end(),
                     [](const std::string& option) { return option == "ark" || option == "scp"; });
}

namespace internal {

TableSpecifier::TableSpecifier(const std::string& specifier, Direction direction) {
  if (!IsTableSpecifier(specifier)) {
    CUMATRIX_THROW << Quoted(specifier) << " is not a table; write it as ark:FILE";
  }
  filename = specifier.substr(specifier.find(':') + 1);
  // These are hints for lookup by key, or for reading ahead. Reading in order needs none of them.
  const std::set<std::string> read_hints = {"o", "no", "s", "ns", "cs", "ncs", "bg"};
  for (const std::string& option : OptionsOf(specifier)) {
    if (option == "b" || option == "t") {
      binary = option == "b";
    } else if (option == "p" || option == "np") {
      permissive = option == "p";
    } else if (direction == kWrite && (option == "f" || option == "nf")) {
      flush = option == "f";
    } else if (option == "scp") {
      CUMATRIX_THROW << Quoted(specifier) << ": this release has ark: tables only, not scp:";
    } else if (option != "ark" && !(direction == kRead && read_hints.contains(option))) {
      CUMATRIX_THROW << Quoted(specifier) << ": unknown table option " << Quoted(option);
    }
  }
}

ArchiveReader::ArchiveReader(const std::string& rspecifier)
    : specifier_(rspecifier, TableSpecifier::kRead), input_(specifier_.filename) {}

bool ArchiveReader::ReadKey() {
  std::istream& is = input_.Stream();
  while (IsSpace(is.peek())) is.get();
  if (is.peek() == EOF) return false;
  std::string key;
  while (is.peek() != EOF && IsKeyByte(is.peek()) && key.size() <= kMaxKeyBytes) {
    key += static_cast<char>(is.get());
  }
  if (key == "[" || (key.empty() && input_.Peek(2) == std::string_view("\0B", 2))) {
    CUMATRIX_THROW << "expected a key, found a matrix or vector with none"
                   << (key_.empty() ? "; if this is a single object, name it without ark:" : "");
  }
  if (is.peek() == EOF)
    CUMATRIX_THROW << "the input is cut off in key " << Quoted(key, kShownKeyBytes);
  if (!IsSpace(is.peek())) {
    CUMATRIX_THROW << "expected a key and a space, found "
                   << Quoted(key + static_cast<char>(is.peek()), kShownKeyBytes);
  }
  is.get();
  key_ = key;
  return true;
}

bool ArchiveReader::Next(const std::function<void(std::istream&, bool)>& read) {
  const std::string file = PrintableRxfilename(specifier_.filename);
  const auto entry = [this] { return "entry " + Quoted(key_, kShownKeyBytes); };
  try {
    if (!WithContext(key_.empty() ? file : file + ", after " + entry(),
                     [&] { return ReadKey(); })) {
      return false;
    }
    WithContext(file + ", " + entry(),
                [&] { read(input_.Stream(), ReadBinaryMarker(input_.Stream())); });
    return true;
  } catch (const OutOfMemoryError&) {
    throw;
  } catch (const KaldiFatalError& error) {
    if (!specifier_.permissive) throw;
    KALDI_WARN << "Ignoring the rest of " << error.what();
    return false;
  }
}

ArchiveWriter::ArchiveWriter(const std::string& wspecifier)
    : specifier_(wspecifier, TableSpecifier::kWrite),
      output_(specifier_.filename, specifier_.binary, false) {}

void ArchiveWriter::Write(const std::string& key,
                          const std::function<void(std::ostream&, bool)>& write) {
  WithContext(PrintableWxfilename(specifier_.filename), [&] {
    if (key.empty() || key == "[" || key.size() > kMaxKeyBytes ||
        !std::all_of(key.begin(), key.end(), IsKeyByte)) {
      CUMATRIX_THROW << Quoted(key, kShownKeyBytes) << " cannot be a key, which is 1 to "
                     << kMaxKeyBytes << " bytes with no white space or control characters";
    }
    std::ostream& os = output_.Stream();
    InitKaldiOutputStream(os << key << ' ', specifier_.binary);
    write(os, specifier_.binary);
    if (specifier_.flush) os.flush();
  });
}

}  // namespace internal
}  // namespace kaldi
