#include "matrix/cpu/map.h"

namespace kaldi::internal {

using Backend = Cpu;
CUMATRIX_COMPILE_MAPS

}  // namespace kaldi::internal
