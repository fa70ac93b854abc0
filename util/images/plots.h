// Pictures of matrices in host memory. NaN is magenta, and an infinity takes an end of the scale.
#pragma once

#include <optional>
#include <string>

#include "kernels/span.h"
#include "util/images/image.h"

namespace kaldi::internal {

struct PlotStyle {
  /// gray, heat or diverging. With auto, tiles are gray, and a heat map diverges if it has both
  /// signs.
  std::string colors = "auto";
  /// The ends of the scale. By default those of the data, or as far from 0 each way for diverging.
  std::optional<double> min, max;
  int32 zoom = 0;  ///< Pixels along an element's side. With 0 it is chosen.
};

/// Past this many rows or columns, a pixel shows the mean of several.
constexpr int64 kMaxHeatMapSide = 2048;

/// Row 0 is at the top. The legend is a strip on the right.
template <class Real>
Image HeatMap(const Span<Real>& matrix, const PlotStyle& style, bool has_legend);

/// Each row as a picture of `tile`'s shape, in a grid that is about square.
template <class Real>
Image Tiles(const Span<Real>& matrix, Extent tile, const PlotStyle& style, bool scales_each);

}  // namespace kaldi::internal
