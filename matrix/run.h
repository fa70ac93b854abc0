// Runs a pattern on a job's device. A Span converts to the Job over its shape. Empty jobs are fine.
#pragma once

#include "matrix/patterns.h"

namespace kaldi::internal {

template <class Traits, class Functor, class... Operands>
void MapOver(const Job& job, Functor functor, Operands... operands) {
  if (job.Empty()) return;
  OnDevice(Traits{}, job, [&](auto backend) { backend.Map(job.extent, functor, operands...); });
}

/// functor(position) at every position, in any order. No two calls may write the same element.
template <class Traits, class Functor>
void ForEachPosition(const Job& job, Functor functor) {
  MapOver<Traits>(job, functor, SingleCoordinates{});
}

template <class Traits, class Reducer, class... Operands>
typename Reducer::Total TotalOver(const Job& job, Reducer reducer, Operands... operands) {
  if (job.Empty()) return reducer.Start();
  return OnDevice(Traits{}, job, [&](auto backend) {
    return backend.ReduceAll(job.extent, reducer, operands...);
  });
}

template <class Traits, class Reducer, class Sink, class... Operands>
void TotalOfEachRow(const Job& job, Reducer reducer, Sink sink, Operands... operands) {
  if (job.Empty()) return;
  OnDevice(Traits{}, job,
           [&](auto backend) { backend.ReduceEachRow(job.extent, reducer, sink, operands...); });
}

template <class Traits, class Reducer, class Sink, class... Operands>
void TotalOfEachColumn(const Job& job, Reducer reducer, Sink sink, Operands... operands) {
  if (job.Empty()) return;
  OnDevice(Traits{}, job,
           [&](auto backend) { backend.ReduceEachColumn(job.extent, reducer, sink, operands...); });
}

template <class Traits, class Program, class... Operands>
void ForEachRowOf(const Job& job, Program program, Operands... operands) {
  if (job.Empty()) return;
  OnDevice(Traits{}, job, [&](auto backend) { backend.RowWise(job.extent, program, operands...); });
}

}  // namespace kaldi::internal
