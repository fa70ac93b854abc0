#include "cudamatrix/rbm/rbm-report.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "base/kaldi-error.h"
#include "util/images/curves.h"

namespace kaldi {

using namespace internal;

std::string RbmReport::Text() const {
  std::ostringstream line;
  line << std::setprecision(4);
  const auto add = [&](const char* name, double training, double held_out) {
    line << name << training;
    if (!std::isnan(held_out)) line << " (held out " << held_out << ')';
  };
  add("reconstruction error ", reconstruction_error, held_out_reconstruction_error);
  if (!std::isnan(pseudo_log_likelihood))
    add(", pseudo-log-likelihood ", pseudo_log_likelihood, held_out_pseudo_log_likelihood);
  if (!std::isnan(free_energy_gap)) line << ", free-energy gap " << free_energy_gap;
  if (!std::isnan(log_likelihood))
    add(", log-likelihood about ", log_likelihood, held_out_log_likelihood);
  return line.str();
}

void WriteRbmCurves(std::ostream& os, const std::vector<RbmReport>& reports) {
  if (reports.empty()) CUMATRIX_THROW << "WriteRbmCurves: there are no reports";
  const auto series = [&](auto field) {
    std::vector<double> values(reports.size());
    for (size_t i = 0; i < values.size(); ++i) values[i] = reports[i].*field;
    return values;
  };
  std::vector<Chart> charts;
  const auto add = [&](const char* title, std::initializer_list<Curve> curves) {
    Chart chart{title, {}};
    std::copy_if(curves.begin(), curves.end(), std::back_inserter(chart.curves),
                 [](const Curve& curve) {
                   return std::any_of(curve.y.begin(), curve.y.end(),
                                      [](double y) { return !std::isnan(y); });
                 });
    if (!chart.curves.empty()) charts.push_back(chart);
  };
  add("Log-likelihood, per row", {{"training", series(&RbmReport::log_likelihood)},
                                  {"held out", series(&RbmReport::held_out_log_likelihood)}});
  add("Squared reconstruction error, per unit",
      {{"training", series(&RbmReport::reconstruction_error)},
       {"held out", series(&RbmReport::held_out_reconstruction_error)}});
  add("Pseudo-log-likelihood, per row",
      {{"training", series(&RbmReport::pseudo_log_likelihood)},
       {"held out", series(&RbmReport::held_out_pseudo_log_likelihood)}});
  add("Free energy, held out minus training: a rise shows overfitting",
      {{"gap", series(&RbmReport::free_energy_gap)}});
  WriteCharts(os, "epoch", series(&RbmReport::epoch), charts);
}

}  // namespace kaldi
