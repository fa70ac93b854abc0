// Operands say how a pattern reaches memory, so that functors see only values. Each has
//   Load<N>(position), Store(position, pack)  for N adjacent elements of a row;
//   IsFlat(extent)                            whether its rows can be treated as one long row;
//   IsAligned(n, every_row)                   whether the first or every row starts a pack of n.
#pragma once

#include "base/host-device.h"
#include "kernels/ops/pack.h"
#include "kernels/span.h"

namespace kaldi::internal {

/// The traits of most operands.
template <class T>
struct OperandOf {
  using Value = T;
  static constexpr int kElementBytes = sizeof(T);
  static constexpr bool kLoads = true;
  static constexpr bool kStores = false;
  static constexpr bool kTransposed = false;
  static constexpr bool kIndirect = false;
  static constexpr bool kRowsMayCollide = false;

  template <int N>
  CUMATRIX_HOST_DEVICE void Store(Position /*position*/, const Pack<T, N>& /*pack*/) const {}
  /// Each thread of a GPU's Map calls this last: a check within the loop would hold up its loads.
  CUMATRIX_HOST_DEVICE void CheckIndexes(int64 /*thread*/, int64 /*threads*/) const {}
};

/// Reads a matrix. With a stride of 0 it repeats one row.
template <class T>
struct In : OperandOf<T> {
  T* data;
  uint32 stride;

  In(T* first, int64 row_stride) : data(first), stride(static_cast<uint32>(row_stride)) {}
  explicit In(const Span<T>& span) : In(span.data, span.rows == 1 ? 0 : span.stride) {}

  bool IsFlat(Extent extent) const { return stride == extent.cols; }
  bool IsAligned(int n, bool every_row) const {
    return reinterpret_cast<std::uintptr_t>(data) % (n * sizeof(T)) == 0 &&
           (!every_row || stride % n == 0);
  }

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<T, N> Load(Position p) const {
    return LoadPack<N>(Address(p));
  }

  CUMATRIX_HOST_DEVICE T* Address(Position p) const { return data + p.row * stride + p.col; }
  CUMATRIX_HOST_DEVICE T& At(int64 row, int64 col) const { return *Address({row, col}); }
};

/// Reads a matrix, or gives one number everywhere if it has none.
template <class T>
struct InOrScalar : In<T> {
  T scalar;

  explicit InOrScalar(T number) : In<T>(nullptr, 0), scalar(number) {}
  explicit InOrScalar(const Span<T>& span) : In<T>(span), scalar(0) {}

  bool IsFlat(Extent extent) const { return this->data == nullptr || In<T>::IsFlat(extent); }

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<T, N> Load(Position p) const {
    Pack<T, N> pack;
    CUMATRIX_UNROLL
    for (int i = 0; i < N; ++i) pack.at[i] = scalar;
    if (this->data != nullptr) pack = In<T>::template Load<N>(p);
    return pack;
  }
};

/// Reads a matrix and writes it back.
template <class T>
struct InOut : In<T> {
  static constexpr bool kStores = true;

  InOut(T* first, int64 row_stride) : In<T>(first, row_stride) {}
  explicit InOut(const Span<T>& span) : In<T>(WithOwnRows(span)) {}

  template <int N>
  CUMATRIX_HOST_DEVICE void Store(Position p, const Pack<T, N>& pack) const {
    StorePack(this->Address(p), pack);
  }
};

/// Writes a matrix without reading it.
template <class T>
struct Out : InOut<T> {
  using InOut<T>::InOut;
  static constexpr bool kLoads = false;

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<T, N> Load(Position /*position*/) const {
    return {};
  }
};

/// An Out that drops its values if the matrix is empty.
template <class T>
struct OptionalOut : Out<T> {
  using Out<T>::Out;

  template <int N>
  CUMATRIX_HOST_DEVICE void Store(Position p, const Pack<T, N>& pack) const {
    if (this->data != nullptr) Out<T>::Store(p, pack);
  }
};

/// An InOut whose old values arrive times beta. If beta is 0 they are not read, so NaN is cleared.
template <class T>
struct Blended : InOut<T> {
  T beta;

  Blended(const Span<T>& span, T old_weight)
      : InOut<T>(span), beta(old_weight == 0 ? 0 : old_weight) {}

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<T, N> Load(Position p) const {
    Pack<T, N> pack{};
    if (beta != 0) pack = In<T>::template Load<N>(p);
    CUMATRIX_UNROLL
    for (int i = 0; i < N; ++i) pack.at[i] *= beta;
    return pack;
  }
};

/// Reads data[r * step] for all of row r.
template <class T>
struct PerRow : OperandOf<T> {
  const T* data;
  uint32 step;

  PerRow(const T* first, int64 row_step) : data(first), step(static_cast<uint32>(row_step)) {}
  explicit PerRow(const Span<T>& vector) : PerRow(vector.data, 1) {}
  bool IsFlat(Extent /*extent*/) const { return step == 0; }
  bool IsAligned(int /*n*/, bool /*every_row*/) const { return true; }

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<T, N> Load(Position p) const {
    Pack<T, N> pack;
    CUMATRIX_UNROLL
    for (int i = 0; i < N; ++i) pack.at[i] = data[p.row * step];
    return pack;
  }
};

/// Reads element (c, r) for position (r, c). Map takes one, as its second operand, and then works
/// in square tiles.
template <class T>
struct Transposed : OperandOf<T> {
  static constexpr bool kTransposed = true;
  In<T> source;

  explicit Transposed(const Span<T>& span) : source(span) {}
  bool IsFlat(Extent /*extent*/) const { return false; }
  bool IsAligned(int n, bool /*every_row*/) const { return source.IsAligned(n, true); }

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<T, N> Load(Position p) const {
    Pack<T, N> pack;
    CUMATRIX_UNROLL
    for (int i = 0; i < N; ++i) pack.at[i] = source.At(p.col + i, p.row);
    return pack;
  }
};

/// Gives the functor its own row and column, which makes a Map a ForEach.
struct Coordinates : OperandOf<Position> {
  static constexpr int kElementBytes = 1;
  static constexpr bool kLoads = false;

  static bool IsFlat(Extent /*extent*/) { return false; }
  static bool IsAligned(int /*n*/, bool /*every_row*/) { return true; }

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<Position, N> Load(Position p) const {
    Pack<Position, N> pack;
    CUMATRIX_UNROLL
    for (int i = 0; i < N; ++i) pack.at[i] = {p.row, p.col + i};
    return pack;
  }
};

/// Coordinates for a functor that reaches memory by itself: adjacent threads get adjacent columns.
struct SingleCoordinates : Coordinates {
  static constexpr int kElementBytes = 16;
};

/// `extent` as one long row if every operand allows it, else unchanged.
template <class... Operands>
Extent Flattened(Extent extent, const Operands&... operands) {
  return (operands.IsFlat(extent) && ...) ? Extent{1, extent.rows * extent.cols} : extent;
}

/// Calls visit(values...) on the operands' elements at `p`, and stores those that are outputs.
template <class Visit, class... Operands>
CUMATRIX_HOST_DEVICE void VisitElement(Position p, const Visit& visit,
                                       const Operands&... operands) {
  [&](auto... packs) {
    visit(packs.at[0]...);
    (operands.Store(p, packs), ...);
  }(operands.template Load<1>(p)...);
}

}  // namespace kaldi::internal
