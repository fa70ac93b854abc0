#include "matrix/packed/packed-forms.h"

#include "base/kaldi-error.h"

namespace kaldi::internal::packed {

int32 CheckedElementCount(const char* call, int64 rows) {
  if (rows < 0 || rows > kMaxRows) {
    CUMATRIX_THROW << call << ": a packed matrix has from 0 to " << kMaxRows << " rows, not "
                   << rows;
  }
  return static_cast<int32>(rows * (rows + 1) / 2);
}

}  // namespace kaldi::internal::packed
