// Times every call on shapes that a seed gives. It prints a line of JSON for each result, so a
// crash loses none. shapes.py reads them.
#include <iomanip>
#include <iostream>
#include <map>
#include <regex>

#include "bench/limits.h"
#include "bench/shape-calls.h"
#include "bench/stopwatch.h"
#include "util/parse-options.h"

namespace kaldi::bench {
namespace {

struct Options {
  uint32 seed = 1;
  int32 count = 200, skip = 0;
  double megabytes = 512, allowance = 0.15;
  std::string calls, use_gpu = "yes";

  void Register(ParseOptions* parser) {
    parser->Register("seed", &seed, "Gives the shapes");
    parser->Register("count", &count, "How many shapes to draw");
    parser->Register("calls", &calls, "A regular expression for the calls to run");
    parser->Register("skip", &skip, "Leave out this many of those calls, to go on after a crash");
    parser->Register("megabytes", &megabytes, "The size of the largest drawn shapes, up to 1024");
    parser->Register("allowance", &allowance,
                     "The seconds that a call's times may add up to, on one kind of shape in one "
                     "precision. Shapes that would pass it are skipped");
    parser->Register("use-gpu", &use_gpu, "yes, or no to try the benchmark on the CPU");
  }
};

/// In bytes a microsecond. A copy counts what it reads and what it writes.
struct Rates {
  double read, write, copy;

  double Limit(Traffic traffic) const {
    const double copied = std::min(traffic.read, traffic.written);
    return 2 * copied / copy + (traffic.read - copied) / read + (traffic.written - copied) / write;
  }
};

Rates MeasureRates(Stopwatch* stopwatch) {
  const bool on_gpu = CuDevice::Instantiate().Enabled();
  const int32 length = on_gpu ? 1 << 28 : 1 << 22;
  CuVector<float> x(length), y(length);
  x.SetRandn();
  const size_t bytes = x.SizeInBytes();
  const auto rate = [&](const Call& call) {
    double least = stopwatch->Microseconds(call);
    for (int i = 0; i < 10; ++i) least = std::min(least, stopwatch->Microseconds(call));
    return static_cast<double>(bytes) / least;
  };
  if (!on_gpu)
    return {rate([&] { x.Max(); }), rate([&] { y.Set(1); }), 2 * rate([&] { y.CopyFromVec(x); })};
  return {rate([&] { LaunchLoad(x.Data(), bytes, Stream()); }),
          rate([&] { LaunchStore(y.Data(), bytes, Stream()); }),
          2 * rate([&] {
            Check(cudaMemcpyAsync(y.Data(), x.Data(), bytes, cudaMemcpyDeviceToDevice, Stream()));
          })};
}

void PrintHeader(const Rates& rates, const std::vector<Shape>& shapes) {
  std::cout << std::boolalpha << R"({"rates": {"read": )" << rates.read << R"(, "write": )"
            << rates.write << R"(, "copy": )" << rates.copy << R"(}, "shapes": [)";
  for (const Shape& shape : shapes) {
    std::cout << (&shape == shapes.data() ? "" : ", ") << R"({"kind": )" << std::quoted(shape.kind)
              << R"(, "is_double": )" << shape.is_double << R"(, "rows": )" << shape.rows
              << R"(, "cols": )" << shape.cols << R"(, "margin": )" << shape.margin
              << R"(, "input_offset": )" << shape.input_offset << R"(, "output_offset": )"
              << shape.output_offset << R"(, "group": )" << shape.group << '}';
  }
  std::cout << "]}" << '\n' << std::flush;
}

/// What one call has taken on one kind of shape. Those come smallest first.
class Spending {
 public:
  double SecondsAfter(const Shape& shape) const {
    return (microseconds_ + per_byte_ * static_cast<double>(shape.Bytes())) / 1e6;
  }
  void Add(const Shape& shape, double microseconds) {
    microseconds_ += microseconds;
    per_byte_ = microseconds / static_cast<double>(shape.Bytes());
  }

 private:
  double microseconds_ = 0, per_byte_ = 0;
};

template <class Real>
class Runner {
 public:
  Runner(const std::vector<Shape>& shapes, const Rates& rates, double allowance)
      : shapes_(shapes), buffers_(shapes), rates_(rates), allowance_(allowance) {}

  void Run(size_t call_index) {
    const auto& call = calls[call_index];
    std::map<std::string, Spending> by_kind;
    for (size_t index = 0; index < shapes_.size(); ++index) {
      const Shape& shape = shapes_[index];
      const bool is_named = !shape.only_call.empty();
      if (shape.is_double != std::is_same_v<Real, double>) continue;
      if (is_named && shape.only_call != call.name) continue;
      const auto print = [&]() -> std::ostream& { return std::cout << R"({"shape": )" << index; };
      if (!is_named && by_kind[shape.kind].SecondsAfter(shape) > allowance_) {
        print() << R"(, "skipped": true})" << '\n' << std::flush;
        continue;
      }
      try {
        Case<Real> one{shape, buffers_};
        const double microseconds = stopwatch_.Microseconds(call.prepare(&one));
        by_kind[shape.kind].Add(shape, microseconds);
        print() << R"(, "time": )" << microseconds;
        if (!call.is_sampler) std::cout << R"(, "limit": )" << rates_.Limit(one.traffic);
        std::cout << '}' << '\n' << std::flush;
      } catch (const ShapeDoesNotSuit&) {
        continue;
      } catch (const KaldiFatalError& error) {
        const std::string message = error.KaldiMessage();
        print() << R"(, "error": )" << std::quoted(message.substr(0, message.find('\n'))) << '}'
                << '\n'
                << std::flush;
        SynchronizeGpu();  // It throws if the GPU is lost to this process.
      }
    }
  }

  const std::vector<typename ShapeCalls<Real>::Entry> calls = ShapeCalls<Real>::All();

 private:
  const std::vector<Shape>& shapes_;
  Buffers<Real> buffers_;
  Rates rates_;
  double allowance_;
  Stopwatch stopwatch_;
};

void RunAll(const Options& options) {
  if (options.count < 0 || !(options.megabytes >= 1 && options.megabytes <= 1024))
    KALDI_ERR << "--count must not be negative, and --megabytes must be from 1 to 1024";
  const std::regex wanted(options.calls);
  CuDevice::Instantiate().SelectGpuId(options.use_gpu);
  const std::vector<Shape> shapes =
      ShapesOf(options.seed, options.count, options.megabytes * (1 << 20));
  Stopwatch stopwatch;
  const Rates rates = MeasureRates(&stopwatch);
  PrintHeader(rates, shapes);
  Runner<float> floats(shapes, rates, options.allowance);
  Runner<double> doubles(shapes, rates, options.allowance);
  int32 matches = 0;
  for (size_t index = 0; index < floats.calls.size(); ++index) {
    const std::string& name = floats.calls[index].name;
    if (!std::regex_search(name, wanted) || matches++ < options.skip) continue;
    std::cout << R"({"call": )" << std::quoted(name) << '}' << '\n' << std::flush;
    floats.Run(index);
    doubles.Run(index);
  }
}

}  // namespace
}  // namespace kaldi::bench

int main(int argc, char** argv) {
  try {
    kaldi::ParseOptions parser("Times every call on shapes that a seed gives.\n");
    kaldi::bench::Options options;
    options.Register(&parser);
    parser.Read(argc, argv);
    if (parser.NumArgs() != 0) KALDI_ERR << "it takes only options, such as --seed=7";
    kaldi::bench::RunAll(options);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
