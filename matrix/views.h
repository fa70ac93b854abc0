// Other ways to see the elements of a Span. None of them copies.
#pragma once

#include <algorithm>
#include <variant>

#include "matrix/checks.h"
#include "matrix/device.h"

namespace kaldi::internal {

/// Lets a compiled member take a source of either precision.
using EitherSpan = std::variant<Span<float>, Span<double>>;

template <class T>
Span<T> VectorSpan(T* data, int32 length, const Device* device) {
  return {length == 0 ? nullptr : data, 1, length, length, length == 0 ? nullptr : device, true};
}

template <class T>
Span<T> HostSpan(const T* data, int32 length) {
  return VectorSpan(const_cast<T*>(data), length, &CpuDevice());
}

template <class T>
Span<T> CallersVector(const T* data, int32 length, const Device& device) {
  CheckLength("a view of a pointer", length);
  CheckPointer(data, length, length);
  return VectorSpan(const_cast<T*>(data), length, &device);
}

template <class T>
Span<T> CallersMatrix(const T* data, int32 rows, int32 cols, int32 stride, const Device& device) {
  CheckMatrixSize("a view of a pointer", rows, cols);
  if (rows == 0) return {};
  CheckPointer(data, cols, stride);
  return {const_cast<T*>(data), rows, cols, rows == 1 ? std::max(cols, stride) : stride, &device};
}

template <class T>
Span<T> PartOf(const Span<T>& vector, int32 offset, int32 length) {
  CheckRange("Range", "elements", offset, length, vector.cols);
  return VectorSpan(vector.data + offset, length, vector.device);
}

template <class T>
Span<T> BlockOf(const Span<T>& whole, int32 row_offset, int32 rows, int32 col_offset, int32 cols) {
  CheckRange("Range", "rows", row_offset, rows, whole.rows);
  CheckRange("Range", "columns", col_offset, cols, whole.cols);
  if (rows == 0 || cols == 0) return {};
  return {whole.Row(row_offset) + col_offset, rows, cols,
          rows == 1 && whole.stride < cols ? cols : whole.stride, whole.device};
}

/// A vector of rows * cols elements, as a matrix.
template <class T>
Span<T> Folded(const Span<T>& vector, int32 rows, int32 cols) {
  if (vector.Empty()) return {};
  return {vector.data, rows, cols, cols, vector.device};
}

template <class T>
Span<T> AsColumn(const Span<T>& vector) {
  return Folded(vector, vector.cols, 1);
}

template <class T>
Span<T> ColumnOf(const char* call, const Span<T>& matrix, int32 col) {
  CheckRange(call, "columns", col, 1, matrix.cols);
  return BlockOf(matrix, 0, matrix.rows, col, 1);
}

/// As a column.
template <class T>
Span<T> DiagonalOf(const Span<T>& matrix) {
  const int32 length = matrix.rows < matrix.cols ? matrix.rows : matrix.cols;
  if (length <= 1) return BlockOf(matrix, 0, length, 0, length);
  CheckLength("the step along a diagonal", int64{matrix.stride} + 1);
  return {matrix.data, length, 1, matrix.stride + 1, matrix.device};
}

inline MatrixTransposeType Flipped(MatrixTransposeType trans) {
  return trans == kTrans ? kNoTrans : kTrans;
}

}  // namespace kaldi::internal
