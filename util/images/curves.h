// Line charts, as SVG.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace kaldi::internal {

struct Curve {
  std::string name;
  std::vector<double> y;  ///< One for each x. A value that is not finite is left out.
  bool is_dots = false;   ///< Otherwise it is a line.
};

struct Chart {
  std::string title;
  std::vector<Curve> curves;
};

/// The charts one above the other, over the same x. The text is UTF-8, and is never markup.
void WriteCharts(std::ostream& os, const std::string& x_name, const std::vector<double>& x,
                 const std::vector<Chart>& charts);

}  // namespace kaldi::internal
