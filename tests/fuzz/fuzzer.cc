// libFuzzer's entry. CUMATRIX_FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const name = std::getenv("CUMATRIX_FUZZ_TARGET");
  static const auto target = kaldi::fuzz::Targets().at(name != nullptr ? name : "file");
  kaldi::fuzz::Accepts(target, {data, data + size});
  return 0;
}
