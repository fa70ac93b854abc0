// What SVG charts share: the page, the axes and text.
#pragma once

#include <array>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

namespace kaldi::internal {

/// Okabe and Ito's, which colour-blind readers can tell apart.
constexpr std::array<const char*, 4> kInks = {"#0072B2", "#D55E00", "#009E73", "#CC79A7"};

/// From round number to round number, around the values that are finite.
class ChartAxis {
 public:
  /// `from` and `to` are the places of its ends on the page.
  ChartAxis(const std::vector<double>& values, int from, int to);

  int From() const { return from_; }
  int To() const { return to_; }
  int NumTicks() const { return steps_ + 1; }
  double Tick(int index) const { return (first_ + index) * step_; }
  double Place(double value) const {
    return from_ + (value / step_ - first_) / steps_ * (to_ - from_);
  }

 private:
  int from_, to_, steps_;
  double first_, step_;
};

/// The text is UTF-8, and is never markup.
void DrawText(std::ostream& svg, double x, double y, const char* anchor, const std::string& text,
              const char* ink = "#222");

/// The numbers of both axes, a rule for each of `up`'s, the title above and `x_name` below.
void DrawAxes(std::ostream& svg, const ChartAxis& across, const ChartAxis& up,
              const std::string& title, const std::string& x_name);

/// A page of panels of this size, one above the other. draw(svg, index) fills one.
void WritePanels(std::ostream& os, int width, int height, size_t count,
                 const std::function<void(std::ostream&, size_t)>& draw);

}  // namespace kaldi::internal
