#include "util/images/scatter.h"

#include <algorithm>
#include <cmath>

#include "util/images/svg.h"

namespace kaldi::internal {
namespace {

constexpr int kPanelWidth = 760, kPanelHeight = 460;
constexpr int kSquareLeft = 90, kSquareTop = 40, kSquareSide = 370;

void DrawScatter(std::ostream& svg, const std::string& x_name, const std::string& y_name,
                 const ScatterPlot& plot) {
  std::vector<double> all = plot.x;
  all.insert(all.end(), plot.y.begin(), plot.y.end());
  const ChartAxis across(all, kSquareLeft, kSquareLeft + kSquareSide),
      up(all, kSquareTop + kSquareSide, kSquareTop);
  DrawAxes(svg, across, up, plot.title, x_name);
  svg << "<g transform='rotate(-90)'>";
  DrawText(svg, -0.5 * (up.From() + up.To()), 24, "middle", y_name);
  svg << "</g>\n<path d='M" << across.From() << ' ' << up.From() << 'L' << across.To() << ' '
      << up.To() << "' stroke='" << kInks[1] << "'/>\n";
  for (size_t i = 0; i < plot.notes.size(); ++i)
    DrawText(svg, across.To() + 24, up.To() + 4 + 20 * static_cast<double>(i), "start",
             plot.notes[i]);
  svg << "<g fill='" << kInks[0] << "' fill-opacity='0.5'>\n";
  for (size_t i = 0; i < std::min(plot.x.size(), plot.y.size()); ++i) {
    if (!std::isfinite(plot.x[i]) || !std::isfinite(plot.y[i])) continue;
    svg << "<circle cx='" << across.Place(plot.x[i]) << "' cy='" << up.Place(plot.y[i])
        << "' r='2'/>\n";
  }
  svg << "</g>\n";
}

}  // namespace

void WriteScatterPlots(std::ostream& os, const std::string& x_name, const std::string& y_name,
                       const std::vector<ScatterPlot>& plots) {
  WritePanels(os, kPanelWidth, kPanelHeight, plots.size(),
              [&](std::ostream& svg, size_t i) { DrawScatter(svg, x_name, y_name, plots[i]); });
}

}  // namespace kaldi::internal
