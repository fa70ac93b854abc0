// Statistics, sorts, linear systems and compression. A work is named "call, type, rows x columns",
// which is all that stats_peer.py needs to repeat it.
#include <memory>
#include <vector>

#include "bench/cases.h"

namespace kaldi::bench {
namespace {

struct Shape {
  int32 rows, cols;
};

template <class Real>
struct Operands {
  explicit Operands(Shape shape) : x(shape.rows, shape.cols, kUndefined) {
    CuRand<Real>(1).RandGaussian(&x);
  }

  CuMatrix<Real>& Output(int32 rows, int32 cols) {
    y.Resize(rows, cols, kUndefined);
    return y;
  }
  CuMatrix<Real>& Output() { return Output(x.NumRows(), x.NumCols()); }
  CuSubVector<Real> PerRow() { return Output(1, x.NumRows()).Row(0); }
  CuSubVector<Real> PerCol() { return Output(1, x.NumCols()).Row(0); }
  const CuMatrix<Real>& Side() {
    if (b.NumRows() == 0) b.Resize(x.NumRows(), 1), b.Set(1);
    return b;
  }

  CuMatrix<Real> x, y, b;
  CuArray<int32> columns;
  CuCompressedMatrix<uint8> bytes{4};
  CuCompressedMatrix<int16> shorts{4};
};

template <class Real>
void Add(bool on_gpu, const std::string& call, const std::vector<Shape>& shapes,
         void (*work)(Operands<Real>&), const std::string& group = "statistics") {
  for (const Shape shape : shapes) {
    std::ostringstream name;
    name << (on_gpu ? "gpu " : "cpu ") << group << '/' << call << ", "
         << (std::is_same_v<Real, float> ? "float" : "double") << ", " << shape.rows << 'x'
         << shape.cols << "/cumatrix";
    const auto prepare = [=] {
      on_gpu ? SelectGpu() : CuDevice::Instantiate().SelectGpuId("no");
      return [work, operands = std::make_shared<Operands<Real>>(shape)] { work(*operands); };
    };
    const bool is_small = int64{shape.rows} * shape.cols < 1 << 20 && group != "systems";
    AddCase(name.str(), !on_gpu ? 1 : is_small ? 50 : 3, prepare, /*rounds=*/5, /*warm_ups=*/1);
  }
}

template <class Real>
void AddStatistics(bool on_gpu, const std::vector<Shape>& shapes) {
  using O = Operands<Real>;
  const auto add = [&](const char* call, void (*work)(O&)) { Add(on_gpu, call, shapes, work); };
  add("MeanPerRow", [](O& o) { o.PerRow().MeanPerRow(o.x); });
  add("MeanPerCol", [](O& o) { o.PerCol().MeanPerCol(o.x); });
  add("VariancePerRow", [](O& o) { o.PerRow().VariancePerRow(o.x); });
  add("VariancePerCol", [](O& o) { o.PerCol().VariancePerCol(o.x, 0); });
  add("CumSumPerRow", [](O& o) { o.Output().CumSumPerRow(o.x); });
  add("CumSumPerCol", [](O& o) { o.Output().CumSumPerCol(o.x); });
  add("SortPerRow", [](O& o) { o.Output().SortPerRow(o.x); });
  add("ArgSortPerRow", [](O& o) { o.x.ArgSortPerRow(&o.columns); });
  add("QuantilesPerRow", [](O& o) {
    o.Output(o.x.NumRows(), 3).QuantilesPerRow(o.x, {0.05, 0.5, 0.95});
  });
  add("QuantilesPerCol", [](O& o) {
    o.Output(3, o.x.NumCols()).QuantilesPerCol(o.x, {0.05, 0.5, 0.95});
  });
}

template <class Real>
void AddForPrecision() {
  using O = Operands<Real>;
  AddStatistics<Real>(false, {{100, 300}, {100000, 20}, {2000, 1000}, {1, 2000000}, {4000, 4000}});
  for (const bool on_gpu : {false, true}) {
    if (on_gpu && !CuDevice::CompiledWithCuda()) continue;
    if (on_gpu) {
      AddStatistics<Real>(
          true,
          {{100, 300}, {1000000, 13}, {100000, 253}, {4096, 4096}, {50, 300001}, {1, 1 << 24}});
    }
    Add<Real>(
        on_gpu, "SolveLinear",
        {{32, 32}, {256, 256}, {1000, 1000}, on_gpu ? Shape{8192, 8192} : Shape{3000, 3000}},
        [](O& o) { o.Output(o.x.NumCols(), 1).SolveLinear(o.x, o.Side()); }, "systems");
    Add<Real>(
        on_gpu, "SolveLeastSquares",
        {{1000, 10}, {on_gpu ? 1000000 : 100000, 20}, {4000, 1000}, {200, 3000}},
        [](O& o) { o.Output(o.x.NumCols(), 1).SolveLeastSquares(o.x, o.Side()); }, "systems");
  }
}

void AddCompression() {
  using O = Operands<float>;
  const auto add = [](const char* call, void (*work)(O&)) {
    Add(true, call, {{16384, 16384}, {1000001, 77}}, work, "compression");
  };
  add("copy", [](O& o) { o.Output().CopyFromMat(o.x); });
  add("to 8 bits", [](O& o) { o.bytes.CopyFromMat(o.x); });
  add("to 16 bits", [](O& o) { o.shorts.CopyFromMat(o.x); });
  add("from 8 bits", [](O& o) {
    if (o.bytes.NumRows() == 0) o.bytes.CopyFromMat(o.x);
    o.bytes.CopyToMat(&o.x);
  });
  add("from 16 bits", [](O& o) {
    if (o.shorts.NumRows() == 0) o.shorts.CopyFromMat(o.x);
    o.shorts.CopyToMat(&o.x);
  });
}

[[maybe_unused]] const bool kStatisticsAreRegistered = [] {
  AddForPrecision<float>();
  AddForPrecision<double>();
  if (CuDevice::CompiledWithCuda()) AddCompression();
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
