#include "util/parse-options.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/number-text.h"
#include "util/streams/file-claims.h"
#include "util/streams/filenames.h"
#include "util/streams/read-buffer.h"
#include "util/text-utils.h"
#include "util/words.h"

namespace kaldi {
namespace {

using namespace internal;

std::string NormalizedName(std::string name) {
  std::replace(name.begin(), name.end(), '_', '-');
  return Lowercase(name);
}

std::string NameOf(const std::string& word) {
  return NormalizedName(word.substr(2, word.find('=') - 2));
}

template <class T>
std::string ValueText(const T& value, char quote) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_same_v<T, std::string>) {
    return quote + value + quote;
  } else {
    return internal::NumberText(value);
  }
}

template <class T>
std::string DescribeDefault(const T& value) {
  const char* type = std::is_same_v<T, bool>          ? "bool"
                     : std::is_same_v<T, std::string> ? "string"
                     : std::is_floating_point_v<T>    ? "float"
                     : std::is_signed_v<T>            ? "int"
                                                      : "uint";
  return type + (", default = " + ValueText(value, '"'));
}

bool ParseBool(const std::string& name, const std::string& text) {
  const std::string word = Lowercase(text);
  if (word == "true" || word == "t" || word == "1") return true;
  if (word == "false" || word == "f" || word == "0") return false;
  CUMATRIX_THROW << "--" << name << " takes true or false, not " << Quoted(text);
}

/// A whole number such as 1e5 or 2.5e6, exactly.
template <class T>
std::optional<T> ParseWithExponent(const std::string& text) {
  constexpr int32 kMostDigits = 20;
  const size_t mark = text.find_first_of("eE");
  if (mark == std::string::npos || !ParseNumber<double>(text)) return std::nullopt;
  std::string digits = text.substr(0, mark);
  int64 zeros = ParseNumber<int32>(text.substr(mark + 1)).value_or(INT32_MAX);
  if (const size_t point = digits.find('.'); point != std::string::npos)
    zeros -= static_cast<int64>(digits.erase(point, 1).size() - point);
  for (; zeros < 0 && digits.ends_with('0'); ++zeros) digits.pop_back();
  if (zeros < 0 || zeros > kMostDigits) return std::nullopt;
  return ParseNumber<T>(digits.append(zeros, '0'));
}

template <class T>
T ParseValue(const std::string& name, const std::optional<std::string>& text) {
  if constexpr (std::is_same_v<T, bool>) {
    return !text || ParseBool(name, *text);
  } else {
    if (!text) CUMATRIX_THROW << "--" << name << " needs a value: write --" << name << "=VALUE";
    if constexpr (std::is_same_v<T, std::string>) {
      return *text;
    } else {
      if constexpr (std::is_integral_v<T>) {
        if (const auto number = ParseNumber<T>(*text)) return *number;
        if (const auto number = ParseWithExponent<T>(*text)) return *number;
      } else if (T number = 0; ConvertStringToReal(*text, &number)) {
        return number;
      }
      CUMATRIX_THROW << "--" << name << " takes "
                     << (std::is_integral_v<T> ? "an integer" : "a number") << " from "
                     << std::numeric_limits<T>::lowest() << " to " << std::numeric_limits<T>::max()
                     << ", not " << Quoted(*text);
    }
  }
}

}  // namespace

ParseOptions::ParseOptions(const char* usage) : usage_(usage) {
  Add("allow-pipes", &allow_pipes_,
      "With true a line of an scp file may run a shell command; with false not even an argument "
      "may",
      true);
  HideDefault("allow-pipes");
  Add("config", &config_, "File of options, one per line; may be repeated", true);
  Add("help", &help_, "Print this message", true);
  Add("print-args", &print_args_, "Print the command line to standard error", true);
  Add("verbose", &verbose_, "Higher levels log more", true);
}

ParseOptions::ParseOptions(const char* usage, std::string version) : ParseOptions(usage) {
  version_ = std::move(version);
  Add("version", &shows_version_, "Print the version", true);
}

ParseOptions::ParseOptions(std::string prefix, OptionsItf* other)
    : prefix_(std::move(prefix)), other_(other) {}

void ParseOptions::Add(const std::string& name, Target target, const std::string& help,
                       bool is_standard) {
  if (other_ != nullptr) {
    const auto pass_on = [&, full_name = prefix_ + '.' + name](auto* value) {
      if constexpr (requires { other_->Register(name, value, help); }) {
        other_->Register(full_name, value, help);
      } else {
        CUMATRIX_THROW << "--" << full_name << ": a 64-bit option cannot have a prefix";
      }
    };
    return std::visit(pass_on, target);
  }
  const std::string details =
      std::visit([](auto* value) { return DescribeDefault(*value); }, target);
  const Option option{target, help, details, is_standard};
  if (!options_.emplace(NormalizedName(name), option).second) {
    KALDI_WARN << "The option --" << name << " is registered twice; only the first is set";
  }
}

void ParseOptions::HideDefault(const std::string& name) {
  const auto found = options_.find(NormalizedName(name));
  if (found == options_.end()) CUMATRIX_THROW << "HideDefault: there is no option --" << name;
  std::string& text = found->second.type_and_default;
  text = text.substr(0, text.find(','));
}

void ParseOptions::DisableOption(const std::string& name) {
  if (options_.erase(NormalizedName(name)) == 0) {
    CUMATRIX_THROW << "DisableOption: there is no option --" << name;
  }
}

void ParseOptions::Apply(const std::string& word) {
  const std::string name = NameOf(word);
  const auto found = options_.find(name);
  if (found == options_.end()) {
    std::vector<std::string_view> known;
    known.reserve(options_.size());
    for (const auto& option : options_) known.emplace_back(option.first);
    const std::string meant(Likeliest(name, known));
    CUMATRIX_THROW << "unknown option " << Quoted("--" + name)
                   << (meant.empty() ? "; see --help" : "; did you mean --" + meant + '?');
  }
  std::optional<std::string> text;
  if (const size_t equals = word.find('='); equals != std::string::npos) {
    text = Trimmed(std::string_view(word).substr(equals + 1));
  }
  std::visit([&]<class T>(T* value) { *value = ParseValue<T>(name, text); }, found->second.target);
  found->second.was_set = true;
  if (found->second.target == Target(&verbose_)) SetVerboseLevel(verbose_);
}

int ParseOptions::Read(int argc, const char* const* argv) {
  const std::vector<std::string> words(argv, argv + argc);
  if (argc > 0) SetProgramName(words[0].substr(words[0].rfind('/') + 1).c_str());
  command_line_.clear();
  for (const std::string& word : words) {
    command_line_.append(command_line_.empty() ? "" : " ").append(Escape(word));
  }
  int end = std::min(1, argc);
  while (end < argc && words[end].starts_with("--") && words[end] != "--") ++end;

  // Config files come first, so that the command line wins.
  for (int i = 1; i < end; ++i) {
    if (NameOf(words[i]) != "config") continue;
    Apply(words[i]);
    if (!config_.empty()) ReadConfigFile(std::string(config_));
  }
  for (int i = 1; i < end; ++i) Apply(words[i]);
  if (help_) {
    PrintUsage();
    std::exit(0);
  }
  if (shows_version_) std::exit(std::cout << version_ << std::flush ? 0 : 255);
  if (WasSet("allow-pipes")) SetPipesAllowed(allow_pipes_);

  arguments_.assign(words.begin() + end, words.end());
  if (const auto mark = std::ranges::find(arguments_, "--"); mark != arguments_.end()) {
    if (mark == arguments_.begin()) ++end;
    arguments_.erase(mark);
  }
  if (print_args_) std::cerr << command_line_ + '\n';
  return end;
}

void ParseOptions::ReadConfigFile(const std::string& filename) {
  // It is never a command, since it is read before --allow-pipes takes effect.
  const auto file = WithContext(Quoted(filename), [&] { return AsUtf8(ReadFromFile(filename)); });
  const ReadClaim claim(filename, {});
  std::istream stream(file.get());
  std::string text;
  bool goes_on = true;
  for (int number = 1; goes_on; ++number) {
    WithContext(Quoted(filename) + ", line " + std::to_string(number), [&] {
      goes_on = ReadLine(stream, &text);
      const std::string line(Trimmed(std::string_view(text).substr(0, text.find('#'))));
      if (line.empty()) return;
      if (!line.starts_with("--"))
        CUMATRIX_THROW << "expected --name=value, found " << Quoted(line);
      if (NameOf(line) == "config") CUMATRIX_THROW << "a config file cannot name another";
      Apply(line);
    });
  }
}

bool ParseOptions::WasSet(const std::string& name) const {
  const auto found = options_.find(NormalizedName(name));
  return found != options_.end() && found->second.was_set;
}

std::string ParseOptions::GetArg(int index) const {
  if (index < 1 || index > NumArgs()) {
    CUMATRIX_THROW << "GetArg: there is no argument " << index << " of " << NumArgs();
  }
  return arguments_[index - 1];
}

std::string ParseOptions::GetOptArg(int index) const {
  return index <= NumArgs() ? GetArg(index) : std::string();
}

void ParseOptions::PrintUsage(bool print_command_line) const {
  std::ostringstream text;
  text << '\n' << usage_;
  for (const bool standard : {false, true}) {
    const char* heading = standard ? "\nStandard options:\n" : "\nOptions:\n";
    for (const auto& [name, option] : options_) {
      if (option.is_standard != standard) continue;
      text << heading << "  --" << std::left << std::setw(15) << name << " : " << option.help
           << " (" << option.type_and_default << ")\n";
      heading = "";
    }
  }
  if (print_command_line) text << "\nCommand line was: " << command_line_ << '\n';
  std::cerr << text.str() << '\n';
}

void ParseOptions::PrintConfig(std::ostream& os) const {
  for (const auto& [name, option] : options_) {
    os << name << " = "
       << std::visit([](auto* value) { return ValueText(*value, '\''); }, option.target) << '\n';
  }
}

std::string ParseOptions::Escape(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=:.,/@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace kaldi
