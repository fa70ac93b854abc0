#include "util/text-utils.h"

#include <utility>

#include "util/words.h"

namespace kaldi {

void SplitStringToVector(const std::string& text, const char* separators, bool omit_empty,
                         std::vector<std::string>* parts) {
  std::vector<std::string> found;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start || !omit_empty) found.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  *parts = std::move(found);
}

void JoinVectorToString(const std::vector<std::string>& parts, const char* separator,
                        bool omit_empty, std::string* text) {
  std::string joined;
  const char* before = "";
  for (const std::string& part : parts) {
    if (!part.empty() || !omit_empty) joined.append(std::exchange(before, separator)).append(part);
  }
  *text = std::move(joined);
}

void Trim(std::string* text) { *text = std::string(internal::Trimmed(*text)); }

}  // namespace kaldi
