// Matrix products on the CPU: OpenBLAS where it is installed, else Eigen. OpenBLAS is loaded on
// first use, because linking it starts its threads in every process.
#include <dlfcn.h>

#include <cstdlib>
#include <type_traits>

#include "matrix/eigen.h"
#include "matrix/ops/patterns.h"

namespace kaldi::internal {
namespace {

template <class Real>
using CblasGemm = void (*)(int layout, int a_trans, int b_trans, int m, int n, int k, Real alpha,
                           const Real* a, int a_stride, const Real* b, int b_stride, Real beta,
                           Real* c, int c_stride);

template <class Real>
CblasGemm<Real> LoadOpenBlasGemm() {
  if (std::getenv("CUMATRIX_NO_OPENBLAS") != nullptr) return nullptr;
  void* library = dlopen("libopenblas.so.0", RTLD_NOW);
  if (library == nullptr) return nullptr;
  return reinterpret_cast<CblasGemm<Real>>(
      dlsym(library, std::is_same_v<Real, float> ? "cblas_sgemm" : "cblas_dgemm"));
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

}  // namespace

template <class Real>
void Cpu::Gemm(const Product<Real>& product) {
  constexpr int kCblasRowMajor = 101;
  static const CblasGemm<Real> gemm = LoadOpenBlasGemm<Real>();
  if (gemm == nullptr) return MultiplyWithEigen(product);
  const auto& [alpha, a, a_trans, b, b_trans, beta, c] = product;
  gemm(kCblasRowMajor, a_trans, b_trans, c.rows, c.cols, product.InnerDim(), alpha, a.data,
       a.stride, b.data, b.stride, beta, c.data, c.stride);
}

template void Cpu::Gemm(const Product<float>&);
template void Cpu::Gemm(const Product<double>&);

}  // namespace kaldi::internal
