#include "util/config-line.h"

#include <algorithm>
#include <istream>
#include <string_view>

#include "util/text-utils.h"
#include "util/words.h"

namespace kaldi {
namespace {

using namespace internal;

std::string CheckedName(std::string_view text) {
  std::string name(text);
  if (!IsValidName(name)) CUMATRIX_THROW << Quoted(name) << " is not a valid name";
  return name;
}

// These remove what they return from the start of `rest`.

std::string TakeFirstToken(std::string_view* rest) {
  const std::string_view word(rest->begin(), std::ranges::find_if(*rest, IsSpace));
  if (word.find('=') != std::string_view::npos) return "";
  rest->remove_prefix(word.size());
  return CheckedName(word);
}

std::string TakeConfigKey(std::string_view* rest) {
  const size_t equals = rest->find('=');
  if (equals == std::string_view::npos)
    CUMATRIX_THROW << "expected key=value, found " << Quoted(*rest);
  std::string key = CheckedName(rest->substr(0, equals));
  rest->remove_prefix(equals + 1);
  return key;
}

std::string_view TakeConfigValue(std::string_view* rest) {
  const std::string_view text = *rest;
  if (text.starts_with('\'') || text.starts_with('"')) {
    const size_t close = text.find(text[0], 1);
    if (close == std::string_view::npos)
      CUMATRIX_THROW << "the quote that starts " << Quoted(text) << " is not closed";
    rest->remove_prefix(close + 1);
    return text.substr(1, close - 1);
  }
  // The next key starts after the last blank before the next '='.
  const size_t equals = text.find('=');
  std::string_view value =
      equals == std::string_view::npos ? text : text.substr(0, text.find_last_of(" \t", equals));
  rest->remove_prefix(value.size());
  while (!value.empty() && IsSpace(value.back())) value.remove_suffix(1);
  return value;
}

}  // namespace

bool IsValidName(const std::string& name) {
  const auto may_start = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  };
  const auto may_follow = [&](char c) {
    return may_start(c) || IsDigit(c) || c == '-' || c == '.';
  };
  return !name.empty() && may_start(name[0]) && std::ranges::all_of(name, may_follow);
}

void ConfigLine::Parse(const std::string& line) {
  whole_line_ = line;
  first_token_.clear();
  values_.clear();
  std::string_view rest = Trimmed(whole_line_);
  if (rest.empty()) CUMATRIX_THROW << "the line is blank";
  first_token_ = TakeFirstToken(&rest);
  for (rest = Trimmed(rest); !rest.empty(); rest = Trimmed(rest)) {
    const std::string key = TakeConfigKey(&rest);
    values_.emplace(key, Value{std::string(TakeConfigValue(&rest))});
  }
}

bool ConfigLine::ParseLine(const std::string& line) {
  const auto parse = [&] {
    Parse(line);
    return true;
  };
  return UnlessRefused(parse).has_value();
}

template <class Convert>
bool ConfigLine::Use(const std::string& key, const Convert& convert) {
  const auto found = values_.find(key);
  if (found == values_.end() || !convert(found->second.text)) return false;
  found->second.is_used = true;
  return true;
}

bool ConfigLine::GetValue(const std::string& key, std::string* value) {
  return Use(key, [&](const std::string& text) {
    *value = text;
    return true;
  });
}

bool ConfigLine::GetValue(const std::string& key, float* value) {
  return Use(key, [&](const std::string& text) { return ConvertStringToReal(text, value); });
}

bool ConfigLine::GetValue(const std::string& key, double* value) {
  return Use(key, [&](const std::string& text) { return ConvertStringToReal(text, value); });
}

bool ConfigLine::GetValue(const std::string& key, int32* value) {
  return Use(key, [&](const std::string& text) { return ConvertStringToInteger(text, value); });
}

bool ConfigLine::GetValue(const std::string& key, std::vector<int32>* value) {
  value->clear();
  return Use(key, [&](const std::string& text) {
    return SplitStringToIntegers(text, ":,", /*omit_empty=*/true, value);
  });
}

bool ConfigLine::GetValue(const std::string& key, bool* value) {
  return Use(key, [&](const std::string& text) {
    const std::string letter = Lowercase(text.substr(0, 1));
    if (letter != "t" && letter != "f") return false;
    *value = letter == "t";
    return true;
  });
}

std::string ConfigLine::UnusedValues() const {
  std::string unused;
  for (const auto& [key, value] : values_) {
    if (!value.is_used) unused.append(unused.empty() ? "" : " ").append(key + '=' + value.text);
  }
  return unused;
}

void ReadConfigLines(std::istream& is, std::vector<std::string>* lines) {
  for (std::string line; std::getline(is, line);) {
    for (const std::string_view part : Split(line, '\r')) {
      const std::string_view content = Trimmed(part.substr(0, part.find('#')));
      if (!content.empty()) lines->emplace_back(content);
    }
  }
  if (is.bad()) CUMATRIX_THROW << "the config lines cannot be read";
}

void ParseConfigLines(const std::vector<std::string>& lines,
                      std::vector<ConfigLine>* config_lines) {
  config_lines->resize(lines.size());
  for (size_t i = 0; i < lines.size(); ++i) {
    WithContext([&] { return "the config line " + Quoted(lines[i]); },
                [&] { (*config_lines)[i].Parse(lines[i]); });
  }
}

}  // namespace kaldi
