// Thirty common calls on the GPU at three shapes, and products beside cuBLAS. api.py reads them.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>

#include "bench/cases.h"
#include "bench/limits.h"

namespace kaldi::bench {
namespace {

struct Operands {
  Operands(int32 rows, int32 cols)
      : a(rows, cols),
        b(rows, cols),
        y(rows, cols),
        flipped(cols, rows),
        per_row(rows),
        per_col(cols),
        best(rows) {
    a.SetRandUniform();
    for (auto* matrix : {&b, &y, &flipped}) matrix->SetRandn();
    per_row.Set(1);
    per_col.SetRandn();
    std::vector<int32> order(rows);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(1));
    shuffled = order;
  }

  CuMatrix<float> a, b, y, flipped;
  CuVector<float> per_row, per_col;
  CuArray<int32> shuffled, best;
};

using Work = void (*)(Operands&);

constexpr int32 kSmallRows = 512;

void Add(const std::string& name, int32 rows, int32 cols, int calls, Work work) {
  const std::string path = std::to_string(rows) + "x" + std::to_string(cols) + "/" + name;
  const auto prepare = [=] {
    SelectGpu();
    return [work, operands = std::make_shared<Operands>(rows, cols)] { work(*operands); };
  };
  if (rows <= kSmallRows) {
    AddSmallCase("api/" + path, calls, prepare);
  } else {
    AddCase("api/" + path, calls, prepare);
  }
}

void AddCall(const std::string& name, Work work) {
  Add(name + "/cumatrix", 512, 1024, 100, work);
  Add(name + "/cumatrix", 16384, 16384, 3, work);
  Add(name + "/cumatrix", 1 << 20, 40, 3, work);
}

void AddCalls() {
  using benchmark::DoNotOptimize;
  using O = Operands;
  AddCall("SetRandUniform", [](O& o) { o.y.SetRandUniform(); });
  AddCall("SetRandn", [](O& o) { o.y.SetRandn(); });
  AddCall("BinarizeProbs", [](O& o) { o.y.BinarizeProbs(o.a); });
  AddCall("AddGaussNoise", [](O& o) { CuRand<float>().AddGaussNoise(&o.y, 0.1F); });
  AddCall("CopyFromMat", [](O& o) { o.y.CopyFromMat(o.a); });
  AddCall("CopyFromMat(kTrans)", [](O& o) { o.y.CopyFromMat(o.flipped, kTrans); });
  AddCall("Scale", [](O& o) { o.y.Scale(0.999F); });
  AddCall("AddMat", [](O& o) { o.y.AddMat(0.01F, o.b); });
  AddCall("AddMat(kTrans)", [](O& o) { o.y.AddMat(0.01F, o.flipped, kTrans); });
  AddCall("MulElements", [](O& o) { o.y.MulElements(o.a); });
  AddCall("AddMatMatElements", [](O& o) { o.y.AddMatMatElements(1, o.a, o.b, 0.5F); });
  AddCall("AddVecToRows", [](O& o) { o.y.AddVecToRows(1, o.per_col); });
  AddCall("MulRowsVec", [](O& o) { o.y.MulRowsVec(o.per_row); });
  AddCall("ApplyFloor", [](O& o) { o.y.ApplyFloor(0); });
  AddCall("Sigmoid", [](O& o) { o.y.Sigmoid(o.b); });
  AddCall("Tanh", [](O& o) { o.y.Tanh(o.b); });
  AddCall("DiffSigmoid", [](O& o) { o.y.DiffSigmoid(o.a, o.b); });
  AddCall("SoftMaxPerRow", [](O& o) { o.y.SoftMaxPerRow(o.b); });
  AddCall("LogSoftMaxPerRow", [](O& o) { o.y.LogSoftMaxPerRow(o.b); });
  AddCall("DiffSoftmaxPerRow", [](O& o) { o.y.DiffSoftmaxPerRow(o.a, o.b); });
  AddCall("NormalizePerRow", [](O& o) { cu::NormalizePerRow(o.b, 1, false, &o.y); });
  AddCall("CopyRows", [](O& o) { o.y.CopyRows(o.a, o.shuffled); });
  AddCall("AddRowSumMat", [](O& o) { o.per_col.AddRowSumMat(1, o.a, 0); });
  AddCall("AddColSumMat", [](O& o) { o.per_row.AddColSumMat(1, o.a, 0); });
  AddCall("AddDiagMat2", [](O& o) { o.per_row.AddDiagMat2(1, o.a, kNoTrans, 0); });
  AddCall("AddDiagMatMat(kTrans)",
          [](O& o) { o.per_col.AddDiagMatMat(1, o.a, kTrans, o.b, kNoTrans, 0); });
  AddCall("FindRowMaxId", [](O& o) { o.b.FindRowMaxId(&o.best); });
  AddCall("Sum", [](O& o) { DoNotOptimize(o.a.Sum()); });
  AddCall("Max", [](O& o) { DoNotOptimize(o.a.Max()); });
  AddCall("TraceMatMat(kTrans)", [](O& o) { DoNotOptimize(TraceMatMat(o.a, o.b, kTrans)); });
}

void AddLimits() {
  Add("empty launch/limit", 512, 1024, 100, [](Operands& /*unused*/) { LaunchEmpty(Stream()); });
  Add("copy/limit", 16384, 16384, 10, [](Operands& o) {
    Check(cudaMemcpyAsync(o.y.Data(), o.a.Data(), o.a.SizeInBytes(), cudaMemcpyDeviceToDevice,
                          Stream()));
  });
}

void MultiplyWithCublas(Operands& o) {
  static cublasHandle_t handle = [] {
    cublasHandle_t created = nullptr;
    Check(cublasCreate(&created));
    Check(cublasSetStream(created, Stream()));
    return created;
  }();
  const float alpha = 1, beta = 0;
  const int n = o.y.NumRows();
  Check(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &alpha, o.b.Data(), n, o.a.Data(), n,
                    &beta, o.y.Data(), n));
}

void AddProducts() {
  for (const auto& [side, calls] : {std::pair(512, 100), {2048, 10}, {8192, 1}}) {
    Add("AddMatMat/cumatrix", side, side, calls,
        [](Operands& o) { o.y.AddMatMat(1, o.a, kNoTrans, o.b, kNoTrans, 0); });
    Add("AddMatMat/cuBLAS", side, side, calls, MultiplyWithCublas);
  }
}

[[maybe_unused]] const bool kRegistered = [] {
  AddLimits();
  AddCalls();
  AddProducts();
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
