// The steps of solver.h for repeatable calls. They run on the host, a panel at a time: plain loops
// work within a panel, and a repeatable product carries it to the rest.
#include <algorithm>
#include <cmath>

#include "matrix/algebra/reflections.h"
#include "matrix/algebra/solver.h"
#include "matrix/cpu/ordered-product.h"
#include "matrix/staging.h"

namespace kaldi::internal {
namespace {

constexpr int32 kSolverPanel = 32;

/// A matrix itself, or its copy if it is on a GPU.
template <class Real>
class OnHost {
 public:
  explicit OnHost(const Span<Real>& x) : original_(x) {
    if (IsOnGpu(x.device)) copy_ = CopyOnDevice("a repeatable factorisation", CpuDevice(), x);
  }

  const Span<Real>& Elements() const { return IsOnGpu(original_.device) ? copy_.span : original_; }
  void CopyBack() const {
    if (IsOnGpu(original_.device))
      CopyBytes(*original_.device, CpuDevice(), BytesToCopy(original_, copy_.span));
  }

 private:
  Span<Real> original_;
  Storage<Real> copy_;
};

/// C -= A * B, where any may be empty.
template <class Real>
void SubtractProduct(const Span<Real>& c, const Span<Real>& a, MatrixTransposeType a_trans,
                     const Span<Real>& b, MatrixTransposeType b_trans) {
  if (!c.Empty() && !a.Empty()) cpu::MultiplyInOrder<Real>({-1, a, a_trans, b, b_trans, 1, c});
}

/// Takes from row `to` the multiple of row `from` that `weight` says, in columns [begin, end).
template <class Real>
void SubtractRow(const Span<Real>& x, int32 to, Real weight, int32 from, int32 begin, int32 end) {
  Real* const y = x.Row(to);
  const Real* const source = x.Row(from);
  for (int32 i = begin; i < end; ++i) y[i] -= weight * source[i];
}

/// The upper triangle of A becomes U, where A = U' * U.
bool FactorUpperTriangle(const Span<double>& a) {
  const int32 side = a.rows;
  for (int32 first = 0; first < side; first += kSolverPanel) {
    const int32 count = std::min(kSolverPanel, side - first);
    SubtractProduct(BlockOf(a, first, count, first, side - first),
                    BlockOf(a, 0, first, first, count), kTrans,
                    BlockOf(a, 0, first, first, side - first), kNoTrans);
    for (int32 k = first; k < first + count; ++k) {
      for (int32 j = first; j < k; ++j) SubtractRow(a, k, a.Row(j)[k], j, k, side);
      double* const row = a.Row(k);
      if (!(row[k] > 0)) return false;
      const double root = row[k] = std::sqrt(row[k]);
      for (int32 i = k + 1; i < side; ++i) row[i] /= root;
    }
  }
  return true;
}

/// As EliminateColumns. Returns the sign of the exchanges.
template <class Real>
int EliminateOnHost(const Span<Real>& columns, int32 count) {
  int sign = 1;
  for (int32 first = 0; first < count; first += kSolverPanel) {
    const int32 width = std::min(kSolverPanel, count - first), end = first + width;
    for (int32 k = first; k < end; ++k) {
      Real* const column = columns.Row(k);
      const auto is_smaller = [](Real x, Real y) { return std::abs(x) < std::abs(y); };
      const int64 best = std::max_element(column + k, column + count, is_smaller) - column;
      if (best != k) {
        sign = -sign;
        for (int32 j = first; j < columns.rows; ++j)
          std::swap(columns.Row(j)[k], columns.Row(j)[best]);
      }
      const Real pivot = column[k];
      if (pivot == 0) continue;
      for (int32 i = k + 1; i < count; ++i) column[i] /= pivot;
      for (int32 j = k + 1; j < end; ++j)
        SubtractRow(columns, j, columns.Row(j)[k], k, k + 1, count);
    }
    for (int32 j = end; j < columns.rows; ++j) {
      for (int32 k = first; k < end; ++k) SubtractRow(columns, j, columns.Row(j)[k], k, k + 1, end);
    }
    const int32 later = columns.rows - end;
    SubtractProduct(BlockOf(columns, end, later, end, count - end),
                    BlockOf(columns, end, later, first, width), kNoTrans,
                    BlockOf(columns, first, width, end, count - end), kNoTrans);
  }
  return sign;
}

/// As SolveUpper. The unknowns of R' come from the first on, and those of R from the last.
template <class Real>
void SubstituteOnHost(const Span<Real>& r, MatrixTransposeType trans, const Span<Real>& sides) {
  const bool rises = trans == kTrans;
  for (int32 known = 0; known < r.rows; known += kSolverPanel) {
    const int32 count = std::min(kSolverPanel, r.rows - known);
    const int32 first = rises ? known : r.rows - known - count,
                first_known = rises ? 0 : first + count;
    SubtractProduct(
        BlockOf(sides, 0, sides.rows, first, count),
        BlockOf(sides, 0, sides.rows, first_known, known), kNoTrans,
        rises ? BlockOf(r, first, count, 0, known) : BlockOf(r, first_known, known, first, count),
        trans);
    const auto unknown = [=](int32 step) { return first + (rises ? step : count - 1 - step); };
    for (int32 side = 0; side < sides.rows; ++side) {
      Real* const x = sides.Row(side);
      for (int32 step = 0; step < count; ++step) {
        const int32 j = unknown(step);
        x[j] /= r.Row(j)[j];
        for (int32 later = step + 1; later < count; ++later) {
          const int32 i = unknown(later);
          x[i] -= x[j] * (rises ? r.Row(i)[j] : r.Row(j)[i]);
        }
      }
    }
  }
}

}  // namespace

bool FactorCholesky(InOrder /*backend*/, const Span<double>& a) {
  const OnHost host(a);
  SubMatrix<double> square(host.Elements());
  square.CopyLowerToUpper();
  if (!FactorUpperTriangle(host.Elements())) return false;
  square.CopyUpperToLower();
  host.CopyBack();
  return true;
}

bool FactorGram(InOrder backend, const Span<double>& a) { return FactorCholesky(backend, a); }

// The CPU's own inverses repeat as they are.

int FactorLu(InOrder /*backend*/, const Span<double>& a, const Span<double>& identity) {
  const OnHost host(a), inverse(identity);
  const int sign = identity.Empty() ? EliminateOnHost(host.Elements(), a.rows)
                                    : FactorLu(Cpu{}, host.Elements(), inverse.Elements());
  host.CopyBack();
  inverse.CopyBack();
  return sign;
}

void InvertLower(InOrder /*backend*/, const Span<double>& l, const Span<double>& identity) {
  const OnHost inverse(identity);
  InvertLower(Cpu{}, OnHost(l).Elements(), inverse.Elements());
  inverse.CopyBack();
}

template <class Real>
void EliminateColumns(InOrder /*backend*/, const Span<Real>& columns, int32 count) {
  const OnHost host(columns);
  EliminateOnHost(host.Elements(), count);
  host.CopyBack();
}

void ReflectColumns(InOrder /*backend*/, const Span<double>& columns, int32 count) {
  const OnHost host(columns);
  const algebra::OrderedQr reflected(host.Elements(), count);
  host.CopyBack();
}

template <class Real>
void SolveUpper(InOrder /*backend*/, const Span<Real>& r, MatrixTransposeType trans,
                const Span<Real>& sides) {
  const OnHost host(sides);
  SubstituteOnHost(OnHost(r).Elements(), trans, host.Elements());
  host.CopyBack();
}

template void EliminateColumns(InOrder, const Span<float>&, int32);
template void EliminateColumns(InOrder, const Span<double>&, int32);
CUMATRIX_COMPILE_SUBSTITUTION(InOrder, float)
CUMATRIX_COMPILE_SUBSTITUTION(InOrder, double)

}  // namespace kaldi::internal
