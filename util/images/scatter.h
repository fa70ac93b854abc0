// Scatter plots of values that should be equal, as SVG.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace kaldi::internal {

struct ScatterPlot {
  std::string title;
  std::vector<std::string> notes;  ///< Short lines, to the right of the plot.
  std::vector<double> x, y;        ///< A point that is not finite is left out.
};

/// The plots one above the other. Each has the same scale on both axes, and the line y = x.
void WriteScatterPlots(std::ostream& os, const std::string& x_name, const std::string& y_name,
                       const std::vector<ScatterPlot>& plots);

}  // namespace kaldi::internal
