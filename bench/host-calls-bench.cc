// Calls on host vectors, products with a vector and inverses, beside what Kaldi calls for each.
#include <benchmark/benchmark.h>
#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include "base/thread-pool.h"
#include "cudamatrix/cu-matrix-lib.h"

// NOLINTBEGIN(readability-identifier-naming)
#define CUMATRIX_DECLARE_LAPACK(p, Real)                                                           \
  void p##getrf_(const int& m, const int& n, Real* a, const int& stride, int* pivots, int& info);  \
  void p##getri_(const int& n, Real* a, const int& stride, int* pivots, Real* work,                \
                 const int& work_size, int& info);                                                 \
  void p##sptrf_(const char* half, const int& n, Real* a, int* pivots, int& info, size_t);         \
  void p##sptri_(const char* half, const int& n, Real* a, int* pivots, Real* work, int& info,      \
                 size_t);                                                                          \
  void p##tptri_(const char* half, const char* diagonal, const int& n, Real* a, int& info, size_t, \
                 size_t);
extern "C" {
CUMATRIX_DECLARE_LAPACK(s, float)
CUMATRIX_DECLARE_LAPACK(d, double)
}
// NOLINTEND(readability-identifier-naming)

#define CUMATRIX_BLAS(name) For<Real>(cblas_s##name, cblas_d##name)
#define CUMATRIX_LAPACK(name) For<Real>(s##name##_, d##name##_)

namespace kaldi::bench {
namespace {

template <class Real, class OfFloats, class OfDoubles>
constexpr auto For(OfFloats of_floats, OfDoubles of_doubles) {
  if constexpr (std::is_same_v<Real, float>) {
    return of_floats;
  } else {
    return of_doubles;
  }
}

// Where Kaldi calls no BLAS, it has a loop in its library.
template <class Real>
[[gnu::noinline]] void MultiplyInLoop(Real* y, const Real* x, int32 length) {
  for (int32 i = 0; i < length; ++i) y[i] *= x[i];
}
template <class Real>
[[gnu::noinline]] void SetInLoop(Real* y, Real value, int32 length) {
  for (int32 i = 0; i < length; ++i) y[i] = value;
}
template <class Real>
[[gnu::noinline]] Real MaxInLoop(const Real* x, int32 length) {
  Real max = -INFINITY;
  for (int32 i = 0; i < length; ++i) max = x[i] > max ? x[i] : max;
  return max;
}

void SetThreads(int32 count) {
  SetNumCpuThreads(count);
  openblas_set_num_threads(count);
}

/// The calls on one kind of Data, which is made from a shape.
template <class Data>
struct Cases {
  std::string group, shape;
  int32 rows, cols, threads;
  double operations;

  template <class Ours, class Theirs>
  void Add(const std::string& call, Ours ours, Theirs theirs) const {
    AddOne(call, "cumatrix", ours);
    AddOne(call, "peer", theirs);
  }

  // The loop is compiled with its call, since one through a pointer would hide a difference.
  template <class Call>
  void AddOne(const std::string& call, const std::string& who, Call work) const {
    const auto run = [*this, work](benchmark::State& state) {
      const int32 all_threads = GetNumCpuThreads();
      SetThreads(threads);
      Data data(rows, cols);
      work(data);
      while (state.KeepRunning()) {
        work(data);
        benchmark::ClobberMemory();
      }
      SetThreads(all_threads);
    };
    const std::string name = group + "/" + call + ", " + Data::kType + ", " + shape + "/" + who;
    benchmark::RegisterBenchmark(name.c_str(), run)
        ->Iterations(static_cast<int64>(1 + 2e6 / (operations + 200)))
        ->Repetitions(operations > 1e9   ? 3
                      : operations > 1e6 ? 15
                                         : 61)
        ->ComputeStatistics("least", [](const auto& times) { return std::ranges::min(times); })
        ->UseRealTime()
        ->ReportAggregatesOnly()
        ->Unit(benchmark::kMicrosecond);
  }
};

template <class Real>
struct Typed {
  static constexpr const char* kType = For<Real>("float", "double");
};

template <class Real>
struct Vectors : Typed<Real> {
  Vectors(int32 /*rows*/, int32 length) : n(length), ones(n), x(n), y(n), cu_x(n), cu_y(n) {
    ones.Set(1);
    x.SetRandn();
    y.SetRandn();
  }
  int32 n;
  Vector<Real> ones, x, y;
  CuVector<Real> cu_x, cu_y;
  Real result = 0;
};

template <class Real>
void AddVectorCases(int32 length) {
  using D = Vectors<Real>;
  const Cases<D> cases{"one thread vectors", std::to_string(length), 1, length, 1, 1.0 * length};
  const auto axpy = [](D& d) { CUMATRIX_BLAS(axpy)(d.n, 0.5, d.x.Data(), 1, d.y.Data(), 1); };
  cases.Add(
      "AddVec", [](D& d) { d.y.AddVec(0.5, d.x); }, axpy);
  cases.Add(
      "CuVector::AddVec", [](D& d) { d.cu_y.AddVec(0.5, d.cu_x); }, axpy);
  cases.Add(
      "VecVec", [](D& d) { d.result = VecVec(d.x, d.y); },
      [](D& d) { d.result = CUMATRIX_BLAS(dot)(d.n, d.x.Data(), 1, d.y.Data(), 1); });
  cases.Add(
      "Scale", [](D& d) { d.y.Scale(-1); },
      [](D& d) {
        CUMATRIX_BLAS(scal)
        (d.n, -1, d.y.Data(), 1);
      });
  cases.Add(
      "CopyFromVec", [](D& d) { d.y.CopyFromVec(d.x); },
      [](D& d) { std::memcpy(d.y.Data(), d.x.Data(), d.n * sizeof(Real)); });
  cases.Add(
      "Sum", [](D& d) { d.result = d.x.Sum(); },
      [](D& d) { d.result = CUMATRIX_BLAS(dot)(d.n, d.x.Data(), 1, d.ones.Data(), 0); });
  cases.Add(
      "AddVecVec", [](D& d) { d.y.AddVecVec(0.5, d.x, d.ones, 1); },
      [](D& d) {
        CUMATRIX_BLAS(gbmv)
        (CblasRowMajor, CblasNoTrans, d.n, d.n, 0, 0, 0.5, d.x.Data(), 1, d.ones.Data(), 1, 1,
         d.y.Data(), 1);
      });
  cases.Add(
      "MulElements", [](D& d) { d.y.MulElements(d.ones); },
      [](D& d) { MultiplyInLoop(d.y.Data(), d.ones.Data(), d.n); });
  cases.Add(
      "Set", [](D& d) { d.y.Set(d.result + 1); },
      [](D& d) { SetInLoop(d.y.Data(), d.result + 1, d.n); });
  cases.Add(
      "Max", [](D& d) { d.result = d.x.Max(); },
      [](D& d) { d.result = MaxInLoop(d.x.Data(), d.n); });
}

template <class Real>
struct Factors : Typed<Real> {
  Factors(int32 rows, int32 cols) : m(rows, cols), down(rows), across(cols) {
    m.SetRandn();
    down.SetRandn();
    across.SetRandn();
  }
  Matrix<Real> m;
  Vector<Real> down, across;
};

template <class Real>
struct PackedFactors : Typed<Real> {
  PackedFactors(int32 rows, int32 /*cols*/) : s(rows), x(rows), y(rows) {
    s.SetRandn();
    x.SetRandn();
  }
  SpMatrix<Real> s;
  Vector<Real> x, y;
};

template <class Real>
void AddProductCases(const std::string& group, int32 threads, int32 rows, int32 cols) {
  using D = Factors<Real>;
  const std::string shape = std::to_string(rows) + "x" + std::to_string(cols);
  const Cases<D> cases{group + " products", shape, rows, cols, threads, 1.0 * rows * cols};
  const auto gemv = [](D& d, CBLAS_TRANSPOSE trans, const Real* x, Real* y) {
    CUMATRIX_BLAS(gemv)
    (CblasRowMajor, trans, d.down.Dim(), d.across.Dim(), 1, d.m.Data(), d.m.Stride(), x, 1, 0, y,
     1);
  };
  cases.Add(
      "AddMatVec", [](D& d) { d.down.AddMatVec(1, d.m, kNoTrans, d.across, 0); },
      [=](D& d) { gemv(d, CblasNoTrans, d.across.Data(), d.down.Data()); });
  cases.Add(
      "AddMatVec(kTrans)", [](D& d) { d.across.AddMatVec(1, d.m, kTrans, d.down, 0); },
      [=](D& d) { gemv(d, CblasTrans, d.down.Data(), d.across.Data()); });
  cases.Add(
      "Matrix::AddVecVec", [](D& d) { d.m.AddVecVec(0.5, d.down, d.across); },
      [](D& d) {
        CUMATRIX_BLAS(ger)
        (CblasRowMajor, d.down.Dim(), d.across.Dim(), 0.5, d.down.Data(), 1, d.across.Data(), 1,
         d.m.Data(), d.m.Stride());
      });
  if (rows != cols) return;
  using P = PackedFactors<Real>;
  Cases<P>{cases.group, shape, rows, cols, threads, cases.operations}.Add(
      "AddSpVec", [](P& d) { d.y.AddSpVec(1, d.s, d.x, 0); },
      [](P& d) {
        CUMATRIX_BLAS(spmv)
        (CblasRowMajor, CblasLower, d.x.Dim(), 1, d.s.Data(), d.x.Data(), 1, 0, d.y.Data(), 1);
      });
}

// Each call inverts the result of the last. LAPACK's room is made beforehand.
template <class Real>
struct Invertibles : Typed<Real> {
  Invertibles(int32 rows, int32 /*cols*/) : n(rows), m(n, n), s(n), t(n), pivots(n), work(64 * n) {
    m.SetRandn();
    s.SetRandn();
    s.AddToDiag(4 * std::sqrt(static_cast<Real>(n)));
    t.CopyFromPacked(s);
  }
  int32 n;
  Matrix<Real> m;
  SpMatrix<Real> s;
  TpMatrix<Real> t;
  std::vector<int> pivots;
  std::vector<Real> work;
  int info = 0;
};

template <class Real>
void AddInverseCases(const std::string& group, int32 threads, int32 side) {
  using D = Invertibles<Real>;
  const double operations = std::pow(side + 10, 3);
  const Cases<D> cases{group + " inverses", std::to_string(side), side, side, threads, operations};
  cases.Add(
      "Matrix::Invert", [](D& d) { d.m.Invert(); },
      [](D& d) {
        CUMATRIX_LAPACK(getrf)(d.n, d.n, d.m.Data(), d.n, d.pivots.data(), d.info);
        CUMATRIX_LAPACK(getri)
        (d.n, d.m.Data(), d.n, d.pivots.data(), d.work.data(), static_cast<int>(d.work.size()),
         d.info);
      });
  cases.Add(
      "SpMatrix::Invert", [](D& d) { d.s.Invert(); },
      [](D& d) {
        CUMATRIX_LAPACK(sptrf)("U", d.n, d.s.Data(), d.pivots.data(), d.info, 1);
        CUMATRIX_LAPACK(sptri)("U", d.n, d.s.Data(), d.pivots.data(), d.work.data(), d.info, 1);
      });
  cases.Add(
      "TpMatrix::Invert", [](D& d) { d.t.Invert(); },
      [](D& d) {
        CUMATRIX_LAPACK(tptri)
        ("U", "N", d.n, d.t.Data(), d.info, 1, 1);
      });
}

template <class Real>
void AddCases() {
  for (const int32 length : {3, 13, 40, 100, 257, 1000, 4096}) AddVectorCases<Real>(length);
  for (const int32 side : {13, 40, 100, 256, 1000, 4000})
    AddProductCases<Real>("one thread", 1, side, side);
  AddProductCases<Real>("one thread", 1, 10000, 40);
  AddProductCases<Real>("one thread", 1, 40, 10000);
  for (const int32 side : {3, 6, 13, 40, 100, 250, 500, 2000})
    AddInverseCases<Real>("one thread", 1, side);
  const int32 threads = GetNumCpuThreads();
  for (const int32 side : {100, 256, 512, 1000, 4000})
    AddProductCases<Real>("all threads", threads, side, side);
  for (const int32 side : {100, 250, 500, 2000})
    AddInverseCases<Real>("all threads", threads, side);
}

[[maybe_unused]] const bool kRegistered = (AddCases<float>(), AddCases<double>(), true);

}  // namespace
}  // namespace kaldi::bench
