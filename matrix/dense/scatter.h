// Scatters whose rows may have the same targets.
#pragma once

#include "kernels/ops/elementwise.h"
#include "kernels/ops/ordered-scatter.h"
#include "kernels/ops/rules.h"
#include "matrix/run.h"
#include "matrix/sequences.h"
#include "matrix/views.h"

namespace kaldi::internal {

/// update(rule(r, c), X(r, c)) everywhere. An element gets its updates in the order of their rows'
/// addresses, and then of r.
template <class Traits, class Real, class Rule, class Update>
void ScatterInOrder(const char* call, Update update, const Rule& rule, const Span<Real>& x) {
  if (x.Empty()) return;
  const Storage<double> starts(call, *x.device, 1, x.rows);
  const Storage<int32> order(call, *x.device, 1, x.rows);
  const Span<double> column = AsColumn(starts.span);
  MapOver<Traits>({column, call}, op::Copy{}, Out<double>(column),
                  Fetched(rule::StartOfRow<Rule>{rule}));
  OnDevice(Traits{}, {x, call}, [&](auto backend) {
    SortRows(backend, op::ByColumn<double>{false}, order.span, starts.span);
  });
  ForEachPosition<Traits>(
      {x, call}, op::ScatterInOrder<Real, Rule, Update>{update, rule, In<Real>(x), x.Shape(),
                                                        starts.span.data, order.span.data});
}

/// rule(r, c) += alpha * X(r, c)
template <class Traits, class Real, class Rule>
void AddScattered(const char* call, Real alpha, const Rule& rule, const Span<Real>& x) {
  // A task of the CPU takes its columns down all the rows. That is the same order, unless the rows
  // overlap in part, which only pointed ones do.
  const bool may_vary = IsOnGpu(x.device) || std::is_same_v<Rule, rule::PointedRow<Real>>;
  if (may_vary && CuRepeatable::IsOn())
    return ScatterInOrder<Traits>(call, op::AddRounded<Real>{alpha}, rule, x);
  MapOver<Traits>({x, call}, op::AddScaled<Real>{alpha}, AddedAt(rule), In<Real>(x));
}

}  // namespace kaldi::internal
