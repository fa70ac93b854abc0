// Matrix products on the CPU: OpenBLAS where it is installed, else Eigen. Repeatable ones
// are the library's own.
#include <string>
#include <type_traits>

#include "matrix/cpu/openblas.h"
#include "matrix/cpu/ordered-product.h"
#include "matrix/eigen.h"
#include "matrix/patterns.h"
#include "matrix/views.h"

namespace kaldi::internal {
namespace {

template <class Real>
using CblasGemm = void (*)(int layout, int a_trans, int b_trans, int m, int n, int k, Real alpha,
                           const Real* a, int a_stride, const Real* b, int b_stride, Real beta,
                           Real* c, int c_stride);

template <class Real>
using CblasSyrk = void (*)(int layout, int triangle, int trans, int n, int k, Real alpha,
                           const Real* a, int a_stride, Real beta, Real* c, int c_stride);

constexpr int kCblasRowMajor = 101;
constexpr int kCblasLower = 122;

template <class Real>
void* FindCblas(const std::string& routine) {
  return FindInOpenBlas((std::is_same_v<Real, float> ? "cblas_s" : "cblas_d") + routine);
}

template <class Real>
void MultiplyWithEigen(const Product<Real>& p) {
  auto c = AsEigen(SubMatrix<Real>(p.c));
  if (p.beta == 0) {
    c.setZero();
  } else {
    c *= p.beta;
  }
  const auto oriented = [](const Span<Real>& span, MatrixTransposeType trans, const auto& use) {
    auto matrix = AsEigen(SubMatrix<Real>(span));
    trans == kTrans ? use(matrix.transpose()) : use(matrix);
  };
  oriented(p.a, p.a_trans, [&](const auto& a) {
    oriented(p.b, p.b_trans, [&](const auto& b) { c.noalias() += p.alpha * a * b; });
  });
}

// Row r of the triangle is row r of a, times the first r + 1 columns of b.
template <class Real>
void MultiplyLowerWithEigen(const Product<Real>& p) {
  const auto lines = [&](int32 first, int32 count) {
    return p.a_trans == kTrans ? BlockOf(p.a, 0, p.a.rows, first, count)
                               : BlockOf(p.a, first, count, 0, p.a.cols);
  };
  for (int32 r = 0; r < p.c.rows; ++r) {
    MultiplyWithEigen<Real>({p.alpha, lines(r, 1), p.a_trans, lines(0, r + 1), p.b_trans, p.beta,
                             BlockOf(p.c, r, 1, 0, r + 1)});
  }
}

}  // namespace

template <class Real>
void Cpu::Gemm(const Product<Real>& product) {
  if (CuRepeatable::IsOn()) return cpu::MultiplyInOrder(product);
  static const auto gemm = reinterpret_cast<CblasGemm<Real>>(FindCblas<Real>("gemm"));
  const OpenBlasCall call;
  if (gemm == nullptr || !call.HasRoom()) return MultiplyWithEigen(product);
  const auto& [alpha, a, a_trans, b, b_trans, beta, c] = product;
  gemm(kCblasRowMajor, a_trans, b_trans, c.rows, c.cols, product.InnerDim(), alpha, a.data,
       a.stride, b.data, b.stride, beta, c.data, c.stride);
}

template <class Real>
void Cpu::Syrk(const Product<Real>& p) {
  if (CuRepeatable::IsOn()) return cpu::MultiplyInOrder(p, ProductPart::kLowerTriangle);
  static const auto syrk = reinterpret_cast<CblasSyrk<Real>>(FindCblas<Real>("syrk"));
  const OpenBlasCall call;
  if (syrk == nullptr || !call.HasRoom()) return MultiplyLowerWithEigen(p);
  syrk(kCblasRowMajor, kCblasLower, p.a_trans, p.c.rows, p.InnerDim(), p.alpha, p.a.data,
       p.a.stride, p.beta, p.c.data, p.c.stride);
}

template <class Real>
void Cpu::GemmBatch(const std::vector<Product<Real>>& products) {
  if (CuRepeatable::IsOn()) return cpu::MultiplyInOrder(products);
  for (const Product<Real>& product : products) Gemm(product);
}

CUMATRIX_COMPILE_PRODUCTS(Cpu, float)
CUMATRIX_COMPILE_PRODUCTS(Cpu, double)

}  // namespace kaldi::internal
