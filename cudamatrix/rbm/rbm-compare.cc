#include "cudamatrix/rbm/rbm-compare.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <locale>
#include <numeric>
#include <sstream>

#include "cudamatrix/rbm/moments.h"
#include "util/images/scatter.h"
#include "util/words.h"

namespace kaldi {

using namespace internal;

namespace {

using rbm::ColumnMoments;

constexpr int32 kMostPairedColumns = 4096;

/// One statistic of each column or pair.
struct PairedValues {
  void Add(double of_data, double of_samples, double variance_in_one_row) {
    x.push_back(of_data);
    y.push_back(of_samples);
    total_variance += std::max(variance_in_one_row, 0.0);
  }

  std::vector<double> x, y;
  double total_variance = 0;
};

/// All, or else one from each square of a grid that has any, so that the cloud keeps its outline
/// and its outliers. It is the farthest there from the line y = x.
std::vector<size_t> PointsToPlot(const PairedValues& values) {
  constexpr size_t kMostPoints = 3000, kNone = SIZE_MAX;
  const std::vector<double>&x = values.x, &y = values.y;
  std::vector<size_t> points(x.size());
  std::iota(points.begin(), points.end(), 0);
  const double low = std::min(std::ranges::min(x), std::ranges::min(y));
  const double range = std::max(std::ranges::max(x), std::ranges::max(y)) - low;
  for (size_t side = 384; points.size() > kMostPoints; side /= 2) {
    const auto step_of = [&](double value) {
      const double share = range > 0 ? (value - low) / range : 0;
      return std::min(side - 1, static_cast<size_t>(share * static_cast<double>(side)));
    };
    std::vector<size_t> squares(side * side, kNone);
    for (const size_t i : points) {
      size_t& kept = squares[step_of(x[i]) * side + step_of(y[i])];
      if (kept == kNone || std::abs(y[i] - x[i]) > std::abs(y[kept] - x[kept])) kept = i;
    }
    std::erase(squares, kNone);
    points = std::move(squares);
  }
  return points;
}

/// Exact if all the values are the same.
double MeanOfValues(const std::vector<double>& values) {
  double offsets = 0;
  for (const double value : values) offsets += value - values[0];
  return values[0] + offsets / static_cast<double>(values.size());
}

/// A difference has `noise_factor` times the variance of an estimate from one row.
RbmMatch MatchOf(const PairedValues& values, double noise_factor) {
  constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
  RbmMatch match{std::ssize(values.x), kUnknown, kUnknown, kUnknown, kUnknown, {}, {}};
  if (match.count == 0) return match;
  const double mean_x = MeanOfValues(values.x), mean_y = MeanOfValues(values.y);
  double xx = 0, xy = 0, yy = 0, squares = 0;
  for (int64 i = 0; i < match.count; ++i) {
    const double x = values.x[i] - mean_x, y = values.y[i] - mean_y;
    const double difference = values.y[i] - values.x[i];
    xx += x * x;
    xy += x * y;
    yy += y * y;
    squares += difference * difference;
  }
  if (xx > 0) match.slope = xy / xx;
  if (xx > 0 && yy > 0)
    match.correlation = std::clamp(xy / std::sqrt(xx) / std::sqrt(yy), -1.0, 1.0);
  const auto count = static_cast<double>(match.count);
  match.rms_difference = std::sqrt(squares / count);
  match.rms_noise = std::sqrt(values.total_variance / count * noise_factor);
  for (const size_t i : PointsToPlot(values)) {
    match.in_data.push_back(values.x[i]);
    match.in_samples.push_back(values.y[i]);
  }
  return match;
}

// The variances of both kinds of pair are those of large samples, by the delta method. Those for
// normal data would be far too small for rare symbols and rare pixels.

PairedValues PearsonPairs(const ColumnMoments& samples, const ColumnMoments& data,
                          std::vector<int32> columns) {
  std::erase_if(columns, [&](int32 column) { return data.Stddev(column) == 0; });
  const Matrix<float> sampled = samples.MeanProducts(columns, 1, 1),
                      m11 = data.MeanProducts(columns, 1, 1),
                      m22 = data.MeanProducts(columns, 2, 2),
                      m31 = data.MeanProducts(columns, 3, 1);
  PairedValues pairs;
  for (int32 i = 0; i < m11.NumRows(); ++i) {
    for (int32 j = 0; j < i; ++j) {
      const double r = m11(i, j);
      pairs.Add(r, sampled(i, j),
                (1 + r * r / 2) * m22(i, j) + r * r / 4 * (double{m22(i, i)} + m22(j, j)) -
                    r * (double{m31(i, j)} + m31(j, i)));
    }
  }
  return pairs;
}

PairedValues ConnectedPairs(const ColumnMoments& samples, const ColumnMoments& data,
                            const std::vector<int32>& columns, const std::vector<int32>& sites) {
  const Matrix<float> sampled = samples.MeanProducts(columns, 1, 1),
                      m11 = data.MeanProducts(columns, 1, 1),
                      m22 = data.MeanProducts(columns, 2, 2);
  PairedValues pairs;
  for (int32 i = 0; i < m11.NumRows(); ++i) {
    for (int32 j = 0; j < i; ++j) {
      const int32 a = columns[i], b = columns[j];
      if (sites[a] == sites[b]) continue;
      const double r = m11(i, j), scale = data.Stddev(a) * data.Stddev(b);
      pairs.Add(r * scale, sampled(i, j) * samples.Stddev(a) * samples.Stddev(b),
                (m22(i, j) - r * r) * scale * scale);
    }
  }
  return pairs;
}

std::string FigureText(double figure, int digits) {
  if (std::isnan(figure)) return "undefined";
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(digits);
  text << figure;
  return text.str();
}

std::vector<std::string> FiguresOf(const RbmMatch& match) {
  if (match.count == 0) return {"nothing to compare"};
  return {"r " + FigureText(match.correlation, 4), "slope " + FigureText(match.slope, 3),
          "RMS difference " + FigureText(match.rms_difference, 3),
          "from sampling noise alone " + FigureText(match.rms_noise, 3)};
}

std::vector<ScatterPlot> PlotsOf(const RbmComparison& comparison) {
  const RbmMatch &means = comparison.means, &pairs = comparison.pairs;
  std::string of_pairs =
      (comparison.is_connected ? "Connected correlations of " : "Correlations of ") +
      Counted(pairs.count, "pair");
  if (comparison.num_paired_columns < comparison.num_columns)
    of_pairs += ", among " + Counted(comparison.num_paired_columns, "evenly spaced column");
  return {{"Means of " + Counted(means.count, "column"), FiguresOf(means), means.in_data,
           means.in_samples},
          {of_pairs, FiguresOf(pairs), pairs.in_data, pairs.in_samples}};
}

}  // namespace

std::string RbmComparison::Text() const {
  std::string text;
  for (const ScatterPlot& plot : PlotsOf(*this)) {
    text += (text.empty() ? "" : "\n") + plot.title;
    for (size_t i = 0; i < plot.notes.size(); ++i) text += (i == 0 ? ": " : ", ") + plot.notes[i];
  }
  return text;
}

RbmComparison CompareMoments(const MatrixBase<float>& samples, const MatrixBase<float>& data,
                             const VectorBase<float>& data_weights,
                             const std::vector<int32>& site_of_column) {
  const ColumnMoments of_samples = WithContext(
      "CompareMoments: the samples", [&] { return ColumnMoments(samples, Vector<float>()); });
  const ColumnMoments of_data =
      WithContext("CompareMoments: the data", [&] { return ColumnMoments(data, data_weights); });
  const int32 width = data.NumCols();
  if (samples.NumCols() != width) {
    CUMATRIX_THROW << "CompareMoments: the samples have " << Counted(samples.NumCols(), "column")
                   << ", and the data has " << width;
  }
  if (!site_of_column.empty() && std::ssize(site_of_column) != width) {
    CUMATRIX_THROW << "CompareMoments: there are sites for "
                   << Counted(std::ssize(site_of_column), "column") << ", and the data has "
                   << width;
  }
  const double noise_factor = 1.0 / samples.NumRows() + 1 / of_data.EffectiveRows();

  PairedValues means;
  for (int32 col = 0; col < width; ++col)
    means.Add(of_data.Mean(col), of_samples.Mean(col), of_data.Stddev(col) * of_data.Stddev(col));

  const int32 paired = std::min(width, kMostPairedColumns);
  std::vector<int32> columns(paired);
  for (int32 i = 0; i < paired; ++i) columns[i] = static_cast<int32>(int64{i} * width / paired);
  const bool is_connected = !site_of_column.empty();
  const PairedValues pairs = is_connected
                                 ? ConnectedPairs(of_samples, of_data, columns, site_of_column)
                                 : PearsonPairs(of_samples, of_data, columns);
  return {MatchOf(means, noise_factor), MatchOf(pairs, noise_factor), is_connected, width, paired};
}

void WriteRbmComparison(std::ostream& os, const RbmComparison& comparison) {
  std::vector<ScatterPlot> plots = PlotsOf(comparison);
  const int64 counts[] = {comparison.means.count, comparison.pairs.count};
  for (size_t i = 0; i < plots.size(); ++i) {
    if (std::ssize(plots[i].x) == counts[i]) continue;
    plots[i].notes.emplace_back("points that overlap are shown once");
  }
  WriteScatterPlots(os, "data", "samples", plots);
}

}  // namespace kaldi
