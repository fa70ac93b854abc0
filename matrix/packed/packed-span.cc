#include "matrix/packed/packed-span.h"

#include <sstream>

#include "base/kaldi-error.h"

namespace kaldi::internal::packed {

int32 CheckedElementCount(const char* call, int64 rows) {
  if (rows < 0 || rows > kMaxRows) {
    CUMATRIX_THROW << call << ": a packed matrix has from 0 to " << kMaxRows << " rows, not "
                   << rows;
  }
  return static_cast<int32>(rows * (rows + 1) / 2);
}

void CheckChain(const char* call, std::initializer_list<Layout> factors, const Layout& result) {
  bool fits = true;
  int64 side = result.Shape().rows;
  for (const Layout& factor : factors) {
    CheckSameDevice(call, result, factor);
    fits = fits && factor.Shape().rows == side;
    side = factor.Shape().cols;
  }
  if (fits && side == result.Shape().cols) return;
  std::ostringstream product;
  for (const Layout& factor : factors) {
    product << (&factor == factors.begin() ? "" : " times ") << factor;
  }
  CUMATRIX_THROW << call << ": " << product.str() << " does not give " << result;
}

}  // namespace kaldi::internal::packed
