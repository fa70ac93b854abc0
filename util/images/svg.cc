#include "util/images/svg.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <locale>
#include <sstream>

#include "base/basic-io.h"

namespace kaldi::internal {
namespace {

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

std::string TickText(double tick) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << tick;
  return text.str();
}

}  // namespace

ChartAxis::ChartAxis(const std::vector<double>& values, int from, int to) : from_(from), to_(to) {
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

void DrawText(std::ostream& svg, double x, double y, const char* anchor, const std::string& text,
              const char* ink) {
  svg << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "' fill='" << ink
      << "'>" << AsXmlText(text) << "</text>\n";
}

void DrawAxes(std::ostream& svg, const ChartAxis& across, const ChartAxis& up,
              const std::string& title, const std::string& x_name) {
  const int left = across.From(), right = across.To(), bottom = up.From();
  DrawText(svg, left, up.To() - 16, "start", title);
  DrawText(svg, 0.5 * (left + right), bottom + 38, "middle", x_name);
  for (int i = 0; i < across.NumTicks(); ++i)
    DrawText(svg, across.Place(across.Tick(i)), bottom + 18, "middle", TickText(across.Tick(i)));
  for (int i = 0; i < up.NumTicks(); ++i) {
    const double y = up.Place(up.Tick(i));
    svg << "<path d='M" << left << ' ' << y << 'H' << right << "' stroke='#ddd'/>\n";
    DrawText(svg, left - 8, y + 4, "end", TickText(up.Tick(i)));
  }
}

void WritePanels(std::ostream& os, int width, int height, size_t count,
                 const std::function<void(std::ostream&, size_t)>& draw) {
  std::ostringstream svg;
  svg.imbue(std::locale::classic());
  svg << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width << "' height='"
      << height * count << "' font-family='sans-serif' font-size='13'>\n"
      << "<rect width='100%' height='100%' fill='white'/>\n";
  for (size_t i = 0; i < count; ++i) {
    svg << "<g transform='translate(0 " << height * i << ")'>\n";
    draw(svg, i);
    svg << "</g>\n";
  }
  CheckWritten(os << svg.str() << "</svg>\n");
}

}  // namespace kaldi::internal
