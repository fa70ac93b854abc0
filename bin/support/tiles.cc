#include "bin/support/tiles.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/number-text.h"
#include "bin/support/tool.h"
#include "util/words.h"

namespace kaldi::tool {

Extent TileOf(const std::string& tile_size, const std::vector<int64>& shape, int32 cols) {
  if (!tile_size.empty()) {
    const std::vector<std::string_view> sides = Split(tile_size, 'x');
    const auto height = ParseNumber<int32>(sides.front()), width = ParseNumber<int32>(sides.back());
    if (sides.size() == 2 && height && width) return {*height, *width};
    CUMATRIX_THROW << "--tile-size must be like 28x20, not " << Quoted(tile_size);
  }
  std::vector<int64> axes;
  if (shape.size() > 2)
    std::copy_if(shape.begin() + 1, shape.end(), std::back_inserter(axes),
                 [](int64 size) { return size != 1; });
  if (axes.size() == 2) return {axes[0], axes[1]};
  const int64 side = std::lround(std::sqrt(cols));
  if (side * side == cols) return {side, side};
  CUMATRIX_THROW << "a row of " << cols << " values is not a square; give --tile-size=HEIGHTxWIDTH";
}

}  // namespace kaldi::tool
