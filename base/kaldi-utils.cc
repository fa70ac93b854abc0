#include "base/kaldi-utils.h"

#include <chrono>
#include <thread>

namespace kaldi {

std::string CharToString(const char& c) {
  if (c >= ' ' && c <= '~') return {'\'', c, '\''};
  return "[character " + std::to_string(c) + "]";
}

void Sleep(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

}  // namespace kaldi
