// How the assignment module's functors reach stacks of matrices and of cubes. None owns anything.
#pragma once

#include "base/host-device.h"
#include "kernels/span.h"

namespace kaldi::internal::assign {

/// The members first, first + every, ... of a sequence, such as the even links.
struct Selection {
  int32 first, every, count;

  /// All of them that are below `end`.
  static Selection Below(int32 end, int32 first, int32 every) {
    return {first, every, first < end ? (end - first + every - 1) / every : 0};
  }
  CUMATRIX_HOST_DEVICE int32 operator[](int32 index) const { return first + index * every; }
};

/// Matrices of one shape. A vector is a matrix of one row.
template <class T>
struct Stack {
  T* data = nullptr;
  int64 step = 0, stride = 0;

  /// The rows of `span`, `rows` to a matrix.
  static Stack Of(const Span<T>& span, int32 rows) {
    return {span.data, int64{rows} * span.stride, span.stride};
  }
  Stack From(int32 first, int32 every = 1) const {
    return {data == nullptr ? nullptr : data + first * step, every * step, stride};
  }
  Stack operator[](Selection chosen) const { return From(chosen.first, chosen.every); }

  CUMATRIX_HOST_DEVICE T* Row(int32 slice, int32 row = 0) const {
    return data + slice * step + row * stride;
  }
  CUMATRIX_HOST_DEVICE T& operator()(int32 slice, int32 row, int32 col) const {
    return Row(slice, row)[col];
  }
  /// A stack without data is all zeros.
  CUMATRIX_HOST_DEVICE T OrZero(int32 slice, int32 row, int32 col) const {
    return data == nullptr ? T{0} : Row(slice, row)[col];
  }
};

/// Cubes indexed [slice][i][j][k]. A step of 0 repeats a matrix along that axis.
template <class T>
struct Cubes {
  T* data;
  int64 step, i_step, j_step;
  int32 k_step;

  static Cubes Of(const Span<T>& span) {
    const int64 plane = int64{span.cols} * span.stride;
    return {span.data, span.cols * plane, plane, span.stride, 1};
  }
  /// `axis` is 0, 1 or 2, and the matrices are indexed by the other two.
  static Cubes Repeating(const Stack<T>& matrices, int axis) {
    if (axis == 0) return {matrices.data, matrices.step, 0, matrices.stride, 1};
    if (axis == 1) return {matrices.data, matrices.step, matrices.stride, 0, 1};
    return {matrices.data, matrices.step, matrices.stride, 1, 0};
  }
  Cubes operator[](Selection chosen) const {
    return {data + chosen.first * step, chosen.every * step, i_step, j_step, k_step};
  }
  Cubes WithIAndJSwapped() const { return {data, step, j_step, i_step, k_step}; }

  CUMATRIX_HOST_DEVICE T* Row(int32 slice, int32 i, int32 j) const {
    return data + slice * step + i * i_step + j * j_step;
  }
};

}  // namespace kaldi::internal::assign
