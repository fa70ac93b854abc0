// Runs a pattern on a job's device. A Span converts to the Job over its shape. Empty jobs are fine.
#pragma once

#include "matrix/patterns.h"

namespace kaldi::internal {

template <class Family, class Functor, class... Operands>
void MapOver(const Job& job, Functor functor, Operands... operands) {
  if (job.Empty()) return;
  OnDevice(Family{}, job, [&](auto backend) { backend.Map(job.extent, functor, operands...); });
}

/// functor(position) at every position, in any order. No two calls may write the same element.
template <class Family, class Functor>
void ForEachPosition(const Job& job, Functor functor) {
  MapOver<Family>(job, functor, SingleCoordinates{});
}

template <class Family, class Reducer, class... Operands>
typename Reducer::Total TotalOver(const Job& job, Reducer reducer, Operands... operands) {
  if (job.Empty()) return reducer.Start();
  return OnDevice(Family{}, job, [&](auto backend) {
    return backend.ReduceAll(job.extent, reducer, operands...);
  });
}

template <class Family, class Reducer, class Sink, class... Operands>
void TotalOfEachRow(const Job& job, Reducer reducer, Sink sink, Operands... operands) {
  if (job.Empty()) return;
  OnDevice(Family{}, job,
           [&](auto backend) { backend.ReduceEachRow(job.extent, reducer, sink, operands...); });
}

template <class Family, class Reducer, class Sink, class... Operands>
void TotalOfEachColumn(const Job& job, Reducer reducer, Sink sink, Operands... operands) {
  if (job.Empty()) return;
  OnDevice(Family{}, job,
           [&](auto backend) { backend.ReduceEachColumn(job.extent, reducer, sink, operands...); });
}

template <class Family, class Program, class... Operands>
void ForEachRowOf(const Job& job, Program program, Operands... operands) {
  if (job.Empty()) return;
  OnDevice(Family{}, job, [&](auto backend) { backend.RowWise(job.extent, program, operands...); });
}

}  // namespace kaldi::internal
