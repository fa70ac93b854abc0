#include <algorithm>

#include "bin/support/rbm-files.h"
#include "bin/support/tiles.h"
#include "util/images/plots.h"
#include "util/progress.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Writes samples of an RBM's visible units as the rows of a matrix, or as tiles if OUT ends in\n"
    ".png. Each comes from a Gibbs chain of its own.\n"
    "\n"
    "Usage: rbm-sample [options] MODEL OUT\n"
    "  e.g. rand-matrix --dist=bernoulli --rows=200 --cols=16 - | rbm-train --hidden=8 - - |\n"
    "         rbm-sample - samples.png\n";

struct Request {
  RbmToolOptions tool;
  int32 samples = 100, sweeps = 1000, temperatures = 1;
  bool filters = false, means = false;
  std::string init, clamp, tile_size;

  void Register(ParseOptions* options) {
    tool.Register(options);
    options->Register("samples", &samples, "How many; with --init or --filters, this many at most");
    options->Register("sweeps", &sweeps, "Gibbs sweeps for each");
    options->Register("temperatures", &temperatures, "With 2 or more, use parallel tempering");
    options->Register("init", &init, "Start at these rows, in place of annealing from noise");
    options->Register("clamp", &clamp,
                      "A mask for --init's rows, or one for all: where it is 1 a unit is held");
    options->Register("means", &means,
                      "Write the means that the samples were drawn from; the default for a PNG");
    options->Register("filters", &filters, "Write each hidden unit's weights in place of samples");
    options->Register("tile-size", &tile_size, "As 28x20, height first; by default square");
    tool.files.RegisterWriting(options);
    options->DisableOption("double");
    options->HideDefault("means");
  }

  void Settle(const ParseOptions& options, bool is_picture) {
    CheckAtLeast("samples", samples, 1);
    CheckAtLeast("sweeps", sweeps, 1);
    CheckAtLeast("temperatures", temperatures, 1);
    if (!clamp.empty() && init.empty())
      CUMATRIX_THROW << "--clamp needs --init, for the values that it holds";
    if (!options.WasSet("means")) means = is_picture;
    // A matrix is for a program, which wants every row that it gave or every filter.
    if (!options.WasSet("samples") && !is_picture && (filters || !init.empty()))
      samples = INT32_MAX;
    // Chains that all go on may replace the states that they start from.
    tool.files.read.may_be_replaced = samples == INT32_MAX && !means && clamp.empty();
    if (!filters) SettleSeed(options, &tool.seed);
  }

  RbmSampleOptions OptionsFor(const Rbm& model) const {
    RbmSampleOptions sampling;
    sampling.num_samples = samples;
    sampling.num_sweeps = sweeps;
    sampling.num_temperatures = temperatures;
    sampling.means = means;
    sampling.seed = tool.seed;
    Names names = model.Columns().names;
    if (!init.empty())
      sampling.start = tool.ReadRows(init, model.NumVisible(), model.VisibleUnits(), &names);
    if (!clamp.empty()) {
      RbmToolOptions as_it_is = tool;
      as_it_is.divide_by = 1;
      sampling.clamp = as_it_is.ReadRows(clamp, model.NumVisible(), RbmUnits::kGaussian, &names);
    }
    return sampling;
  }

  Matrix<float> Sample(const Rbm& model) const {
    if (const std::string fault = WhyNotSampled(model); !fault.empty()) CUMATRIX_THROW << fault;
    const RbmSampleOptions sampling = OptionsFor(model);
    Progress progress;
    bool has_started = false;
    const auto show = [&](int32 done) {
      has_started = true;
      progress.Update([&] { return "sweep " + NumberText(done) + " of " + NumberText(sweeps); });
      return true;
    };
    RbmSamples drawn;
    try {
      drawn = SampleRbm(model, sampling, show);
    } catch (const OutOfMemoryError&) {
      throw;
    } catch (const KaldiFatalError& error) {
      // The mask's shape is the one input that has not been checked here.
      if (!has_started && !clamp.empty()) ThrowWithContext("--clamp", error);
      throw;
    }
    if (const std::vector<double>& rates = drawn.swap_rates; !rates.empty()) {
      KALDI_LOG << "The lowest rate of swaps between two temperatures is "
                << *std::min_element(rates.begin(), rates.end());
    }
    return std::move(drawn.rows);
  }

  Matrix<float> Rows(const Rbm& model) const {
    if (!filters) return Sample(model);
    return Matrix<float>(model.Weights().RowRange(0, std::min(samples, model.NumHidden())));
  }
};

void Draw(const Request& request, const Rbm& model, std::ostream& os) {
  const Extent tile = TileOf(request.tile_size, {}, model.NumVisible());
  if (tile.rows < 1 || tile.rows * tile.cols != model.NumVisible()) {
    CUMATRIX_THROW << "--tile-size must cover the model's " << model.NumVisible()
                   << " visible units, not " << Quoted(request.tile_size);
  }
  PlotStyle style;
  if (!request.filters && model.VisibleUnits() == RbmUnits::kBernoulli) {
    style.min = 0;
    style.max = 1;
  }
  const Matrix<float> rows = request.Rows(model);
  Tiles(SpanOf(rows), tile, style, /*scales_each=*/request.filters).WritePng(os);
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
  for (const char* other : {"bmp", "gif", "jpeg", "jpg", "pdf", "svg", "tif", "tiff", "webp"}) {
    if (format == other) CUMATRIX_THROW << "pictures are PNG, so end the name in .png";
  }
  const bool is_picture = format == "png";
  request.Settle(options, is_picture);

  const auto read_model = [&] {
    request.tool.SelectDevice();
    return ReadRbm(options.GetArg(1));
  };
  if (is_picture) {
    Output output(name, true, false);
    Draw(request, read_model(), output.Stream());
    output.Close();
  } else {
    ArrayWriter writer(name, request.tool.files.write);
    const Matrix<float> rows = request.Rows(read_model());
    writer.Write(request.filters ? "filters" : "samples", SpanOf(rows));
    writer.Close();
  }
  return 0;
}

}  // namespace kaldi::tool
