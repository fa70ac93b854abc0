#include "util/tables/specifiers.h"

#include <optional>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/streams/filenames.h"
#include "util/words.h"

namespace kaldi {
namespace {

using namespace internal;

struct Switch {
  std::string_view on, off;
  bool* value;
};

struct Parts {
  std::string kinds;  ///< Such as "ark" or "ark,scp".
  std::string files;
};

Parts Parse(const std::string& text, std::initializer_list<Switch> switches) {
  if (!IsTableSpecifier(text)) {
    CUMATRIX_THROW << Quoted(text) << " is not a table; write it as ark:FILE or scp:FILE";
  }
  if (IsSpace(text.back())) CUMATRIX_THROW << Quoted(text) << " ends with white space";
  const size_t colon = text.find(':');
  if (std::ranges::any_of(std::string_view(text).substr(0, colon), IsSpace)) {
    CUMATRIX_THROW << Quoted(text) << " has white space before its colon";
  }
  Parts parts{"", text.substr(colon + 1)};
  for (const std::string_view option : Split(std::string_view(text).substr(0, colon), ',')) {
    const auto* found = std::find_if(switches.begin(), switches.end(), [&](const Switch& known) {
      return !option.empty() && (option == known.on || option == known.off);
    });
    if (found != switches.end()) {
      *found->value = option == found->on;
    } else if (option == "ark" || option == "scp") {
      parts.kinds.append(parts.kinds.empty() ? "" : ",").append(option);
    } else {
      CUMATRIX_THROW << Quoted(text) << ": unknown table option " << Quoted(option);
    }
  }
  return parts;
}

}  // namespace

Rspecifier::Rspecifier(const std::string& text) {
  bool ignored = false;  // The content says whether it is binary.
  const Parts parts = Parse(text, {{"o", "no", &once},
                                   {"s", "ns", &sorted},
                                   {"cs", "ncs", &called_sorted},
                                   {"p", "np", &permissive},
                                   {"bg", "", &background},
                                   {"b", "t", &ignored}});
  if (parts.kinds != "ark" && parts.kinds != "scp") {
    CUMATRIX_THROW << Quoted(text) << ": a table is read as just one of ark and scp";
  }
  type = parts.kinds == "ark" ? kArchiveRspecifier : kScriptRspecifier;
  rxfilename = parts.files;
}

Wspecifier::Wspecifier(const std::string& text) {
  const Parts parts =
      Parse(text, {{"b", "t", &binary}, {"f", "nf", &flush}, {"p", "np", &permissive}});
  const size_t comma = parts.files.find(',');
  if (parts.kinds == "ark") {
    type = kArchiveWspecifier;
    archive = parts.files;
  } else if (parts.kinds == "scp") {
    type = kScriptWspecifier;
    script = parts.files;
  } else if (parts.kinds == "ark,scp" && comma != std::string::npos) {
    type = kBothWspecifier;
    archive = parts.files.substr(0, comma);
    script = parts.files.substr(comma + 1);
  } else {
    CUMATRIX_THROW << Quoted(text) << ": for an archive and its list, write ark,scp:ARCHIVE,LIST";
  }
}

RspecifierType ClassifyRspecifier(const std::string& rspecifier, std::string* rxfilename,
                                  RspecifierOptions* options) {
  const auto parsed = UnlessRefused([&] { return Rspecifier(rspecifier); });
  if (rxfilename != nullptr) *rxfilename = parsed ? parsed->rxfilename : "";
  if (options != nullptr) *options = parsed ? RspecifierOptions(*parsed) : RspecifierOptions();
  return parsed ? parsed->type : kNoRspecifier;
}

WspecifierType ClassifyWspecifier(const std::string& wspecifier, std::string* archive_wxfilename,
                                  std::string* script_wxfilename, WspecifierOptions* options) {
  const auto parsed = UnlessRefused([&] { return Wspecifier(wspecifier); });
  if (archive_wxfilename != nullptr) *archive_wxfilename = parsed ? parsed->archive : "";
  if (script_wxfilename != nullptr) *script_wxfilename = parsed ? parsed->script : "";
  if (options != nullptr) *options = parsed ? WspecifierOptions(*parsed) : WspecifierOptions();
  return parsed ? parsed->type : kNoWspecifier;
}

}  // namespace kaldi
