#include <cmath>
#include <iomanip>

#include "base/repeatable.h"
#include "bin/support/device.h"
#include "bin/support/dot-operands.h"
#include "bin/support/ranks.h"
#include "cudamatrix/dot/over-ranks.h"
#include "util/json.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Prints the dot product of two vectors, rounded once. So it is the same on any device, and\n"
    "under mpirun with any number of ranks, each of which takes a stripe of the vectors.\n"
    "\n"
    "Usage: vector-dot [options] A B\n"
    "   or: vector-dot [options] --random=LENGTH\n"
    "  e.g. echo 1e100,1,-1e100 >a.csv && echo 1,1,1 >b.csv && vector-dot a.csv b.csv\n";

struct DotOptions {
  void Register(ParseOptions* options) {
    read.Register(options);
    options->Register(
        "exact", &exact,
        "With false it sums in double, and the last bits depend on the devices and ranks");
    options->Register("double", &use_double,
                      "Round to double even if both files hold floats, and draw doubles");
    options->Register("random", &random,
                      "In place of files, draw two standard normal vectors of this length");
    RegisterSeed(options, &seed, "The seed of those");
    options->Register("check", &check, "Compare with an exact run on the CPU of one rank");
    options->Register("use-gpu", &use_gpu,
                      "yes, no, optional or wait. The ranks of a machine take its GPUs in turn");
    options->Register("json", &json, "Print one JSON object");
  }

  int64 RandomLength() const {
    const double length = ParseNumber<double>(random).value_or(-1);
    if (!(length >= 0 && length < 0x1p53) || length != std::floor(length))
      CUMATRIX_THROW << "--random must be a whole number below 2^53, not " << Quoted(random);
    return static_cast<int64>(length);
  }

  ArrayReadOptions read;
  bool exact = true, use_double = false, check = false, json = false;
  std::string random, use_gpu = "optional";
  uint64 seed = 0;
};

std::string WorkText(Stripe stripe, const DotTimes& times, int element_bytes) {
  const double billions =
      times.multiplying > 0 ? 2e-9 * static_cast<double>(stripe.count) / times.multiplying : 0;
  return (Message() << std::setprecision(4) << CuDevice::Instantiate().DeviceName() << ", "
                    << Counted(stripe.count, "element") << " in " << times.multiplying << " s, "
                    << billions * element_bytes << " GB/s, " << billions << " GFLOP/s, after "
                    << times.fetching << " s to read or draw them")
      .Text();
}

void RunDot(const Communicator& ranks, const DotOptions& options, DotOperands* operands) {
  const bool is_double = options.use_double || operands->IsDouble();
  const std::string precision = is_double ? "double" : "float";
  // As a double, a float reads back exactly in either type.
  const auto rounded = [&](const ExactAccumulator& sum) -> double {
    return is_double ? sum.Round<double>() : sum.Round<float>();
  };
  const int64 length = operands->Length();
  const int element_bytes = operands->IsDouble() ? sizeof(double) : sizeof(float);
  comm::CheckAgree(ranks,
                   "vectors of " + Counted(length, operands->IsDouble() ? "double" : "float"));
  SelectGpuByLocalRank(ranks, options.use_gpu);

  const Timer timer;
  const Stripe stripe = ranks.OwnStripe(length);
  DotTimes times;
  const ExactAccumulator total =
      AccumulateOverRanks(ranks, [&] { return operands->Multiply(stripe, options.exact, &times); });
  const double seconds = timer.Elapsed();
  if (comm::OfFirstRank(ranks, GetVerboseLevel()) >= 1)
    LogEachRank(ranks, ": " + WorkText(stripe, times, element_bytes));
  if (ranks.Rank() != 0) return;

  std::vector<Json::Member> keys = {
      {"dot", rounded(total)},     {"text", NumberText(rounded(total))},
      {"precision", precision},    {"length", length},
      {"ranks", ranks.Size()},     {"seconds", seconds},
      {"device", SelectedDevice()}};
  if (!options.random.empty()) keys.push_back({"seed", options.seed});
  if (options.check) {
    CuDevice::Instantiate().SelectGpuId("no");
    const ExactAccumulator serial = operands->Multiply({0, length}, true, &times);
    if (options.exact && serial != total) {
      CUMATRIX_THROW << "the check failed: the sum is " << NumberText(rounded(total))
                     << ", and differs from the serial one, which is "
                     << NumberText(rounded(serial));
    }
    KALDI_LOG << "An exact serial run gives " << NumberText(rounded(serial)) << ", which is "
              << (NumberText(rounded(serial)) == NumberText(rounded(total)) ? "" : "not ")
              << "the same";
    keys.push_back({"serial", rounded(serial)});
  }
  Print((options.json ? Json::Object(keys).Text() : NumberText(rounded(total))) + '\n');
}

int MainOfRank(const Communicator& ranks, int argc, char** argv) {
  ParseOptions parser(kUsage, VersionText());
  DotOptions options;
  options.Register(&parser);
  ReadWithRepeatable(&parser, argc, argv);
  if (CuRepeatable::IsOn() && !options.exact)
    CUMATRIX_THROW << "--repeatable cannot go with --exact=false, whose sum depends on the ranks";
  const bool is_random = parser.WasSet("random");
  if (!HaveArguments(ranks, parser, is_random ? 0 : 2)) return 1;
  if (is_random) SettleSeed(ranks, parser, &options.seed);
  options.read.Check();
  DotOperands operands = is_random
                             ? DotOperands(options.RandomLength(), options.seed, options.use_double)
                             : DotOperands(parser.GetArg(1), parser.GetArg(2), options.read);
  RunDot(ranks, options, &operands);
  return 0;
}

}  // namespace

int Main(int argc, char** argv) { return OnEachRank(MainOfRank, argc, argv); }

}  // namespace kaldi::tool
