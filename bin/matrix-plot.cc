#include "bin/support/files.h"
#include "bin/support/tiles.h"
#include "matrix/views.h"
#include "util/images/plots.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Draws a matrix as a PNG heat map, or its rows as image tiles. NaN is magenta.\n"
    "\n"
    "Usage: matrix-plot [options] IN OUT.png\n"
    "  e.g. rand-matrix --dist=normal --rows=30 --cols=50 - | matrix-plot - heat.png\n"
    "       rand-matrix --rows=9 --cols=784 - | matrix-plot --tiles - tiles.png\n";

struct Request {
  PlotStyle style;
  double min = 0, max = 0;
  bool legend = true, tiles = false, scale_each = false;
  int32 max_tiles = 100;
  std::string tile_size, key;

  void Register(ParseOptions* options) {
    options->Register("colors", &style.colors, "auto, gray, heat or diverging");
    options->Register("min", &min, "The low end of the colours, if not that of the data");
    options->Register("max", &max, "The high end");
    for (const char* end : {"min", "max"}) options->HideDefault(end);
    options->Register("zoom", &style.zoom, "Pixels along an element's side; 0 to choose");
    options->Register("legend", &legend, "Put the scale beside a heat map");
    options->Register("key", &key, "The entry to draw, if IN is a table; by default the first");
    options->Register("tiles", &tiles, "Draw each row as a picture");
    options->Register("tile-size", &tile_size,
                      "As 28x20, height first; by default the array's, or square");
    options->Register("max-tiles", &max_tiles, "Draw this many rows at most");
    options->Register("scale-each", &scale_each, "Give each tile a scale of its own");
  }

  void Settle(const ParseOptions& options) {
    CheckChoice("colors", style.colors, {"auto", "gray", "heat", "diverging"});
    CheckNotNegative("zoom", style.zoom);
    CheckAtLeast("max-tiles", max_tiles, 1);
    if (options.WasSet("min")) style.min = FiniteOption<double>("min", min);
    if (options.WasSet("max")) style.max = FiniteOption<double>("max", max);
    if (style.min && style.max && min >= max) CUMATRIX_THROW << "--min must be less than --max";
    tiles |= !tile_size.empty() || scale_each || options.WasSet("max-tiles");
  }

  template <class Real>
  Image Draw(const StoredArray& array, const Span<Real>& values) const {
    if (!tiles) return HeatMap(values, style, legend);
    if (values.rows > max_tiles)
      KALDI_LOG << "Drawing the first " << max_tiles << " of " << values.rows
                << " rows; see --max-tiles";
    return Tiles(BlockOf(values, 0, std::min(values.rows, max_tiles), 0, values.cols),
                 TileOf(tile_size, array.shape, values.cols), style, scale_each);
  }
};

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  FileOptions files(ArrayReadOptions::kAny);
  Request request;
  files.RegisterReading(&options);
  request.Register(&options);
  options.Read(argc, argv);
  if (!HasArguments(options, 2)) return 1;
  request.Settle(options);
  const std::string input = options.GetArg(1), name = options.GetArg(2);
  if (const std::string format = Extension(name).format; !format.empty() && format != "png") {
    CUMATRIX_THROW << PrintableWxfilename(name)
                   << ": the picture is a PNG, so end its name in .png";
  }

  Output output(name, true, false);
  const auto draw = [&](const StoredArray& array) {
    const Image image = WithContext(PrintableRxfilename(input), [&] {
      return std::visit([&](const auto& matrix) { return request.Draw(array, SpanOf(matrix)); },
                        array.values);
    });
    WithContext(PrintableWxfilename(name), [&] { image.WritePng(output.Stream()); });
  };
  if (request.key.empty()) {
    VisitArrays(
        input, files.read,
        [&](const std::string& key, StoredArray* array) {
          if (!key.empty())
            KALDI_LOG << "Drawing the first entry, " << Quoted(key) << "; see --key";
          draw(*array);
        },
        /*most=*/1);
  } else {
    if (!IsTableSpecifier(input)) CUMATRIX_THROW << "--key is for a table, such as ark:" << input;
    ArrayLookup table(input, files.read);
    const StoredArray* array = table.Find(request.key);
    if (array == nullptr)
      CUMATRIX_THROW << Quoted(input) << " has no entry " << Quoted(request.key);
    draw(*array);
    table.Finish();
  }
  output.Close();
  return 0;
}

}  // namespace kaldi::tool
