#pragma once

#include <string>
#include <vector>

#include "kernels/span.h"

namespace kaldi::tool {

/// The shape of a row as a picture: that of --tile-size if it is given, else that of the array's
/// own axes, else a square.
internal::Extent TileOf(const std::string& tile_size, const std::vector<int64>& shape, int32 cols);

}  // namespace kaldi::tool
