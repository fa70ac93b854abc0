// Passes over stored tensors, and linear assignment. assignment.py gives SciPy the same matrices.
#include <memory>

#include "bench/cases.h"
#include "cudamatrix/assignment/assignment-lib.h"

namespace kaldi::bench {
namespace {

template <class Real>
std::shared_ptr<CuMatrix<Real>> UniformCosts(int32 rows, int32 cols) {
  CuMatrix<float> costs(rows, cols, kUndefined);
  CuRand<float>(/*seed=*/1).RandUniform(&costs);
  return std::make_shared<CuMatrix<Real>>(costs);
}

/// As in the solver, half of the slices are reduced over i and the others over k.
template <class Real>
Call TensorPass(int32 side, int32 slices, Real temperature) {
  SelectGpu();
  const auto tensor = UniformCosts<Real>(slices * side * side, side);
  const auto addend = UniformCosts<Real>(slices / 2 * side, side);
  const auto minima = std::make_shared<CuMatrix<Real>>(*addend);
  return [=] {
    const int32 half = tensor->NumRows() / 2;
    TensorSoftMin<Real>(tensor->RowRange(0, half), TensorAxis::kI, temperature, minima.get(),
                        {addend.get(), TensorAxis::kK});
    TensorSoftMin<Real>(tensor->RowRange(half, half), TensorAxis::kK, temperature, minima.get(),
                        {addend.get(), TensorAxis::kI});
  };
}

/// The library's total reads memory as fast as cuBLAS's dot.
template <class Real>
Call TensorRead(int32 side, int32 slices) {
  SelectGpu();
  return [tensor = UniformCosts<Real>(slices * side * side, side)] {
    benchmark::DoNotOptimize(tensor->Sum());
  };
}

template <class Real>
void AddPasses(const std::string& type, int32 side, int32 slices) {
  const std::string name =
      "gpu pass/" + std::to_string(slices) + " x " + std::to_string(side) + "^3 " + type + "/";
  AddCase(name + "limit", 10, [=] { return TensorRead<Real>(side, slices); });
  AddCase(name + "min", 10, [=] { return TensorPass<Real>(side, slices, 0); });
  AddCase(name + "soft-min", 10, [=] { return TensorPass<Real>(side, slices, 0.125); });
}

Call OnOneCore(const Call& call) {
  return [call, usual = GetNumCpuThreads()] {
    SetNumCpuThreads(1);
    call();
    SetNumCpuThreads(usual);
  };
}

template <class Real>
void AddMatchings(const std::string& device, const std::string& type, int32 count, int32 side) {
  const auto prepare = [=]() -> Call {
    CuDevice::Instantiate().SelectGpuId(device == "gpu" ? "yes" : "no");
    const Call solve = [side, costs = UniformCosts<Real>(count * side, side)] {
      SolveAssignments(*costs, side);
    };
    return device == "gpu" ? solve : OnOneCore(solve);
  };
  AddCase(device + " matching/" + std::to_string(count) + " x " + std::to_string(side) + "/" + type,
          1, prepare, 3, 1);
}

/// Rows and columns are points of ten uniform coordinates.
Matrix<double> CostsOfKind(const std::string& kind, int32 side) {
  if (kind == "uniform") return Matrix<double>(*UniformCosts<double>(side, side));
  const Matrix<double> points(*UniformCosts<double>(2 * side, 10));
  Matrix<double> costs(side, side);
  if (kind == "low rank") {
    costs.AddMatMat(1, points.RowRange(0, side), kNoTrans, points.RowRange(side, side), kTrans, 0);
    return costs;
  }
  for (int32 i = 0; i < side; ++i) {
    for (int32 j = 0; j < side; ++j) {
      const double x = points(i, 0) - points(side + j, 0), y = points(i, 1) - points(side + j, 1);
      costs(i, j) = kind == "geometric" ? std::sqrt(x * x + y * y) : (i + 1.0) * (j + 1);
    }
  }
  return costs;
}

void AddDenseMatching(const std::string& device, const std::string& kind, int32 side) {
  const auto prepare = [=] {
    CuDevice::Instantiate().SelectGpuId(device == "gpu" ? "yes" : "no");
    const auto costs = std::make_shared<CuMatrix<double>>(CostsOfKind(kind, side));
    const Call solve = [costs] { SolveAssignment(*costs); };
    return device == "gpu" ? solve : OnOneCore(solve);
  };
  AddCase(device + " dense matching/" + kind + ", " + std::to_string(side) + "/cumatrix", 1,
          prepare, 3, 1);
}

/// Each row has its diagonal and random columns, at costs from 1 to 2.
void AddSparseMatching(int32 side, int32 per_row) {
  const auto prepare = [=]() -> Call {
    CuDevice::Instantiate().SelectGpuId("no");
    const Matrix<double> draws(*UniformCosts<double>(side, 2 * per_row));
    SparseEntries costs{side, side, {}};
    for (int32 row = 0; row < side; ++row) {
      for (int32 n = 0; n < per_row; ++n) {
        const int32 col = n == 0 ? row : static_cast<int32>(draws(row, n) * side) % side;
        costs.entries.push_back({row, col, 1 + draws(row, per_row + n)});
      }
    }
    std::ranges::sort(costs.entries, {}, [](const auto& at) { return std::pair(at.row, at.col); });
    return OnOneCore([costs] { SolveAssignment(costs); });
  };
  AddCase("cpu sparse matching/" + std::to_string(per_row) + " a row, " + std::to_string(side) +
              "/cumatrix",
          1, prepare, 5, 1);
}

const bool kAssignmentCasesAdded = [] {
  AddPasses<float>("floats", 256, 32);
  AddPasses<float>("floats", 400, 8);
  AddPasses<float>("floats", 100, 512);
  AddPasses<float>("floats", 255, 32);
  AddPasses<double>("doubles", 256, 16);
  for (const char* device : {"gpu", "cpu"}) {
    AddMatchings<float>(device, "float", 1, 4096);
    AddMatchings<double>(device, "double", 1, 4096);
    for (const char* kind : {"uniform", "geometric"}) {
      for (const int32 side : {1000, 2000, 4000}) AddDenseMatching(device, kind, side);
    }
    for (const char* kind : {"i * j", "low rank"}) {  // SciPy takes too long over larger ones.
      for (const int32 side : {1000, 3000}) AddDenseMatching(device, kind, side);
    }
  }
  for (const int32 per_row : {4, 10, 40, 400}) AddSparseMatching(4000, per_row);
  AddMatchings<float>("gpu", "float", 1024, 256);
  AddMatchings<double>("gpu", "double", 1024, 256);
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
