#include "util/images/plots.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <sstream>

#include "base/integer-math.h"
#include "base/kaldi-error.h"
#include "matrix/views.h"

namespace kaldi::internal {
namespace {

constexpr Colour kWhite{255, 255, 255}, kBlack{0, 0, 0}, kNanColour{255, 0, 255},
    kGrout{96, 96, 112};
// Evenly spaced. Heat grows steadily lighter, so that it also reads without colour.
constexpr Colour kGray[] = {kBlack, kWhite};
constexpr Colour kHeat[] = {
    {16, 16, 64}, {36, 80, 140}, {32, 144, 140}, {120, 200, 88}, {252, 236, 72}};
constexpr Colour kDiverging[] = {
    {24, 56, 140}, {112, 160, 216}, {248, 248, 248}, {236, 140, 104}, {150, 16, 32}};

constexpr int64 kPleasantSide = 800, kLeastSide = 64;

class ColourScale {
 public:
  template <class Real>
  ColourScale(const Span<Real>& values, const PlotStyle& style) {
    for (int64 row = 0; row < values.rows; ++row) {
      for (const double value : std::span(values.Row(row), values.cols)) {
        if (!std::isfinite(value)) continue;
        min_ = std::min(min_, value);
        max_ = std::max(max_, value);
      }
    }
    if (min_ > max_) min_ = max_ = 0;
    const bool has_both_signs = style.min.value_or(min_) < 0 && style.max.value_or(max_) > 0;
    const bool is_free = !style.min && !style.max;
    if (style.colors == "gray") stops_ = kGray;
    if (style.colors == "diverging" || (style.colors == "auto" && has_both_signs && is_free)) {
      stops_ = kDiverging;
      max_ = std::max(-min_, max_);
      min_ = -max_;
    }
    min_ = style.min.value_or(std::min(min_, style.max.value_or(min_)));
    max_ = style.max.value_or(std::max(min_, max_));
  }

  /// `share` is from 0 to 1.
  Colour At(double share) const {
    const double place = share * static_cast<double>(stops_.size() - 1);
    const size_t below = std::min(static_cast<size_t>(place), stops_.size() - 2);
    const auto mix = [&](uint8 Colour::*channel) {
      const double from = stops_[below].*channel, to = stops_[below + 1].*channel;
      return static_cast<uint8>(
          std::lround(std::lerp(from, to, place - static_cast<double>(below))));
    };
    return {mix(&Colour::red), mix(&Colour::green), mix(&Colour::blue)};
  }

  Colour Of(double value) const {
    if (std::isnan(value)) return kNanColour;
    const double share = (value / 2 - min_ / 2) / (max_ / 2 - min_ / 2);  // Halves cannot overflow.
    return At(std::isnan(share) ? 0.5 : std::clamp(share, 0.0, 1.0));
  }

  std::string Label(double share) const {
    constexpr int kMostDigits = 17;
    const auto text = [](double value, int digits) {
      std::ostringstream stream;
      stream.precision(digits);
      stream << value + 0.0;
      return stream.str();
    };
    int digits = 4;
    while (min_ < max_ && digits < kMostDigits && text(min_, digits - 1) == text(max_, digits - 1))
      ++digits;
    return text(std::lerp(min_, max_, share), digits);
  }

 private:
  double min_ = HUGE_VAL, max_ = -HUGE_VAL;
  std::span<const Colour> stops_ = kHeat;
};

/// One axis of a heat map.
struct Side {
  explicit Side(int64 size)
      : merged(DivideRoundingUp(size, kMaxHeatMapSide)), cells(DivideRoundingUp(size, merged)) {}

  int64 Pixels() const { return cells * zoom; }

  int64 merged, cells, zoom = 1;
};

int64 ZoomFor(const PlotStyle& style, int64 longer_side) {
  return style.zoom > 0 ? style.zoom
                        : std::clamp<int64>(kPleasantSide / longer_side, 1, kLeastSide);
}

template <class Real>
double MeanOf(const Span<Real>& matrix, const Box& block) {
  const int64 rows = std::min(block.height, matrix.rows - block.top);
  const int64 cols = std::min(block.width, matrix.cols - block.left);
  const double weight = 1 / static_cast<double>(rows * cols);
  double mean = 0;
  for (int64 row = block.top; row < block.top + rows; ++row) {
    for (const Real value : std::span(matrix.Row(row) + block.left, cols)) mean += weight * value;
  }
  return mean;
}

constexpr int64 kGap = 8, kBarWidth = 16;

int64 LegendWidth(const ColourScale& scale) {
  const size_t letters =
      std::max({scale.Label(0).size(), scale.Label(0.5).size(), scale.Label(1).size()});
  return 2 * kGap + kBarWidth + Image::kLetterWidth * static_cast<int64>(letters) + 2;
}

void DrawLegend(const ColourScale& scale, int64 left, int64 height, Image* image) {
  const auto last = static_cast<double>(height - 1);
  for (int64 y = 0; y < height; ++y) {
    image->Fill({left + kGap, y, kBarWidth, 1}, scale.At(1 - static_cast<double>(y) / last));
  }
  for (const int64 step : {0, 1, 2}) {
    image->Print(left + 2 * kGap + kBarWidth, 2 + step * (height - Image::kLetterHeight - 4) / 2,
                 scale.Label(1 - static_cast<double>(step) / 2), kBlack);
  }
}

}  // namespace

template <class Real>
Image HeatMap(const Span<Real>& matrix, const PlotStyle& style, bool has_legend) {
  if (matrix.Empty()) CUMATRIX_THROW << "there is nothing to plot: the matrix is empty";
  Side down(matrix.rows), across(matrix.cols);
  const int64 zoom = ZoomFor(style, std::max(down.cells, across.cells));
  for (Side* side : {&down, &across}) {  // A thin strip is stretched.
    side->zoom = style.zoom > 0 ? zoom : std::max(zoom, DivideRoundingUp(kLeastSide, side->cells));
  }
  const ColourScale scale(matrix, style);
  const int64 height = std::max(down.Pixels(), has_legend ? kLeastSide : 0);
  Image image(across.Pixels() + (has_legend ? LegendWidth(scale) : 0), height, kWhite);
  for (int64 y = 0; y < down.cells; ++y) {
    for (int64 x = 0; x < across.cells; ++x) {
      const double mean =
          MeanOf(matrix, {x * across.merged, y * down.merged, across.merged, down.merged});
      image.Fill({x * across.zoom, y * down.zoom, across.zoom, down.zoom}, scale.Of(mean));
    }
  }
  if (has_legend) DrawLegend(scale, across.Pixels(), height, &image);
  return image;
}

template <class Real>
Image Tiles(const Span<Real>& matrix, Extent tile, const PlotStyle& style, bool scales_each) {
  if (matrix.Empty()) CUMATRIX_THROW << "there is nothing to plot: the matrix is empty";
  if (tile.rows < 1 || tile.rows * tile.cols != matrix.cols) {
    CUMATRIX_THROW << "a row of " << matrix.cols << " values does not make a tile of " << tile.rows
                   << " x " << tile.cols;
  }
  const auto across = static_cast<int64>(std::ceil(std::sqrt(matrix.rows)));
  const int64 down = DivideRoundingUp(matrix.rows, across);
  const int64 zoom =
      std::min(ZoomFor(style, std::max(across * tile.cols, down * tile.rows)), Image::kMaxSide);
  const int64 width = tile.cols * zoom + 1, height = tile.rows * zoom + 1;
  Image image(across * width + 1, down * height + 1, kGrout);
  PlotStyle chosen = style;
  if (chosen.colors == "auto") chosen.colors = "gray";
  const ColourScale shared(matrix, chosen);
  for (int32 i = 0; i < matrix.rows; ++i) {
    const ColourScale scale =
        scales_each ? ColourScale(BlockOf(matrix, i, 1, 0, matrix.cols), chosen) : shared;
    const int64 left = 1 + i % across * width, top = 1 + i / across * height;
    for (int64 place = 0; place < matrix.cols; ++place) {
      image.Fill({left + place % tile.cols * zoom, top + place / tile.cols * zoom, zoom, zoom},
                 scale.Of(matrix.Row(i)[place]));
    }
  }
  return image;
}

template Image HeatMap(const Span<float>&, const PlotStyle&, bool);
template Image HeatMap(const Span<double>&, const PlotStyle&, bool);
template Image Tiles(const Span<float>&, Extent, const PlotStyle&, bool);
template Image Tiles(const Span<double>&, Extent, const PlotStyle&, bool);

}  // namespace kaldi::internal
