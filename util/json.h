// Writing JSON, for the results of tools.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/number-text.h"

namespace kaldi::internal {

/// The text of one value. A number that is not finite is null.
class Json {
 public:
  struct Member;

  Json() : text_("null") {}
  /// A byte that is not part of UTF-8 is taken as Latin-1.
  Json(const std::string& text);
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Json(Number number) {
    if constexpr (std::is_same_v<Number, bool>) {
      text_ = number ? "true" : "false";
    } else {
      text_ = std::isfinite(number) ? NumberText(number) : "null";
    }
  }
  template <class Item>
  Json(const std::optional<Item>& item) : Json(item ? Json(*item) : Json()) {}
  template <class Item>
  Json(const std::vector<Item>& items) : text_("[") {
    for (const Item& item : items) text_ += (text_.size() > 1 ? ", " : "") + Json(item).text_;
    text_ += ']';
  }

  static Json Object(const std::vector<Member>& members);

  const std::string& Text() const { return text_; }

 private:
  std::string text_;
};

struct Json::Member {
  std::string key;
  Json value;
};

}  // namespace kaldi::internal
