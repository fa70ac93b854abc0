/// Include `cudamatrix/cu-functor.h`. It runs your operation through the same kernels and CPU loops
/// as the library's own members, so several steps can be one pass over memory.
///
/// ```cpp
/// #include "cudamatrix/cu-functor.h"
/// #include "cudamatrix/cu-matrix-lib.h"
/// using namespace kaldi;
///
/// struct Decay {
///   float rate;
///   CUMATRIX_HOST_DEVICE void operator()(float& y, float x, float scale) const {
///     y = rate * y + scale * x;
///   }
/// };
///
/// int main() {
///   CuMatrix<float> x(100, 40), y(100, 40);
///   CuVector<float> scales(40);
///   cu::Map(Decay{0.9F}, cu::Update(&y), cu::Read(x), cu::ReadPerColumn(scales));
/// }
/// ```
///
/// Compile the file as C++20, with optimisation. With nvcc (`-x cu`, or CMake's `LANGUAGE CUDA`) it
/// runs on either device. With another compiler it runs on the CPU, and throws for an object on a
/// GPU. [examples/own-functor.cc](examples/own-functor.cc) is a whole program.
///
/// Functors run on several threads, in no fixed order, and must not throw. Write them as named
/// structs, because nvcc's `__host__ __device__` lambdas are many times slower on the CPU.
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

/// # Arguments
///
/// Each of these wraps a matrix, vector, array or view, Cu or host, and says what the functor gets
/// from it at row r and column c. The first argument of a call sets the shape and the device, so it
/// must be Read, Write or Update. Shapes, devices and overlap are checked as in any other call.

/// The functor gets `X(r, c)`.
template <class Object>
auto Read(const Object& x) {
  return internal::ArgumentOf<internal::In>(SpanOf(x), internal::Role::kRead);
}
/// The functor gets a reference to `Y(r, c)`, which it must set. The old value is not read.
template <class Object>
auto Write(Object* y) {
  return internal::ArgumentOf<internal::Out>(SpanOf(*y), internal::Role::kWritten);
}
/// The functor gets a reference to `Y(r, c)`, with its old value.
template <class Object>
auto Update(Object* y) {
  return internal::ArgumentOf<internal::InOut>(SpanOf(*y), internal::Role::kWritten);
}
/// The functor gets `X(c, r)`. In a Map it must be the second argument, and then only the first may
/// be written.
template <class Object>
auto ReadTransposed(const Object& x) {
  return internal::ArgumentOf<internal::Transposed>(SpanOf(x), internal::Role::kRead, kTrans);
}
/// The functor gets `v(r)`.
template <class Object>
auto ReadPerRow(const Object& v) {
  return internal::ArgumentOf<internal::PerRow>(SpanOf(v), internal::Role::kPerRow);
}
/// The functor gets `v(c)`.
template <class Object>
auto ReadPerColumn(const Object& v) {
  return internal::ArgumentOf<internal::In>(SpanOf(v), internal::Role::kPerColumn);
}
/// The functor gets a Position.
inline internal::Argument<internal::Coordinates> ReadPosition() {
  return {{}, internal::Span<float>{}, internal::Role::kNoMemory};
}
/// The row and the column of an element.
using Position = internal::Position;

inline namespace CUMATRIX_FUNCTOR_NAMESPACE {

/// # Maps and reductions

/// Calls `functor(values...)` at every position.
///
/// A member `static constexpr bool kIsCostly = true` speeds up a functor that spends about 20
/// instructions or more on an element. `kHasLongLoop`, declared in the same way, gives each
/// position a GPU thread of its own.
template <class Functor, class... Arguments>
void Map(Functor functor, const Arguments&... arguments) {
  const auto work = [&](auto backend, auto extent) {
    backend.Map(extent, functor, arguments.operand...);
  };
  internal::RunChecked(
      "cu::Map", work, [] {}, arguments...);
}

/// Reduces over all positions, waits for the GPU, and returns the result.
///
/// A reducer has a type `Total`, and three const functions that return one: `Start()`, `Add(total,
/// values...)` and `Merge(total, total)`. `Total` is a number, or a plain struct of at most 48
/// bytes with no constructor. `Merge` must not depend on the order of its arguments, and merging
/// with `Start()` must change nothing. In a [repeatable scope](docs/repeatable.md), both devices
/// make these calls in the same order.
template <class Reducer, class... Arguments>
typename Reducer::Total Reduce(Reducer reducer, const Arguments&... arguments) {
  const auto work = [&](auto backend, auto extent) {
    return backend.ReduceAll(extent, reducer, arguments.operand...);
  };
  return internal::RunChecked(
      "cu::Reduce", work, [&] { return reducer.Start(); }, arguments...);
}

/// Reduces each row, and casts the result for row r into element r of a vector or an array.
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

/// The same for each column.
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

/// Calls `program(row)` for every row. The arguments are one output, and then the inputs.
///
/// The program's `operator()` is a template on the type of `row`. `row.Total(reducer)` reduces the
/// row's inputs, and `row.Write(functor)` calls `functor(output, inputs...)` at each column. Many
/// threads run the program for one row, and all must make the same calls. A `Total` after a `Write`
/// to one of the inputs may see the old values or the new.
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
