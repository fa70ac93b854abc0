#include "base/version.h"

namespace kaldi {

const char* CumatrixVersion() { return CUMATRIX_VERSION; }

}  // namespace kaldi
