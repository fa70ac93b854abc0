// The steps of linear systems on the CPU: OpenBLAS's LAPACK where it is installed, else Eigen.
#include <Eigen/LU>
#include <Eigen/QR>
#include <vector>

#include "matrix/algebra/solver.h"
#include "matrix/cpu/openblas.h"
#include "matrix/patterns.h"

namespace kaldi::internal {
namespace {

// Fortran takes every argument by its address, and then the length of each text.
template <class Real>
using Getrf = void (*)(const int& m, const int& n, Real* a, const int& a_stride, int* pivots,
                       int& info);
template <class Real>
using Potrf = void (*)(const char* triangle, const int& n, Real* a, const int& a_stride, int& info,
                       size_t);
template <class Real>
using Geqrf = void (*)(const int& m, const int& n, Real* a, const int& a_stride, Real* tau,
                       Real* work, const int& work_size, int& info);
template <class Real>
using Ormqr = void (*)(const char* side, const char* trans, const int& m, const int& n,
                       const int& k, Real* a, const int& a_stride, const Real* tau, Real* c,
                       const int& c_stride, Real* work, const int& work_size, int& info, size_t,
                       size_t);
template <class Real>
using Trsm = void (*)(const char* side, const char* triangle, const char* trans,
                      const char* diagonal, const int& m, const int& n, const Real& alpha,
                      const Real* a, const int& a_stride, Real* b, const int& b_stride, size_t,
                      size_t, size_t, size_t);

template <template <class> class Routine, class Real>
Routine<Real> FindFortran(const std::string& name) {
  return reinterpret_cast<Routine<Real>>(
      FindInOpenBlas((std::is_same_v<Real, float> ? "s" : "d") + name + "_"));
}

template <class Real>
using ByColumn = Eigen::Ref<Eigen::MatrixX<Real>>;

template <class Real>
ByColumn<Real> ColumnsIn(const Span<Real>& x, int32 begin, int32 end) {
  return Eigen::Map<Eigen::MatrixX<Real>, Eigen::Unaligned, Eigen::OuterStride<>>(
      x.Row(begin), x.cols, end - begin, Eigen::OuterStride<>(x.stride));
}

}  // namespace

template <class Real>
void EliminateColumns(Cpu /*backend*/, const Span<Real>& columns, int32 count) {
  static const auto getrf = FindFortran<Getrf, Real>("getrf");
  if (const OpenBlasCall call; getrf != nullptr && call.HasRoom()) {
    int zero_pivot = 0;
    return getrf(count, columns.rows, columns.data, columns.stride, std::vector<int>(count).data(),
                 zero_pivot);
  }
  ByColumn<Real> a = ColumnsIn(columns, 0, count), b = ColumnsIn(columns, count, columns.rows);
  b = Eigen::PartialPivLU<ByColumn<Real>>(a).permutationP() * b;
  a.template triangularView<Eigen::UnitLower>().solveInPlace(b);
}

void ReflectColumns(Cpu /*backend*/, const Span<double>& columns, int32 count) {
  static const auto geqrf = FindFortran<Geqrf, double>("geqrf");
  static const auto ormqr = FindFortran<Ormqr, double>("ormqr");
  if (const OpenBlasCall call; geqrf != nullptr && ormqr != nullptr && call.HasRoom()) {
    constexpr int64 kPanel = 65;  // LAPACK's widest, and one more. Less room only slows it.
    const auto size =
        static_cast<int>(std::min<int64>(kPanel * (columns.rows + kPanel), INT32_MAX));
    std::vector<double> tau(count), work(size);
    int info = 0;
    geqrf(columns.cols, count, columns.data, columns.stride, tau.data(), work.data(), size, info);
    return ormqr("L", "T", columns.cols, columns.rows - count, count, columns.data, columns.stride,
                 tau.data(), columns.Row(count), columns.stride, work.data(), size, info, 1, 1);
  }
  ByColumn<double> a = ColumnsIn(columns, 0, count), b = ColumnsIn(columns, count, columns.rows);
  const Eigen::HouseholderQR<ByColumn<double>> qr(a);
  if (b.size() > 0) b.applyOnTheLeft(qr.householderQ().transpose());
}

bool FactorGram(Cpu backend, const Span<double>& a) {
  static const auto potrf = FindFortran<Potrf, double>("potrf");
  const OpenBlasCall call;
  if (potrf == nullptr || !call.HasRoom()) return FactorCholesky(backend, a);
  int info = 0;
  potrf("U", a.rows, a.data, a.stride, info, 1);
  return info == 0;
}

template <class Real>
void SolveUpper(Cpu /*backend*/, const Span<Real>& r, MatrixTransposeType trans,
                const Span<Real>& sides) {
  static const auto trsm = FindFortran<Trsm, Real>("trsm");
  if (const OpenBlasCall call; trsm != nullptr && call.HasRoom()) {
    return trsm("L", "U", trans == kTrans ? "T" : "N", "N", r.rows, sides.rows, 1, r.data, r.stride,
                sides.data, sides.stride, 1, 1, 1, 1);
  }
  const ByColumn<Real> square = ColumnsIn(r, 0, r.rows);
  const auto upper = square.template triangularView<Eigen::Upper>();
  const ByColumn<Real> b = ColumnsIn(sides, 0, sides.rows);
  trans == kTrans ? upper.transpose().solveInPlace(b) : upper.solveInPlace(b);
}

template void EliminateColumns(Cpu, const Span<float>&, int32);
template void EliminateColumns(Cpu, const Span<double>&, int32);
CUMATRIX_COMPILE_SUBSTITUTION(Cpu, float)
CUMATRIX_COMPILE_SUBSTITUTION(Cpu, double)

}  // namespace kaldi::internal
