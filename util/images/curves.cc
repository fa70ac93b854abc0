#include "util/images/curves.h"

#include <algorithm>
#include <cmath>

#include "util/images/svg.h"

namespace kaldi::internal {
namespace {

constexpr int kChartWidth = 720, kChartHeight = 280;
constexpr int kPlotLeft = 80, kPlotRight = 600, kPlotTop = 40, kPlotBottom = 235;

void DrawChart(std::ostream& svg, const std::string& x_name, const std::vector<double>& x,
               const Chart& chart) {
  std::vector<double> all_y;
  for (const Curve& curve : chart.curves) all_y.insert(all_y.end(), curve.y.begin(), curve.y.end());
  const ChartAxis across(x, kPlotLeft, kPlotRight), up(all_y, kPlotBottom, kPlotTop);
  DrawAxes(svg, across, up, chart.title, x_name);
  for (size_t c = 0; c < chart.curves.size(); ++c) {
    const Curve& curve = chart.curves[c];
    const char* ink = kInks[c % kInks.size()];
    DrawText(svg, kPlotRight + 16, kPlotTop + 4 + 20 * static_cast<double>(c), "start", curve.name,
             ink);
    svg << (curve.is_dots ? "<path stroke-linecap='round' stroke-width='5'"
                          : "<polyline fill='none' stroke-width='2'")
        << " stroke='" << ink << (curve.is_dots ? "' d='" : "' points='");
    for (size_t i = 0; i < std::min(x.size(), curve.y.size()); ++i) {
      if (!std::isfinite(curve.y[i])) continue;
      svg << (curve.is_dots ? "M" : "") << across.Place(x[i]) << ',' << up.Place(curve.y[i])
          << (curve.is_dots ? "h0" : " ");
    }
    svg << "'/>\n";
  }
}

}  // namespace

void WriteCharts(std::ostream& os, const std::string& x_name, const std::vector<double>& x,
                 const std::vector<Chart>& charts) {
  WritePanels(os, kChartWidth, kChartHeight, charts.size(),
              [&](std::ostream& svg, size_t i) { DrawChart(svg, x_name, x, charts[i]); });
}

}  // namespace kaldi::internal
