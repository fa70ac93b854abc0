#pragma once

namespace kaldi {

/// The release of the library that is linked, such as "2.0.0".
const char* CumatrixVersion();

}  // namespace kaldi
