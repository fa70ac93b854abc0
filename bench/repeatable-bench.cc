// Calls inside a repeatable scope, beside the same calls outside it.
#include <cstdlib>
#include <memory>

#include "bench/cases.h"
#include "cudamatrix/cu-math.h"

namespace kaldi::bench {
namespace {

constexpr int kRounds = 5;

/// prepare() gives the call, which does about so many microseconds of work.
void AddBothWays(bool on_gpu, const std::string& name, double microseconds,
                 const std::function<Call()>& prepare) {
  const int calls =
      static_cast<int>(std::clamp((on_gpu ? 2000 : 20000) / microseconds, 1.0, 100.0));
  for (const bool is_repeatable : {false, true}) {
    const auto in_scope = [=]() -> Call {
      if (on_gpu) {
        SelectGpu();
      } else {
        CuDevice::Instantiate().SelectGpuId("no");
        SetNumCpuThreads(1);
        setenv("OPENBLAS_NUM_THREADS", "1", 1);
      }
      return [is_repeatable, call = prepare()] {
        const CuRepeatable scope(is_repeatable);
        call();
      };
    };
    AddCase((on_gpu ? "gpu " : "cpu ") + name + (is_repeatable ? "/repeatable" : "/usual"), calls,
            in_scope, kRounds);
  }
}

template <class Real>
std::shared_ptr<CuMatrix<Real>> Normals(int32 rows, int32 cols,
                                        MatrixTransposeType trans = kNoTrans) {
  auto x = std::make_shared<CuMatrix<Real>>(trans == kTrans ? cols : rows,
                                            trans == kTrans ? rows : cols, kUndefined);
  x->SetRandn();
  return x;
}

struct ProductShape {
  int32 rows, depth, cols;
  MatrixTransposeType a_trans = kNoTrans, b_trans = kNoTrans;
};

template <class Real>
void AddProduct(bool on_gpu, const ProductShape& s) {
  const auto side = [](int32 length) { return std::to_string(length); };
  const std::string name = std::string(sizeof(Real) == 4 ? "float" : "double") + " products/" +
                           side(s.rows) + " x " + side(s.depth) + " x " + side(s.cols) +
                           (s.a_trans == kTrans ? ", A'" : "") +
                           (s.b_trans == kTrans ? ", B'" : "");
  const double steps = std::max(s.rows, 32) * double(s.depth) * std::max(s.cols, 32);
  AddBothWays(on_gpu, name, steps / (on_gpu ? 2e7 : 3e4), [s] {
    return [s, a = Normals<Real>(s.rows, s.depth, s.a_trans),
            b = Normals<Real>(s.depth, s.cols, s.b_trans), c = Normals<Real>(s.rows, s.cols)] {
      c->AddMatMat(1, *a, s.a_trans, *b, s.b_trans, 0);
    };
  });
}

struct Operands {
  Operands(int32 rows, int32 cols)
      : x(Normals<float>(rows, cols)), y(*x), row(cols), column(rows) {}
  std::shared_ptr<CuMatrix<float>> x;
  CuMatrix<float> y;
  CuVector<float> row, column;
};

void AddSums(bool on_gpu, int32 rows, int32 cols) {
  using Work = void (*)(Operands&);
  const std::pair<const char*, Work> works[] = {
      {"Sum", [](Operands& o) { benchmark::DoNotOptimize(o.x->Sum()); }},
      {"TraceMatMat(kTrans)",
       [](Operands& o) { benchmark::DoNotOptimize(TraceMatMat(*o.x, o.y, kTrans)); }},
      {"AddColSumMat", [](Operands& o) { o.column.AddColSumMat(1, *o.x, 0); }},
      {"AddRowSumMat", [](Operands& o) { o.row.AddRowSumMat(1, *o.x, 0); }},
      {"AddMatVec", [](Operands& o) { o.column.AddMatVec(1, *o.x, kNoTrans, o.row, 0); }},
      {"AddMatVec(kTrans)", [](Operands& o) { o.row.AddMatVec(1, *o.x, kTrans, o.column, 0); }},
      {"SoftMaxPerRow", [](Operands& o) { o.y.SoftMaxPerRow(*o.x); }},
      {"NormalizePerRow", [](Operands& o) { cu::NormalizePerRow(*o.x, 1, false, &o.y); }},
      {"CumSumPerRow", [](Operands& o) { o.y.CumSumPerRow(*o.x); }},
      {"CumSumPerCol", [](Operands& o) { o.y.CumSumPerCol(*o.x); }}};
  for (const auto& [call, work] : works) {
    const std::string name =
        std::string("sums/") + call + ", " + std::to_string(rows) + "x" + std::to_string(cols);
    AddBothWays(on_gpu, name, double(rows) * cols / (on_gpu ? 5e5 : 2e3), [=, run = work] {
      return [run, o = std::make_shared<Operands>(rows, cols)] { run(*o); };
    });
  }
}

const bool kRepeatableCasesAdded = [] {
  const ProductShape on_gpu[] = {{512, 512, 512},
                                 {1000, 1000, 1000, kNoTrans, kTrans},
                                 {2048, 2048, 2048},
                                 {3000, 3000, 3000, kTrans},
                                 {4096, 4096, 4096},
                                 {65536, 512, 512, kNoTrans, kTrans},
                                 {1000000, 40, 40},
                                 {16384, 128, 1024},
                                 {200000, 256, 16},
                                 {1, 4096, 4096},
                                 {16, 4096, 4096, kNoTrans, kTrans},
                                 {128, 4096, 4096, kNoTrans, kTrans},
                                 {64, 65536, 64, kTrans},
                                 {512, 16384, 784, kTrans},
                                 {100, 784, 500, kNoTrans, kTrans}};
  const ProductShape on_cpu[] = {{64, 64, 64},
                                 {1000, 1000, 1000, kNoTrans, kTrans},
                                 {20000, 40, 40},
                                 {4, 2048, 2048},
                                 {64, 16384, 64, kTrans},
                                 {100, 784, 500, kNoTrans, kTrans}};
  for (const ProductShape& shape : on_gpu)
    AddProduct<float>(true, shape), AddProduct<double>(true, shape);
  for (const ProductShape& shape : on_cpu)
    AddProduct<float>(false, shape), AddProduct<double>(false, shape);
  for (const auto& [rows, cols] : {std::pair(512, 1024),
                                   {16384, 16384},
                                   {8191, 8193},
                                   {1 << 20, 40},
                                   {250000, 200},
                                   {100000, 512}})
    AddSums(true, rows, cols);
  for (const auto& [rows, cols] : {std::pair(512, 1024), {4096, 4096}, {1 << 18, 40}})
    AddSums(false, rows, cols);
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
