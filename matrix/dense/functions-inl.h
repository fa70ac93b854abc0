// Definitions for functions.h, compiled for the host and for the Cu classes.
#pragma once

#include <algorithm>

#include "matrix/cpu/vector-products.h"
#include "matrix/dense/functions.h"
#include "matrix/dense/vector-arithmetic-inl.h"

namespace kaldi::internal {

/// The GPU's form of the one in cpu/vector-products.h.
template <class Backend, class Real, class Other>
double DotProduct(Backend backend, const Span<Real>& a, const Span<Other>& b) {
  return backend.ReduceAll(a.Shape(), op::Dot{}, In<Real>(a), In<Other>(b));
}

template <class Traits, class Real>
template <class Other>
[[gnu::flatten]] Real Functions<Traits, Real>::Dot(const Span<Real>& a, const Span<Other>& b) {
  if (!HaveOneShapeAndDevice(a, b)) {
    CheckInFull(CheckSameShape, "VecVec", a, b);
    CheckInFull(CheckSameDevice, "VecVec", a, b);
  }
  if (a.cols == 0) return 0;
  return static_cast<Real>(
      OnDevice(Traits{}, {a, "VecVec"}, [&](auto backend) { return DotProduct(backend, a, b); }));
}

template <class Traits, class Real>
Real Functions<Traits, Real>::Form(const Span<Real>& left, const Span<Real>& matrix,
                                   const Span<Real>& right) {
  CheckFits(Axis::kRows, "VecMatVec", matrix, left);
  CheckFits(Axis::kCols, "VecMatVec", matrix, right);
  CheckSameDevice("VecMatVec", matrix, left);
  CheckSameDevice("VecMatVec", matrix, right);
  return static_cast<Real>(TotalOver<Traits>({matrix, "VecMatVec"}, op::SumOf<op::TripleProduct>{},
                                             PerRow<Real>(left), In<Real>(matrix),
                                             In<Real>(right)));
}

/// The sum of a(r, c) * b(c, r). Column totals read both matrices in runs.
template <class Traits, class Real>
double CrossedDot(const char* call, const Span<Real>& a, const Span<Real>& b) {
  if (a.cols > a.rows) return CrossedDot<Traits>(call, b, a);
  const Storage<double> totals(call, *a.device, 1, a.cols);
  TotalOfEachColumn<Traits>({a, call}, op::Dot{}, op::StoreTotal<double>{totals.span.data},
                            In<Real>(a), Transposed<Real>(b));
  return TotalOver<Traits>({totals.span, call}, op::Sum{}, In<double>(totals.span));
}

template <class Traits, class Real>
Real Functions<Traits, Real>::Trace(const char* call, std::vector<Factor> factors) {
  // A trace does not change when the factors rotate, so the last must fit the first.
  const size_t count = factors.size();
  for (size_t i = 0; i < count; ++i) CheckInnerDims(call, factors[i], factors[(i + 1) % count]);
  const Span<Real>&a = SpanOf(*factors[0].matrix), &b = SpanOf(*factors[1].matrix);
  if (a.Empty()) return 0;
  if (count == 2) {
    if (factors[0].trans == factors[1].trans)
      return static_cast<Real>(CrossedDot<Traits>(call, a, b));
    return static_cast<Real>(TotalOver<Traits>({a, call}, op::Dot{}, In<Real>(a), In<Real>(b)));
  }
  const auto product_size = [&](size_t i) {
    return Layout(factors[i]).Shape().rows * Layout(factors[(i + 1) % count]).Shape().cols;
  };
  size_t smallest = 0;
  for (size_t i = 1; i < count; ++i)
    smallest = product_size(i) < product_size(smallest) ? i : smallest;
  std::rotate(factors.begin(), factors.begin() + smallest, factors.end());
  const ProductOf<Traits, Real> product(*factors[0].matrix, factors[0].trans, *factors[1].matrix,
                                        factors[1].trans);
  factors.erase(factors.begin());
  factors[0] = {&product, kNoTrans};
  return Trace(call, std::move(factors));
}

/// The products of a batch run at once, so none may write what another reads or writes.
template <class Real>
void CheckIndependent(const char* call, const std::vector<Product<Real>>& products) {
  std::vector<Layout> outputs;
  outputs.reserve(products.size());
  for (const Product<Real>& product : products) outputs.emplace_back(product.c);
  std::sort(outputs.begin(), outputs.end(),
            [](const Layout& a, const Layout& b) { return std::less()(a.data, b.data); });
  // Column ranges of the same rows, the usual batch, can only overlap their neighbours.
  const auto is_beside_first = [&](const Layout& x) {
    return x.stride == outputs[0].stride &&
           x.data - outputs[0].data <= (x.stride - x.cols) * x.element_bytes;
  };
  const bool side_by_side = std::all_of(outputs.begin(), outputs.end(), is_beside_first);
  const char* end = outputs[0].End();
  for (auto first = outputs.begin(); first != outputs.end(); ++first) {
    CheckSameDevice(call, outputs[0], *first);
    end = std::max(end, first->End(), std::less());
    for (auto next = first + 1; next != outputs.end() && next->data < first->End(); ++next) {
      CheckSeparate(call, *first, *next);
      if (side_by_side) break;
    }
  }
  for (const Product<Real>& product : products) {
    for (const Layout input : {product.a, product.b}) {
      if (input.End() <= outputs[0].data || input.data >= end) continue;
      for (const Layout& output : outputs) CheckSeparate(call, output, input);
    }
  }
}

template <class Traits, class Real>
void Functions<Traits, Real>::MultiplyEach(Real alpha, const Views& c, const Views& a,
                                           MatrixTransposeType trans_a, const Views& b,
                                           MatrixTransposeType trans_b, Real beta) {
  constexpr const char* kCall = "AddMatMatBatched";
  if (a.size() != c.size() || b.size() != c.size()) {
    CUMATRIX_THROW << kCall << ": the lists hold " << c.size() << ", " << a.size() << " and "
                   << b.size() << " matrices";
  }
  std::vector<Product<Real>> products;
  for (size_t i = 0; i < c.size(); ++i) {
    const Product<Real> product{alpha,   SpanOf(*a[i]), trans_a,      SpanOf(*b[i]),
                                trans_b, beta,          SpanOf(*c[i])};
    CheckProduct(kCall, product);
    if (!product.c.Empty()) products.push_back(product);
  }
  if (products.empty()) return;
  CheckIndependent(kCall, products);
  OnDevice(Traits{}, {products[0].c, kCall}, [&](auto backend) { backend.GemmBatch(products); });
}

}  // namespace kaldi::internal
