#include "cudamatrix/rbm/rbm-columns.h"

#include <charconv>
#include <cmath>
#include <tuple>

#include "base/fields.h"
#include "base/number-text.h"
#include "cudamatrix/rbm/nnet-format.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

constexpr int32 kPlainVersion = 1, kVersionWithLevels = 2;
constexpr size_t kMostNameBytes = 1000;

/// A token has no white space and is not empty, so a name gains a '=' and is escaped as in a URL.
std::string TokenOfName(const std::string& name) {
  constexpr std::string_view kHexDigits = "0123456789ABCDEF";
  std::string token = "=";
  for (const unsigned char c : name) {
    token += c > ' ' && c < 0x7f && c != '%'
                 ? std::string(1, static_cast<char>(c))
                 : std::string{'%', kHexDigits[c / 16], kHexDigits[c % 16]};
  }
  return token;
}

std::string NameOfToken(const std::string& token) {
  std::string name;
  bool is_sound = token.starts_with('=');
  for (size_t i = 1; is_sound && i < token.size(); ++i) {
    auto byte = static_cast<uint8>(token[i]);
    if (byte == '%') {
      const char* digits = token.data() + i + 1;
      is_sound =
          i + 2 < token.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
      i += 2;
    }
    name += static_cast<char>(byte);
  }
  if (!is_sound) CUMATRIX_THROW << "expected the name of a column, found " << Quoted(token, 40);
  return name;
}

void WriteNames(std::ostream& os, bool binary, const char* field,
                const std::vector<std::string>& names) {
  WriteField(os, binary, field, static_cast<int32>(names.size()));
  for (const std::string& name : names) WriteToken(os, binary, TokenOfName(name));
}

std::vector<std::string> ReadNames(std::istream& is, bool binary, const char* field) {
  std::vector<std::string> names;
  std::string token;
  for (auto left = ReadField<int32>(is, binary, field); left > 0; --left) {
    ReadToken(is, binary, &token);
    names.push_back(NameOfToken(token));
  }
  return names;
}

void CheckLevels(const RbmColumns& columns, const std::vector<int32>& num_states) {
  const auto& [levels, alphabets] = std::tie(columns.levels, columns.alphabets);
  if ((!levels.empty() && levels.size() != num_states.size()) ||
      (!alphabets.empty() && alphabets.size() != levels.size()) ||
      (columns.is_alignment && alphabets.empty())) {
    CUMATRIX_THROW << "there are levels for " << levels.size() << " columns and alphabets for "
                   << alphabets.size() << ", but " << num_states.size() << " categorical sites";
  }
  for (size_t site = 0; site < levels.size(); ++site) {
    bool fits = std::ssize(levels[site]) == num_states[site] &&
                (alphabets.empty() || alphabets[site].size() == levels[site].size());
    for (int32 state = 0; fits && state < num_states[site]; ++state) {
      const float level = levels[site][state];
      fits = !alphabets.empty()
                 ? level == static_cast<float>(state)
                 : std::isfinite(level) && (state == 0 || levels[site][state - 1] < level);
    }
    if (!fits) {
      CUMATRIX_THROW << "column " << site + 1 << " needs " << num_states[site]
                     << " rising levels, which count from 0 if it has as many symbols";
    }
  }
}

}  // namespace

void RbmColumns::Check(int32 num_units, const std::vector<int32>& num_states) const {
  CheckLevels(*this, num_states);
  const int64 width = levels.empty() ? num_units : std::ssize(levels);
  if (!names.empty() && std::ssize(names) != width)
    CUMATRIX_THROW << "there are " << names.size() << " names for " << width << " columns";
  for (const std::string& name : names) {
    if (name.size() > kMostNameBytes)
      CUMATRIX_THROW << "the column name " << Quoted(name, 40)
                     << " is past the limit of 1,000 bytes";
  }
  for (const auto& [column, value] : constants) {
    if (column < 0 || column >= width || !std::isfinite(value))
      CUMATRIX_THROW << "column " << column << " of " << width << " cannot be the constant "
                     << value;
  }
}

void RbmColumns::Write(std::ostream& os, bool binary) const {
  WriteToken(os, binary, "<Columns>");
  WriteField(os, binary, "<Version>", levels.empty() ? kPlainVersion : kVersionWithLevels);
  WriteNames(os, binary, "<Names>", names);
  WriteField(os, binary, "<Constants>", static_cast<int32>(constants.size()));
  for (const auto& [column, value] : constants) {
    WriteBasicType(os, binary, column);
    WriteBasicType(os, binary, value);
  }
  if (!levels.empty()) {
    WriteField(os, binary, "<IsAlignment>", is_alignment);
    WriteField(os, binary, "<Sites>", static_cast<int32>(levels.size()));
  }
  for (size_t site = 0; site < levels.size(); ++site) {
    WriteField(os, binary, "<Levels>", static_cast<int32>(levels[site].size()));
    for (const float level : levels[site]) WriteBasicType(os, binary, level);
    WriteNames(os, binary, "<Symbols>",
               alphabets.empty() ? std::vector<std::string>{} : alphabets[site]);
  }
  WriteLastToken(os, binary, "</Columns>");
}

void RbmColumns::Read(std::istream& is, bool binary) {
  ExpectToken(is, binary, "<Columns>");
  const int32 version = ReadVersion(is, binary, "the model's list of columns", kVersionWithLevels);
  RbmColumns read;
  read.names = ReadNames(is, binary, "<Names>");
  for (auto left = ReadField<int32>(is, binary, "<Constants>"); left > 0; --left) {
    int32 column = 0;
    ReadBasicType(is, binary, &column);
    ReadBasicType(is, binary, &read.constants[column]);
  }
  if (version == kVersionWithLevels) {
    read.is_alignment = ReadField<bool>(is, binary, "<IsAlignment>");
    for (auto sites = ReadField<int32>(is, binary, "<Sites>"); sites > 0; --sites) {
      std::vector<float>& own = read.levels.emplace_back();
      for (auto left = ReadField<int32>(is, binary, "<Levels>"); left > 0; --left)
        ReadBasicType(is, binary, &own.emplace_back());
      if (auto symbols = ReadNames(is, binary, "<Symbols>"); !symbols.empty())
        read.alphabets.push_back(std::move(symbols));
    }
  }
  ExpectToken(is, binary, "</Columns>");
  *this = std::move(read);
}

}  // namespace kaldi
