#include "util/images/curves.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <locale>
#include <sstream>

#include "base/basic-io.h"

namespace kaldi::internal {
namespace {

constexpr int kChartWidth = 720, kChartHeight = 280;
constexpr int kPlotLeft = 80, kPlotRight = 600, kPlotTop = 40, kPlotBottom = 235;
// Okabe and Ito's, which colour-blind readers can tell apart.
constexpr std::array<const char*, 4> kInks = {"#0072B2", "#D55E00", "#009E73", "#CC79A7"};

std::string AsXmlText(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>') {
      escaped += "&#" + std::to_string(c) + ';';
    } else {
      escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return escaped;
}

/// From round number to round number.
class ChartAxis {
 public:
  ChartAxis(const std::vector<double>& values, int from, int to) : from_(from), to_(to) {
    double low = std::numeric_limits<double>::infinity(), high = -low;
    for (const double value : values) {
      if (!std::isfinite(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
    if (low > high) low = high = 0;
    const double size = std::max(std::abs(low), std::abs(high));
    const double wanted = size < 1e-300 ? 1 : std::max(high / 6 - low / 6, 1e-4 * size);
    const double power = std::pow(10, std::floor(std::log10(wanted)));
    step_ = power * (wanted <= power ? 1 : wanted <= 2 * power ? 2 : wanted <= 5 * power ? 5 : 10);
    first_ = std::floor(low / step_);
    steps_ = std::max(1, static_cast<int>(std::ceil(high / step_) - first_));
  }

  int NumTicks() const { return steps_ + 1; }
  double Tick(int index) const { return (first_ + index) * step_; }
  double Place(double value) const {
    return from_ + (value / step_ - first_) / steps_ * (to_ - from_);
  }

 private:
  int from_, to_, steps_;
  double first_, step_;
};

template <class Content>
void DrawText(std::ostream& svg, double x, double y, const char* anchor, const Content& content,
              const char* ink = "#222") {
  svg << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "' fill='" << ink
      << "'>" << content << "</text>\n";
}

void DrawChart(std::ostream& svg, const std::string& x_name, const std::vector<double>& x,
               const Chart& chart) {
  std::vector<double> all_y;
  for (const Curve& curve : chart.curves) all_y.insert(all_y.end(), curve.y.begin(), curve.y.end());
  const ChartAxis across(x, kPlotLeft, kPlotRight), up(all_y, kPlotBottom, kPlotTop);
  DrawText(svg, kPlotLeft, kPlotTop - 16, "start", AsXmlText(chart.title));
  DrawText(svg, 0.5 * (kPlotLeft + kPlotRight), kPlotBottom + 38, "middle", AsXmlText(x_name));
  for (int i = 0; i < across.NumTicks(); ++i)
    DrawText(svg, across.Place(across.Tick(i)), kPlotBottom + 18, "middle", across.Tick(i));
  for (int i = 0; i < up.NumTicks(); ++i) {
    const double y = up.Place(up.Tick(i));
    svg << "<path d='M" << kPlotLeft << ' ' << y << 'H' << kPlotRight << "' stroke='#ddd'/>\n";
    DrawText(svg, kPlotLeft - 8, y + 4, "end", up.Tick(i));
  }
  for (size_t c = 0; c < chart.curves.size(); ++c) {
    const Curve& curve = chart.curves[c];
    const char* ink = kInks[c % kInks.size()];
    DrawText(svg, kPlotRight + 16, kPlotTop + 4 + 20 * static_cast<double>(c), "start",
             AsXmlText(curve.name), ink);
    svg << "<polyline fill='none' stroke-width='2' stroke='" << ink << "' points='";
    for (size_t i = 0; i < std::min(x.size(), curve.y.size()); ++i) {
      if (std::isfinite(curve.y[i]))
        svg << across.Place(x[i]) << ',' << up.Place(curve.y[i]) << ' ';
    }
    svg << "'/>\n";
  }
}

}  // namespace

void WriteCharts(std::ostream& os, const std::string& x_name, const std::vector<double>& x,
                 const std::vector<Chart>& charts) {
  std::ostringstream svg;
  svg.imbue(std::locale::classic());
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='" << kChartWidth << "' height='"
      << kChartHeight * charts.size() << "' font-family='sans-serif' font-size='13'>\n"
      << "<rect width='100%' height='100%' fill='white'/>\n";
  for (size_t i = 0; i < charts.size(); ++i) {
    svg << "<g transform='translate(0 " << kChartHeight * i << ")'>\n";
    DrawChart(svg, x_name, x, charts[i]);
    svg << "</g>\n";
  }
  CheckWritten(os << svg.str() << "</svg>\n");
}

}  // namespace kaldi::internal
