#include <iomanip>

#include "bin/support/files.h"
#include "util/json.h"
#include "util/summary.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Describes a matrix or vector, or all the entries of a table together.\n"
    "The range, the moments and the histogram leave out NaN and infinities.\n"
    "\n"
    "Usage: matrix-stats [options] IN\n"
    "  e.g. rand-matrix --dist=normal --rows=500 --cols=40 - | matrix-stats -\n";

/// Of a table, as if its entries were stacked. What they do not agree on is left empty.
struct Sizes {
  void Add(const StoredArray& array) {
    const bool is_first = entries++ == 0;
    rows += array.NumRows();
    if (is_first || shape != array.shape)
      shape = is_first ? std::optional(array.shape) : std::nullopt;
    if (type != array.element_type) type = is_first ? array.element_type : "mixed";
    if (array.NumCols() == 0) return;
    least_cols = most_cols == 0 ? array.NumCols() : std::min(least_cols, array.NumCols());
    most_cols = std::max(most_cols, array.NumCols());
    shape_text = array.ShapeText();
  }

  int64 entries = 0, rows = 0;
  int32 least_cols = 0, most_cols = 0;
  std::optional<std::vector<int64>> shape;
  std::string type, shape_text = "empty";
};

std::vector<Json::Member> AsJson(const Sizes& sizes, const Summary& summary) {
  const Moments& moments = summary.moments;
  return {{"entries", sizes.entries},
          {"shape", sizes.shape},
          {"rows", sizes.rows},
          {"cols", sizes.least_cols == sizes.most_cols ? Json(sizes.most_cols) : Json()},
          {"type", sizes.type},
          {"count", summary.count},
          {"zeros", summary.zeros},
          {"nan", summary.nans},
          {"inf", summary.plus_infinities + summary.minus_infinities},
          {"negative_inf", summary.minus_infinities},
          {"min", summary.min},
          {"max", summary.max},
          {"sum", static_cast<double>(summary.sum)},
          {"mean", moments.Mean()},
          {"variance", moments.Variance()},
          {"stddev", moments.Deviation()},
          {"skewness", moments.Skewness()},
          {"excess_kurtosis", moments.ExcessKurtosis()},
          {"histogram", Json::Object({{"edges", summary.histogram.Edges()},
                                      {"counts", summary.histogram.Counts()}})}};
}

std::string Rounded(double value, int digits = 7) {
  return std::isnan(value) ? "none" : (Message() << std::setprecision(digits) << value).Text();
}

/// They get as many digits as it takes to tell them apart.
std::vector<std::string> LabelsOf(const std::vector<double>& edges) {
  std::vector<std::string> labels(edges.size());
  for (int digits = 7; digits <= 17; ++digits) {
    for (size_t i = 0; i < edges.size(); ++i) labels[i] = Rounded(edges[i], digits);
    if (std::adjacent_find(labels.begin(), labels.end()) == labels.end()) break;
  }
  return labels;
}

std::string Bars(const Histogram& histogram) {
  constexpr int64 kLongestBar = 40;
  const std::vector<int64>& counts = histogram.Counts();
  const std::vector<double> edges = histogram.Edges();
  if (counts.size() < 2) return "";
  const std::vector<std::string> labels = LabelsOf(edges);
  int width = 0;
  for (const std::string& label : labels) width = std::max(width, static_cast<int>(label.size()));
  const int64 most = *std::max_element(counts.begin(), counts.end());
  Message text;
  for (size_t i = 0; i < counts.size(); ++i) {
    text << "\n[" << std::setw(width) << labels[i] << ", " << std::setw(width) << labels[i + 1]
         << ") " << std::setw(static_cast<int>(NumberText(most).size())) << counts[i]
         << (counts[i] > 0 ? " " : "")
         << std::string((counts[i] * kLongestBar + most - 1) / most, '#');
  }
  return text.Text() + '\n';
}

std::string AsText(const Sizes& sizes, const Summary& summary, bool is_table) {
  std::string text;
  const auto line = [&](std::string name, const std::string& value) {
    name.resize(10, ' ');
    text += name + value + '\n';
  };
  const std::string cols =
      NumberText(sizes.least_cols) +
      (sizes.least_cols == sizes.most_cols ? "" : " to " + NumberText(sizes.most_cols));
  if (is_table) line("entries", NumberText(sizes.entries));
  line("shape", is_table ? Counted(sizes.rows, "row") + " in all, of " + cols + " columns"
                         : sizes.shape_text);
  line("type", sizes.type);
  line("count", NumberText(summary.count));
  line("zeros", NumberText(summary.zeros));
  line("nan", NumberText(summary.nans));
  line("inf", NumberText(summary.plus_infinities + summary.minus_infinities) +
                  (summary.minus_infinities > 0
                       ? " (" + NumberText(summary.minus_infinities) + " negative)"
                       : ""));
  line("min", Rounded(summary.min));
  line("max", Rounded(summary.max));
  line("sum", Rounded(static_cast<double>(summary.sum)));
  line("mean", Rounded(summary.moments.Mean()));
  line("stddev", Rounded(summary.moments.Deviation()));
  line("skewness", Rounded(summary.moments.Skewness()));
  line("kurtosis", Rounded(summary.moments.ExcessKurtosis()) + " (excess)");
  return text + Bars(summary.histogram);
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  FileOptions files(ArrayReadOptions::kAny);
  bool json = false;
  int32 bins = 24;
  files.RegisterReading(&options);
  options.Register("json", &json, "Print one JSON object");
  options.Register("bins", &bins, "The most bins of the histogram, whose width is a power of two");
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 1)) return 1;
  if (bins < 2 || bins > 4096) CUMATRIX_THROW << "--bins must be from 2 to 4096, not " << bins;

  Sizes sizes;
  Summary summary(bins);
  VisitArrays(options.GetArg(1), files.read, [&](const std::string& /*key*/, StoredArray* array) {
    sizes.Add(*array);
    WithSpanOf(*array, [&](const auto& values) { summary.Add(values); });
  });
  Print(json ? Json::Object(AsJson(sizes, summary)).Text() + '\n'
             : AsText(sizes, summary, IsTableSpecifier(options.GetArg(1))));
  return 0;
}

}  // namespace kaldi::tool
