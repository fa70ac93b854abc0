#include "cudamatrix/rbm/rbm-columns.h"

#include <charconv>
#include <cmath>

#include "base/fields.h"
#include "base/number-text.h"

namespace kaldi {

using namespace internal;

namespace {

constexpr int32 kColumnsVersion = 1;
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

}  // namespace

void RbmColumns::Check(int32 width) const {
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
  WriteField(os, binary, "<Version>", kColumnsVersion);
  WriteField(os, binary, "<Names>", static_cast<int32>(names.size()));
  for (const std::string& name : names) WriteToken(os, binary, TokenOfName(name));
  WriteField(os, binary, "<Constants>", static_cast<int32>(constants.size()));
  for (const auto& [column, value] : constants) {
    WriteBasicType(os, binary, column);
    WriteBasicType(os, binary, value);
  }
  WriteLastToken(os, binary, "</Columns>");
}

void RbmColumns::Read(std::istream& is, bool binary) {
  ExpectToken(is, binary, "<Columns>");
  ExpectVersion(is, binary, "the model's list of columns", kColumnsVersion);
  RbmColumns read;
  std::string token;
  for (auto left = ReadField<int32>(is, binary, "<Names>"); left > 0; --left) {
    ReadToken(is, binary, &token);
    read.names.push_back(NameOfToken(token));
  }
  for (auto left = ReadField<int32>(is, binary, "<Constants>"); left > 0; --left) {
    int32 column = 0;
    ReadBasicType(is, binary, &column);
    ReadBasicType(is, binary, &read.constants[column]);
  }
  ExpectToken(is, binary, "</Columns>");
  *this = std::move(read);
}

}  // namespace kaldi
