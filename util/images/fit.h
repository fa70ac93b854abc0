// A model beside its data, as SVG.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace kaldi::internal {

/// The data as dots and the model as a line, and below them their differences. Of very many rows an
/// even sample is drawn. The names are UTF-8, and are never markup.
void WriteFitPlot(std::ostream& os, const std::string& x_name, const std::string& y_name,
                  const std::vector<double>& x, const std::vector<double>& measured,
                  const std::vector<double>& fitted);

}  // namespace kaldi::internal
