#include "bin/support/draws.h"
#include "bin/support/narrow-draws.h"
#include "util/array-names.h"
#include "util/tables/keys.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Draws an exact binomial for each count and probability. One seed gives the same bytes on any\n"
    "CPU or GPU. COUNTS or PROBS may be one number. Two tables are matched by key.\n"
    "\n"
    "Usage: sample-binomial [options] COUNTS PROBS OUT\n"
    "  e.g. echo 10,1000,1e9 >n.csv && echo 0.5,0.01,0.3 >p.csv\n"
    "       sample-binomial --seed=7 --binary=false n.csv p.csv -\n"
    "       sample-binomial n.csv 0.25 survivors.csv\n";

class Sampler {
 public:
  Sampler(const DrawOptions& draw, const std::string& output)
      : draw_(draw), writer_(output, draw.files.write) {}

  void Write(const std::string& key, const std::vector<GivenParameter>& given) {
    const bool in_double = AnyNeedsDouble(given, draw_.files, writer_);
    in_double ? WriteAs<double>(key, given) : WriteAs<float>(key, given);
  }
  void Close() { writer_.Close(); }

 private:
  template <class Real>
  void WriteAs(const std::string& key, const std::vector<GivenParameter>& given) {
    const StoredArray& like = *CommonArray(given);
    const Distribution& binomial = DistributionNamed("binomial");
    CheckParameters<Real>(binomial, given);
    if (std::exchange(is_first_, false)) draw_.SelectDevice();
    const CuMatrix<Real> counts =
        DrawnMatrix<Real>(binomial, given, like.NumRows(), like.NumCols());
    if (const auto type = RoundingOf(draw_.files, writer_))
      CheckStayExact(*type, Matrix<Real>(counts));
    writer_.Write(key, ShapedLike(like, SpanOf(counts)), &like.shape);
  }

  const DrawOptions& draw_;
  ArrayWriter writer_;
  bool is_first_ = true;
};

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  DrawOptions draw;
  draw.Register(&options);
  draw.files.RegisterReading(&options);
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 3)) return 1;

  const std::string counts = options.GetArg(1), probs = options.GetArg(2),
                    output = options.GetArg(3);
  const std::optional<long double> n = ParseParameter(counts), p = ParseParameter(probs);
  if (n && p)
    CUMATRIX_THROW << "COUNTS and PROBS are both numbers, so use rand-matrix --dist=binomial";
  CheckSameKind(n ? probs : LeadingName(counts, probs), output);
  draw.SeedGenerator(options);
  Sampler sampler(draw, output);
  if (!p) KeepFromOutputs(probs);
  const auto sample = [&](const std::string& key, const StoredArray& first,
                          const StoredArray& second) {
    const std::string entry = key.empty() ? "" : ", entry " + QuotedKey(key);
    const auto given = [&](const char* role, const std::string& name,
                           std::optional<long double> number, const StoredArray& array) {
      return number ? GivenParameter{role, *number}
                    : GivenParameter{Quoted(name) + entry, 0, &array};
    };
    const auto reordered = WithContext(Quoted(probs) + entry, [&] {
      return Reordered(second, first.column_names, first.row_names, OtherNames::kGoByPlace);
    });
    sampler.Write(key, {given("COUNTS", counts, n, first),
                        given("PROBS", probs, p, reordered ? *reordered : second)});
  };
  const ArrayReadOptions reading = draw.files.ReadingOperands();
  const int64 done = n || p ? VisitArrays(n ? probs : counts, reading,
                                          [&](const std::string& key, StoredArray* array) {
                                            sample(key, *array, *array);
                                          })
                            : VisitPairs(counts, probs, reading, sample);
  sampler.Close();
  KALDI_LOG << "Wrote " << Counted(done, "matrix", "matrices");
  return 0;
}

}  // namespace kaldi::tool
