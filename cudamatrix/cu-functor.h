// Opt-in: runs your own functor through the patterns that the library's members use. It needs
// C++20. nvcc compiles it for both devices, and any other compiler for the CPU alone.
#pragma once

#include "cudamatrix/cu-dense-matrix.h"
#include "cudamatrix/cu-device.h"
#include "cudamatrix/functor-namespace.h"
#include "cudamatrix/on-device.h"
#include "matrix/cpu/map.h"
#include "matrix/cpu/reduce.h"

#ifdef __CUDACC__
#include "cudamatrix/gpu/backend.cuh"
#endif

namespace kaldi::internal {

enum class Role { kRead, kWritten, kPerRow, kPerColumn, kNoMemory };

/// An operand, with what is needed to check it.
template <class Operand>
struct Argument {
  Operand operand;
  Layout layout;
  Role role;

  void CheckAgainst(const char* call, const Layout& first) const {
    if (role == Role::kRead || role == Role::kWritten) CheckSameShape(call, first, layout);
    if (role == Role::kPerRow) CheckFits(Axis::kRows, call, first, layout);
    if (role == Role::kPerColumn) CheckFits(Axis::kCols, call, first, layout);
    CheckSameDevice(call, first, layout);
  }

  /// What is written may be read at the same position, and nowhere else.
  template <class... Others>
  void CheckWrites(const char* call, const Others&... others) const {
    [[maybe_unused]] const auto check = [&](const auto& other) {
      if (static_cast<const void*>(&other) == this) return;
      if (other.role != Role::kRead || !AreSameElements(layout, other.layout))
        CheckSeparate(call, layout, other.layout);
    };
    if (role == Role::kWritten) (check(others), ...);
  }
};

template <template <class> class Operand, class T>
Argument<Operand<T>> ArgumentOf(const Span<T>& span, Role role,
                                MatrixTransposeType trans = kNoTrans) {
  return {Operand<T>(span), {span, trans}, role};
}

template <class T>
struct StoreConverted {
  T* results;
  template <class Total>
  CUMATRIX_HOST_DEVICE void operator()(int64 index, const Total& total) const {
    results[index] = static_cast<T>(total);
  }
};

template <class T, class First, class... Rest>
StoreConverted<T> SinkFor(const char* call, Axis axis, const Span<T>& totals, const First& first,
                          const Rest&... rest) {
  CheckOnePer(axis, call, first.layout, totals);
  (CheckSeparate(call, totals, rest.layout), ...);
  return {totals.data};
}

inline namespace CUMATRIX_FUNCTOR_NAMESPACE {

/// Checks the arguments, and returns work(backend, the first one's shape) unless that is empty.
template <class Work, class IfEmpty, class First, class... Rest>
auto RunChecked(const char* call, const Work& work, const IfEmpty& if_empty, const First& first,
                const Rest&... rest) {
  (rest.CheckAgainst(call, first.layout), ...);
  first.CheckWrites(call, rest...);
  (rest.CheckWrites(call, first, rest...), ...);
  const Job job(first.layout.device, first.layout.Shape(), call);
  if (job.Empty()) return if_empty();
#ifdef __CUDACC__
  return OnDevice(CuTraits{}, job, [&](auto backend) { return work(backend, job.extent); });
#else
  if (job.device->IsGpu())
    CUMATRIX_THROW << call << ": " << first.layout
                   << " is on a GPU, so nvcc must compile this call";
  return work(Cpu{}, job.extent);
#endif
}

}  // namespace CUMATRIX_FUNCTOR_NAMESPACE
}  // namespace kaldi::internal

namespace kaldi::cu {

// Arguments. Each takes a matrix, a vector, an array or a view, Cu or host, and gives the functor
// one value at each position. The first of a call sets its shape and device.

template <class Object>
auto Read(const Object& x) {
  return internal::ArgumentOf<internal::In>(SpanOf(x), internal::Role::kRead);
}
/// The functor gets a reference, and must set it.
template <class Object>
auto Write(Object* y) {
  return internal::ArgumentOf<internal::Out>(SpanOf(*y), internal::Role::kWritten);
}
/// The functor gets a reference to the old value.
template <class Object>
auto Update(Object* y) {
  return internal::ArgumentOf<internal::InOut>(SpanOf(*y), internal::Role::kWritten);
}
/// X(c, r). In a Map there may be one, as the second argument.
template <class Object>
auto ReadTransposed(const Object& x) {
  return internal::ArgumentOf<internal::Transposed>(SpanOf(x), internal::Role::kRead, kTrans);
}
/// v(r)
template <class Object>
auto ReadPerRow(const Object& v) {
  return internal::ArgumentOf<internal::PerRow>(SpanOf(v), internal::Role::kPerRow);
}
/// v(c)
template <class Object>
auto ReadPerColumn(const Object& v) {
  return internal::ArgumentOf<internal::In>(SpanOf(v), internal::Role::kPerColumn);
}
/// The functor gets a Position, with members `row` and `col`.
inline internal::Argument<internal::Coordinates> ReadPosition() {
  return {{}, internal::Span<float>{}, internal::Role::kNoMemory};
}
using Position = internal::Position;

inline namespace CUMATRIX_FUNCTOR_NAMESPACE {

/// functor(values...) at every position, in any order.
template <class Functor, class... Arguments>
void Map(Functor functor, const Arguments&... arguments) {
  const auto work = [&](auto backend, auto extent) {
    backend.Map(extent, functor, arguments.operand...);
  };
  internal::RunChecked(
      "cu::Map", work, [] {}, arguments...);
}

/// The total over all positions. A reducer has a plain type Total, and the const functions Start(),
/// Add(total, values...) and Merge(total, total), which each return one.
template <class Reducer, class... Arguments>
typename Reducer::Total Reduce(Reducer reducer, const Arguments&... arguments) {
  const auto work = [&](auto backend, auto extent) {
    return backend.ReduceAll(extent, reducer, arguments.operand...);
  };
  return internal::RunChecked(
      "cu::Reduce", work, [&] { return reducer.Start(); }, arguments...);
}

/// totals(r) = the total of row r, cast to the type of the vector or array.
template <class Reducer, class Totals, class... Arguments>
void ReduceEachRow(Reducer reducer, Totals* totals, const Arguments&... arguments) {
  constexpr const char* kCall = "cu::ReduceEachRow";
  const auto sink = internal::SinkFor(kCall, internal::Axis::kRows, SpanOf(*totals), arguments...);
  const auto work = [&](auto backend, auto extent) {
    backend.ReduceEachRow(extent, reducer, sink, arguments.operand...);
  };
  internal::RunChecked(
      kCall, work, [] {}, arguments...);
}

/// totals(c) = the total of column c, likewise.
template <class Reducer, class Totals, class... Arguments>
void ReduceEachColumn(Reducer reducer, Totals* totals, const Arguments&... arguments) {
  constexpr const char* kCall = "cu::ReduceEachColumn";
  const auto sink = internal::SinkFor(kCall, internal::Axis::kCols, SpanOf(*totals), arguments...);
  const auto work = [&](auto backend, auto extent) {
    backend.ReduceEachColumn(extent, reducer, sink, arguments.operand...);
  };
  internal::RunChecked(
      kCall, work, [] {}, arguments...);
}

/// program(row) for every row, with one output and then the inputs. row.Total(reducer) gives a
/// total of the inputs, and row.Write(functor) calls functor(output, inputs...) at each column.
/// Many threads run the program for one row, and all must make the same calls.
template <class Program, class... Arguments>
void RowWise(Program program, const Arguments&... arguments) {
  const auto work = [&](auto backend, auto extent) {
    backend.RowWise(extent, program, arguments.operand...);
  };
  internal::RunChecked(
      "cu::RowWise", work, [] {}, arguments...);
}

}  // namespace CUMATRIX_FUNCTOR_NAMESPACE
}  // namespace kaldi::cu
