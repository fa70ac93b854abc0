#include "util/json.h"

namespace kaldi::internal {
namespace {

/// The bytes of the UTF-8 character that starts `text`, or 0 if there is none.
size_t CharacterBytes(std::string_view text) {
  const auto first = static_cast<uint8>(text[0]);
  if (first < 0x80) return 1;
  const size_t bytes = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
  if (first < 0xC2 || first > 0xF4 || text.size() < bytes) return 0;
  // The second byte's range rules out long forms, surrogates and what is past U+10FFFF.
  int least = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
  int most = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
  for (size_t i = 1; i < bytes; ++i, least = 0x80, most = 0xBF) {
    if (const auto next = static_cast<uint8>(text[i]); next < least || next > most) return 0;
  }
  return bytes;
}

}  // namespace

Json::Json(const std::string& text) : text_("\"") {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  for (std::string_view rest = text; !rest.empty();) {
    const auto first = static_cast<uint8>(rest[0]);
    const size_t bytes = first < ' ' ? 0 : CharacterBytes(rest);
    if (first == '"' || first == '\\') text_ += '\\';
    if (bytes == 0) text_ += {'\\', 'u', '0', '0', kHexDigits[first / 16], kHexDigits[first % 16]};
    text_ += rest.substr(0, bytes);
    rest.remove_prefix(bytes == 0 ? 1 : bytes);
  }
  text_ += '"';
}

Json Json::Object(const std::vector<Member>& members) {
  Json object;
  object.text_ = "{";
  for (const auto& [key, value] : members) {
    object.text_ += (object.text_.size() > 1 ? ", " : "") + Json(key).text_ + ": " + value.text_;
  }
  object.text_ += '}';
  return object;
}

}  // namespace kaldi::internal
