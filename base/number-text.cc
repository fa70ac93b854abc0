#include "base/number-text.h"

#include <array>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <type_traits>

namespace kaldi::internal {

template <class T>
std::optional<T> ParseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* end = text.data() + text.size();
  T value{};
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (stop != end) return std::nullopt;
  if (error == std::errc()) return value;
  if constexpr (std::is_floating_point_v<T>) {
    // from_chars reports underflow and overflow alike; a wider type tells them apart.
    long double wide = 0;
    if (std::from_chars(text.data(), end, wide).ec == std::errc() && std::abs(wide) < 1) {
      return static_cast<T>(wide);
    }
  }
  return std::nullopt;
}

template <class T>
void AppendNumber(T value, std::string* text) {
  std::array<char, 32> digits{};
  char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  text->append(digits.data(), end);
}

#define CUMATRIX_INSTANTIATE(T)                               \
  template std::optional<T> ParseNumber<T>(std::string_view); \
  template void AppendNumber<T>(T, std::string*)
CUMATRIX_INSTANTIATE(int32);
CUMATRIX_INSTANTIATE(int64);
CUMATRIX_INSTANTIATE(uint32);
CUMATRIX_INSTANTIATE(uint64);
CUMATRIX_INSTANTIATE(float);
CUMATRIX_INSTANTIATE(double);

std::string Quoted(std::string_view text, size_t limit) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::string quoted = "'";
  for (const char c : text.substr(0, limit)) {
    const auto byte = static_cast<uint8>(c);
    if (byte < 0x20 || byte == 0x7f || byte >= 0xf8) {
      quoted += {'\\', 'x', kHexDigits[byte / 16], kHexDigits[byte % 16]};
    } else {
      quoted += c;
    }
  }
  return quoted + (text.size() > limit ? "...'" : "'");
}

std::string ByteCountText(double bytes) {
  constexpr std::array kUnits = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  std::ostringstream text;
  text << std::fixed << std::setprecision(unit == 0 ? 0 : 1) << bytes << ' ' << kUnits[unit];
  return text.str();
}

}  // namespace kaldi::internal
