// What each device provides for the operations that depend on the order of elements. Y and X have
// one shape, which is not empty, and may be the same elements.
#pragma once

#include "kernels/ops/sorting.h"
#include "kernels/span.h"

namespace kaldi::internal {

struct Cpu;
struct Gpu;

// Running sums, which are kept in double.
template <class Real>
void SumAlongRows(Cpu backend, const Span<Real>& y, const Span<Real>& x);
template <class Real>
void SumAlongRows(Gpu backend, const Span<Real>& y, const Span<Real>& x);
template <class Real>
void SumDownColumns(Cpu backend, const Span<Real>& y, const Span<Real>& x);
template <class Real>
void SumDownColumns(Gpu backend, const Span<Real>& y, const Span<Real>& x);

/// The order is op::ByValue or op::ByColumn. Equal items stay in the order of their columns.
template <class Order, class Real>
void SortRows(Cpu backend, Order order, const Span<typename Order::Result>& y, const Span<Real>& x);
template <class Order, class Real>
void SortRows(Gpu backend, Order order, const Span<typename Order::Result>& y, const Span<Real>& x);

}  // namespace kaldi::internal

#define CUMATRIX_COMPILE_RUNNING_SUMS(Backend, Real)                         \
  template void SumAlongRows(Backend, const Span<Real>&, const Span<Real>&); \
  template void SumDownColumns(Backend, const Span<Real>&, const Span<Real>&);
#define CUMATRIX_COMPILE_SORTS(Backend, Real)                                               \
  template void SortRows(Backend, op::ByValue<Real>, const Span<Real>&, const Span<Real>&); \
  template void SortRows(Backend, op::ByColumn<Real>, const Span<int32>&, const Span<Real>&);
