#include <algorithm>
#include <cmath>

#include "bin/support/device.h"
#include "bin/support/output-names.h"
#include "bin/support/rbm-files.h"
#include "bin/support/tiles.h"
#include "util/images/plots.h"
#include "util/json.h"
#include "util/progress.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Writes samples of an RBM in the form of its data, or as tiles if OUT ends in .png. The\n"
    "model's modes get their true weights, and each sample comes from a Gibbs chain of its own.\n"
    "\n"
    "Usage: rbm-sample [options] MODEL OUT\n"
    "  e.g. yes 0,0,1,1 1,1,0,0 | head -100 | xargs -n1 | rbm-train --hidden=2 - - |\n"
    "         rbm-sample - samples.png\n";

struct Request {
  RbmToolOptions tool;
  RbmSampleOptions sampling;
  RowWeighting weighting;
  int32 samples = 100;
  bool filters = false, json = false;
  std::string init, clamp, tile_size, compare, plot;

  void Register(ParseOptions* options) {
    tool.Register(options);
    options->Register("samples", &samples, "How many; with --init or --filters, this many at most");
    options->Register("sweeps", &sampling.num_sweeps, "Gibbs sweeps for each");
    options->Register("weigh-modes", &sampling.weigh_modes,
                      "With false, chains are annealed from noise, and land in any mode");
    options->Register("temperatures", &sampling.num_temperatures,
                      "With 2 or more, use parallel tempering");
    options->Register("init", &init, "Start at these rows, in place of annealing");
    options->Register("clamp", &clamp,
                      "A mask for --init's rows, or one for all: where it is 1 a unit is held");
    options->Register("means", &sampling.means,
                      "Write the means that the samples were drawn from; the default for a PNG");
    options->Register("filters", &filters, "Write each hidden unit's weights in place of samples");
    options->Register("tile-size", &tile_size, "As 28x20, height first; by default square");
    options->Register("compare", &compare,
                      "Report how the samples' means and pair correlations match this data's");
    options->Register("plot", &plot, "Draw that comparison in this SVG file. OUT may be one too");
    weighting.Register(options, "--compare");
    options->Register("json", &json, "Print the evidence of mixing, and any comparison, as JSON");
    tool.reading.files.RegisterWriting(options);
    options->DisableOption("double");
    options->HideDefault("means");
  }

  void Settle(const ParseOptions& options, bool is_picture) {
    CheckAtLeast("samples", samples, 1);
    CheckAtLeast("sweeps", sampling.num_sweeps, 1);
    CheckAtLeast("temperatures", sampling.num_temperatures, 1);
    weighting.Check(options);
    CheckSvgName("--plot", plot);
    if (!clamp.empty() && init.empty())
      CUMATRIX_THROW << "--clamp needs --init, for the values that it holds";
    if (compare.empty() && (!plot.empty() || weighting.IsAsked()))
      CUMATRIX_THROW << "--plot, --weights and --identity need --compare";
    if (filters && json) CUMATRIX_THROW << "--json reports on samples, and --filters draws none";
    if (!compare.empty() && (filters || sampling.means))
      CUMATRIX_THROW << "--compare takes samples, and not --means or --filters";
    if (!options.WasSet("means")) sampling.means = is_picture && compare.empty();
    if (!options.WasSet("samples") && !is_picture) {
      if (!compare.empty()) samples = 1000;
      // A matrix is for a program, which wants every row that it gave or every filter.
      if (filters || !init.empty()) samples = INT32_MAX;
    }
    sampling.num_samples = samples;
    if (!filters) SettleSeed(options, &tool.seed);
    sampling.seed = tool.seed;
  }
};

RbmSamples Sample(const Request& request, const Rbm& model) {
  if (const std::string fault = WhyNotSampled(model); !fault.empty()) CUMATRIX_THROW << fault;
  RbmSampleOptions sampling = request.sampling;
  RowReading reading = request.tool.reading;
  // Chains that all go on may replace the states that they start from.
  reading.files.read.may_be_replaced =
      request.samples == INT32_MAX && !sampling.means && request.clamp.empty();
  Names names;
  if (!request.init.empty()) sampling.start = reading.ReadFor(model, request.init, &names);
  if (!request.clamp.empty()) sampling.clamp = reading.ReadMask(model, request.clamp, &names);
  Progress progress;
  const auto show = [&](int32 done) {
    progress.Update([&] {
      return done == 0 ? "annealing"
                       : "sweep " + NumberText(done) + " of " + NumberText(sampling.num_sweeps);
    });
    return true;
  };
  try {
    return SampleRbm(model, sampling, show);
  } catch (const RbmUnsureError& error) {
    CUMATRIX_THROW << error.what() << ". The options are --sweeps, "
                   << (request.init.empty() ? "--weigh-modes=false" : "--init")
                   << " and --temperatures";
  }
}

void LogMixing(const RbmSamples& drawn) {
  if (drawn.round_trips && drawn.effective_samples) {
    KALDI_LOG << "The modes' weights are as sure as from "
              << Counted(std::lround(*drawn.effective_samples), "independent sample") << ", and "
              << std::lround(100 * *drawn.round_trips) << "% of the annealed round trips succeed";
  } else if (!drawn.tempered_round_trips) {
    KALDI_LOG << "The chains may stay near their start, so the modes' shares are not the model's";
  }
  if (drawn.tempered_round_trips) {
    KALDI_LOG << "On average a state made " << static_cast<float>(*drawn.tempered_round_trips)
              << " round trips through the temperatures";
  }
}

Json JsonOf(const RbmSamples& drawn, const std::optional<RbmComparison>& comparison) {
  const auto number = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  const auto of_match = [](const RbmMatch& match) {
    return Json::Object({{"correlation", match.correlation},
                         {"slope", match.slope},
                         {"rms_difference", match.rms_difference},
                         {"rms_noise", match.rms_noise}});
  };
  return Json::Object({{"samples", drawn.rows.NumRows()},
                       {"effective_samples", number(drawn.effective_samples)},
                       {"round_trips", number(drawn.round_trips)},
                       {"tempered_round_trips", number(drawn.tempered_round_trips)},
                       {"means", comparison ? of_match(comparison->means) : Json()},
                       {"pairs", comparison ? of_match(comparison->pairs) : Json()},
                       {"device", SelectedDevice()},
                       {"seed", drawn.seed}});
}

/// Gives the samples, after it has reported on them. `plot` may be closed.
Matrix<float> SampleAndReport(const Request& request, const Rbm& model, bool may_print,
                              Output* plot) {
  Matrix<float> data;
  Names names;
  if (!request.compare.empty()) data = request.tool.reading.ReadFor(model, request.compare, &names);
  const Vector<float> weights = request.weighting.WeightsOf(data);
  RbmSamples drawn = Sample(request, model);
  LogMixing(drawn);
  std::optional<RbmComparison> comparison;
  if (data.NumRows() > 0) {
    comparison = CompareWithData(model, drawn.rows, std::move(data), weights);
    if (plot->IsOpen()) WriteRbmComparison(plot->Stream(), *comparison);
    if (may_print && !request.json) {
      Print(comparison->Text() + '\n');
    } else {
      KALDI_LOG << comparison->Text();
    }
  }
  if (request.json) Print(JsonOf(drawn, comparison).Text() + '\n');
  return std::move(drawn.rows);
}

Extent TileFor(const Request& request, int32 width) {
  const Extent tile = TileOf(request.tile_size, {}, width);
  if (tile.rows < 1 || tile.rows * tile.cols != width) {
    CUMATRIX_THROW << "--tile-size must cover the model's " << width << " visible units, not "
                   << Quoted(request.tile_size);
  }
  return tile;
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  Request request;
  request.Register(&options);
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 2)) return 1;
  const std::string name = options.GetArg(2);
  const std::string format = IsTableSpecifier(name) ? "" : Extension(name).format;
  const bool is_plot = format == "svg" && !request.compare.empty() && request.plot.empty();
  for (const char* other : {"bmp", "gif", "jpeg", "jpg", "pdf", "svg", "tif", "tiff", "webp"}) {
    if (format == other && !is_plot) CUMATRIX_THROW << "pictures are PNG, so end the name in .png";
  }
  request.Settle(options, format == "png");
  const std::vector<std::string> outputs = {name.empty() ? "-" : name, request.plot};
  CheckPrintsOnce(outputs, request.json);
  const bool may_print =
      UnlessRefused([&] { return CheckPrintsOnce(outputs, true), true; }).has_value();

  request.tool.SelectDevice();
  const Rbm model = ReadRbm(options.GetArg(1));
  Output plot;
  if (is_plot || !request.plot.empty())
    plot.OpenOrThrow(is_plot ? name : request.plot, false, false);
  const auto rows = [&] {
    if (!request.filters) return SampleAndReport(request, model, may_print, &plot);
    return Matrix<float>(model.Weights().RowRange(0, std::min(request.samples, model.NumHidden())));
  };
  const bool is_of_units = request.filters || request.sampling.means;
  if (is_plot) {
    rows();
  } else if (format == "png") {
    Output output(name, true, false);
    const Extent tile = TileFor(request, is_of_units ? model.NumVisible() : NumDataColumns(model));
    PlotStyle style;
    if (!request.filters && model.VisibleUnits() == RbmUnits::kBernoulli) {
      style.min = 0;
      style.max = 1;
    }
    Tiles(SpanOf(rows()), tile, style, /*scales_each=*/request.filters).WritePng(output.Stream());
    output.Close();
  } else {
    const bool has_datas_form =
        !request.filters && (!is_of_units || model.Columns().levels.empty());
    RowWriter(name, request.tool.reading.files.write,
              has_datas_form ? model.Columns() : RbmColumns())
        .WriteAndClose(request.filters ? "filters" : "samples", rows());
  }
  if (plot.IsOpen()) plot.Close();
  return 0;
}

}  // namespace kaldi::tool
