#include "util/json.h"

namespace kaldi::internal {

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
