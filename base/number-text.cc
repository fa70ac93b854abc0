#include "base/number-text.h"

#include <algorithm>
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

std::string Quoted(std::string_view text, size_t limit) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  std::string quoted = "'";
  size_t done = 0;
  while (done < std::min(text.size(), limit)) {
    const auto first = static_cast<uint8>(text[done]);
    const size_t bytes = first < ' ' || first == 0x7f ? 0 : CharacterBytes(text.substr(done));
    if (bytes == 0) quoted += {'\\', 'x', kHexDigits[first / 16], kHexDigits[first % 16]};
    quoted += text.substr(done, bytes);
    done += std::max<size_t>(bytes, 1);
  }
  return quoted + (done < text.size() ? "...'" : "'");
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
