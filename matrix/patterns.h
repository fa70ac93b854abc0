// The execution patterns, as the CPU provides them; the GPU's have the same form. Both are compiled
// for the operations in catalog/. Callers have checked shapes and devices, and no extent is empty.
#pragma once

#include <vector>

#include "base/repeatable.h"
#include "kernels/ops/operands.h"
#include "kernels/random/source.h"
#include "matrix/checks.h"
#include "matrix/cpu/tasks.h"
#include "matrix/matrix-fwd.h"

namespace kaldi::internal {

/// c = alpha * a * b + beta * c, with a or b transposed as marked.
template <class Real>
struct Product {
  Real alpha;
  Span<Real> a;
  MatrixTransposeType a_trans;
  Span<Real> b;
  MatrixTransposeType b_trans;
  Real beta;
  Span<Real> c;

  /// BLAS cannot take rows that share elements.
  void CheckStrides() const {
    for (const Span<Real>* matrix : {&a, &b, &c}) WithOwnRows(*matrix);
  }
  int32 InnerDim() const { return a_trans == kTrans ? a.rows : a.cols; }
};

enum class ProductPart { kWhole, kLowerTriangle };

namespace cpu {

/// The compiled parts of Cpu::Map, which cpu/map.h defines. They take references: to put an operand
/// in registers, g++ goes through memory in a way that stalls for longer than a short run takes.
template <class Functor, class... Operands>
struct MapOf {
  static constexpr bool kHasShortRuns = !((Operands::kTransposed || Operands::kIndirect) || ...);

  static void InTasks(Extent extent, Functor functor, const Operands&... operands);
  [[CUMATRIX_TARGET_AVX2]] static void InOneRun(int64 length, Functor functor,
                                                const Operands&... operands);
};

}  // namespace cpu

struct Cpu {
  /// functor(values...) at every position. With a Coordinates operand this is ForEach, and with
  /// AddedAt it is Scatter.
  template <class Functor, class... Operands>
  static void Map(Extent extent, Functor functor, const Operands&... operands) {
    using Parts = cpu::MapOf<Functor, Operands...>;
    if (Parts::kHasShortRuns && cpu::IsOneShortRun(extent)) {
      Parts::InOneRun(extent.cols, functor, operands...);
    } else {
      Parts::InTasks(extent, functor, operands...);
    }
  }

  /// functor(random value, values...) at every position.
  template <class Functor, class... Operands>
  static void Draw(const RandomSource& source, Extent extent, Functor functor,
                   Operands... operands);

  /// A draw from a sampler (see kernels/random/rejection.h) at every position, with that element's
  /// RandStream.
  template <class Sampler, class T, class... Parameters>
  static void Sample(const RandomSource& source, Extent extent, Out<T> output,
                     Parameters... parameters);

  /// The total over all positions. It waits for the device.
  template <class Reducer, class... Operands>
  static typename Reducer::Total ReduceAll(Extent extent, Reducer reducer, Operands... operands);

  /// sink(r, the total of row r)
  template <class Reducer, class Sink, class... Operands>
  static void ReduceEachRow(Extent extent, Reducer reducer, Sink sink, Operands... operands);

  /// sink(c, the total of column c)
  template <class Reducer, class Sink, class... Operands>
  static void ReduceEachColumn(Extent extent, Reducer reducer, Sink sink, Operands... operands);

  /// program(row) for every row; see kernels/ops/row.h.
  template <class Program, class Output, class... Inputs>
  static void RowWise(Extent extent, Program program, Output output, Inputs... inputs);

  /// program(row) for every row, which has index, is_leader, Length() and Total(reducer, begin,
  /// end). A range must start at a multiple of a power of two that is at least its length.
  template <class Program, class Input>
  static void SearchEachRow(Extent extent, Program program, Input input);

  template <class Real>
  static void Gemm(const Product<Real>& product);

  /// The lower triangle of a product whose b is its a, transposed the other way.
  template <class Real>
  static void Syrk(const Product<Real>& product);

  /// They have one alpha, one beta and the same transposes, and no c overlaps anything else.
  template <class Real>
  static void GemmBatch(const std::vector<Product<Real>>& products);
};

#define CUMATRIX_COMPILE_PRODUCTS(Backend, Real)     \
  template void Backend::Gemm(const Product<Real>&); \
  template void Backend::Syrk(const Product<Real>&); \
  template void Backend::GemmBatch(const std::vector<Product<Real>>&);

/// Where a pattern runs, over what shape, and the name that a profile gives it.
struct Job {
  template <class T>
  Job(const Span<T>& span, const char* caller = __builtin_FUNCTION())
      : Job(span.device, span.Shape(), caller) {}
  Job(const Device* where, Extent shape, const char* caller = __builtin_FUNCTION())
      : device(where), extent(shape), call(caller) {}

  bool Empty() const { return extent.rows == 0 || extent.cols == 0; }

  const Device* device;
  Extent extent;
  const char* call;
};

/// Calls work(backend) with the backend for the job's device. Host objects have only one.
template <class Work>
auto OnDevice(HostTraits /*traits*/, const Job& /*job*/, const Work& work) {
  return work(Cpu{});
}

}  // namespace kaldi::internal
