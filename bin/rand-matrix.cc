#include "bin/support/draws.h"
#include "bin/support/narrow-draws.h"
#include "bin/support/raw-words.h"
#include "bin/support/request.h"
#include "util/formats/detect.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Writes a random matrix. One seed gives the same bytes on any CPU or GPU.\n"
    "A parameter is a number or, beyond uniform and normal, a file with one for each element.\n"
    "\n"
    "Usage: rand-matrix [options] --rows=R --cols=C OUT\n"
    "  e.g. rand-matrix --dist=normal --rows=3 --cols=4 --seed=7 --binary=false -\n"
    "       rand-matrix --dist=gamma --shape=2 --scale=50 --rows=100 --cols=40 means.npy\n"
    "       rand-matrix --dist=poisson --mean=means.npy ark:counts.ark\n"
    "       rand-matrix --dist=multinomial --n=100 --weights=1,2,7 --rows=5 votes.csv\n"
    "       rand-matrix --dist=multivariate-normal --mean=0,5 --cov='2,1;1,2' --rows=9 pairs.csv\n"
    "       rand-matrix --dist=choice --a=49 --replace=false --rows=10 --cols=6 tickets.csv\n"
    "       rand-matrix --raw --engine=philox - | head -c 64 | od -An -tx4\n";

template <class Real>
void CheckWholeDraws(const Request& request, const CuMatrix<Real>& draws) {
  if (request.Chosen().range != Distribution::kWholeNumbers || draws.NumRows() == 0) return;
  if (request.Chosen().kind == Distribution::kOfItems && draws.Min() < 0) {
    CUMATRIX_THROW << "--p has fewer than " << request.cols
                   << " weights above 0, so --replace=false cannot fill a row";
  }
  constexpr int kDigits = std::numeric_limits<Real>::digits;
  if (draws.Max() > std::ldexp(1.0, kDigits)) {
    KALDI_WARN << "Some counts are above 2^" << kDigits << ", and so are rounded"
               << (sizeof(Real) == 4 ? "; --double holds more" : "");
  }
}

template <class Real>
void WriteDraws(const DrawOptions& draw, const Request& request, const std::string& key,
                ArrayWriter* output) {
  const std::vector<GivenParameter>& given = request.Parameters();
  CheckParameters<Real>(request.Chosen(), given);
  draw.SelectDevice();
  CuMatrix<Real> matrix = DrawnMatrix<Real>(request.Chosen(), given, request.rows, request.cols);
  CheckWholeDraws(request, matrix);
  if (const auto type = RoundingOf(draw.files, *output)) {
    const Distribution::Range range = request.Chosen().range;
    Matrix<Real> draws(matrix);
    if (range == Distribution::kWholeNumbers) CheckStayExact(*type, draws);
    if (range >= Distribution::kInsideBounds)
      KeepWithin(*type, given[request.Chosen().place_of_low_bound], given.back(),
                 range == Distribution::kInsideBounds, &draws);
    matrix.CopyFromMat(draws);
  }
  const StoredArray* model = request.Model();
  model != nullptr ? output->Write(key, ShapedLike(*model, SpanOf(matrix)), &model->shape)
                   : output->Write(key, SpanOf(matrix));
}

void WriteRaw(const ParseOptions& options, const DrawOptions& draw, const Request& request,
              int64 fills) {
  request.RefuseDistribution(options, "raw");
  const bool has_size = options.WasSet("rows") || options.WasSet("cols");
  const int64 words = has_size ? int64{request.rows} * request.cols : 1 << 20;
  if (request.rows < 0 || words <= 0 || words > INT32_MAX)
    CUMATRIX_THROW << "with --raw, --rows times --cols must be from 1 to 2^31 - 1";
  CheckNotNegative("fills", static_cast<double>(fills));
  if (!options.WasSet("fills")) fills = has_size ? 1 : 0;
  const std::string output = options.NumArgs() > 0 ? options.GetArg(1) : "-";
  if (IsTableSpecifier(output) ||
      FormatForName(output, draw.files.write.format) != FileFormat::kKaldi ||
      draw.files.use_double || !draw.files.write.binary) {
    CUMATRIX_THROW << "--raw writes bare bytes, so not a table, .npy, CSV, text or doubles";
  }
  if (fills == 0) CheckTakesEndlessOutput(output);
  draw.SelectDevice();
  WriteRawWords(static_cast<int32>(words), fills, output);
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  DrawOptions draw;
  Request request;
  std::string key = "rand";
  bool raw = false;
  int64 fills = 0;
  draw.files.read.may_be_replaced = false;  // Draws are no new version of their parameters.
  draw.Register(&options);
  draw.files.RegisterReading(&options);
  request.Register(&options);
  options.Register("key", &key, "The key of the entry, if OUT is a table");
  options.Register("raw", &raw, "Write the engine's 32-bit words, with no header");
  options.Register("fills", &fills,
                   "For --raw: how often to fill the matrix; 0 has no end. With a size it is 1");
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, raw && options.NumArgs() == 0 ? 0 : 1)) return 1;

  draw.SeedGenerator(options);
  if (raw) {
    WriteRaw(options, draw, request, fills);
    return 0;
  }
  if (options.WasSet("fills")) CUMATRIX_THROW << "--fills goes with --raw";
  request.Resolve(options, draw.files);
  ArrayWriter output(options.GetArg(1), draw.files.write);
  const bool in_double = AnyNeedsDouble(request.Parameters(), draw.files, output);
  (in_double ? WriteDraws<double> : WriteDraws<float>)(draw, request, key, &output);
  output.Close();
  return 0;
}

}  // namespace kaldi::tool
