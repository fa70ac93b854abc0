#pragma once

#include <locale>
#include <sstream>
#include <string>

namespace kaldi::internal::fusion {

/// The parts end to end, as a kernel's source needs them in any locale.
template <class... Parts>
std::string Text(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

}  // namespace kaldi::internal::fusion
