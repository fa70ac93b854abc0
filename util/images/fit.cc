#include "util/images/fit.h"

#include <algorithm>
#include <cmath>

#include "util/images/curves.h"

namespace kaldi::internal {

void WriteFitPlot(std::ostream& os, const std::string& x_name, const std::string& y_name,
                  const std::vector<double>& x, const std::vector<double>& measured,
                  const std::vector<double>& fitted) {
  constexpr size_t kMostDots = 5000;
  std::vector<size_t> order;
  for (size_t row = 0; row < x.size(); ++row) {
    if (std::isfinite(x[row])) order.push_back(row);
  }
  std::ranges::stable_sort(order, {}, [&](size_t row) { return x[row]; });
  std::vector<double> across;
  Curve data{"data", {}, true}, model{"fit", {}}, residuals{"data - fit", {}, true};
  for (size_t i = 0, count = std::min(order.size(), kMostDots); i < count; ++i) {
    const size_t row = order[i == 0 ? 0 : i * (order.size() - 1) / (count - 1)];
    across.push_back(x[row]);
    data.y.push_back(measured[row]);
    model.y.push_back(fitted[row]);
    residuals.y.push_back(measured[row] - fitted[row]);
  }
  WriteCharts(os, x_name, across, {{y_name, {data, model}}, {"residuals", {residuals}}});
}

}  // namespace kaldi::internal
