// Checks of a call's arguments. Each throws an error that names the call and the shapes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <type_traits>

#include "kernels/span.h"
#include "matrix/matrix-fwd.h"

namespace kaldi::internal {

/// A Span of any element type.
struct Layout {
  template <class T>
  Layout(const Span<T>& span, MatrixTransposeType trans = kNoTrans)
      : data(reinterpret_cast<const char*>(span.data)),
        element_bytes(sizeof(T)),
        rows(span.rows),
        cols(span.cols),
        stride(span.stride),
        device(span.device),
        is_vector(span.is_vector),
        transposed(trans == kTrans) {}

  /// The shape as the call sees it.
  Extent Shape() const { return transposed ? Extent{cols, rows} : Extent{rows, cols}; }

  /// Just past the last element.
  const char* End() const {
    return rows == 0 ? data : data + ((rows - 1) * stride + cols) * element_bytes;
  }

  const char* data;
  int64 element_bytes, rows, cols, stride;
  const Device* device;
  bool is_vector, transposed;
};

/// Such as "a 3 x 4 matrix", or "a vector of length 5".
std::ostream& operator<<(std::ostream& os, const Layout& layout);

void CheckSameShape(const char* call, const Layout& a, const Layout& b);
void CheckSameDevice(const char* call, const Layout& a, const Layout& b);

bool Overlap(const Layout& first, const Layout& second);
/// `source` is on the device of `target`, and shares no element with it.
void CheckSeparate(const char* call, const Layout& target, const Layout& source);
/// Whether every element of one is the same element of the other.
bool AreSameElements(const Layout& a, const Layout& b);
/// `source` has the shape of `target`, and is either separate from it or the same elements.
void CheckElementwise(const char* call, const Layout& target, const Layout& source);

// A short call would spend most of its time in those. So Spans first try a quick test, which
// passes the usual cases and leaves the verdict on all others to the check.
template <class T, class U>
[[gnu::always_inline]] inline bool HaveOneShapeAndDevice(const Span<T>& a, const Span<U>& b) {
  return a.rows == b.rows && a.cols == b.cols && a.device == b.device;
}
template <class T, class U>
[[gnu::always_inline]] inline bool EndsBefore(const Span<T>& a, const Span<U>& b) {
  const int64 length = (a.rows - int64{1}) * a.stride + a.cols;
  return reinterpret_cast<std::uintptr_t>(a.data) + length * sizeof(T) <=
         reinterpret_cast<std::uintptr_t>(b.data);
}
template <class T, class U>
[[gnu::always_inline]] inline bool AreFarApart(const Span<T>& a, const Span<U>& b) {
  return a.device == b.device && (EndsBefore(a, b) || EndsBefore(b, a));
}

using PairCheck = void (*)(const char* call, const Layout& a, const Layout& b);
/// Keeps the making of Layouts out of the caller.
template <class T, class U>
[[gnu::cold, gnu::noinline]] void CheckInFull(PairCheck check, const char* call, const Span<T>& a,
                                              const Span<U>& b) {
  check(call, a, b);
}

template <class T, class U>
void CheckSeparate(const char* call, const Span<T>& target, const Span<U>& source) {
  if (!AreFarApart(target, source)) CheckInFull(CheckSeparate, call, target, source);
}
template <class T, class U>
[[gnu::always_inline]] inline void CheckElementwise(const char* call, const Span<T>& target,
                                                    const Span<U>& source) {
  if (HaveOneShapeAndDevice(target, source)) {
    if (AreFarApart(target, source)) return;
    if constexpr (std::is_same_v<T, U>) {
      if (target.data == source.data && target.stride == source.stride) return;
    }
  }
  CheckInFull(CheckElementwise, call, target, source);
}

enum class Axis { kRows, kCols };
inline Axis ShorterAxis(const Layout& matrix) {
  return matrix.rows < matrix.cols ? Axis::kRows : Axis::kCols;
}
/// `vector` has one element per row or column of `matrix`, as the call sees it.
void CheckFits(Axis axis, const char* call, const Layout& matrix, const Layout& vector);
/// The same, and they are separate.
void CheckOnePer(Axis axis, const char* call, const Layout& matrix, const Layout& vector);
/// The quick test for that.
template <class T, class U>
[[gnu::always_inline]] inline bool IsPlainlyOnePer(Axis axis, const Span<T>& matrix,
                                                   const Span<U>& vector) {
  return vector.cols == (axis == Axis::kRows ? matrix.rows : matrix.cols) &&
         AreFarApart(matrix, vector);
}
template <class T, class U>
void CheckOnePer(Axis axis, const char* call, const Span<T>& matrix, const Span<U>& vector) {
  if (!IsPlainlyOnePer(axis, matrix, vector))
    CheckOnePer(axis, call, Layout(matrix), Layout(vector));
}

/// The product of the factors has the shape of `result`, and all are on one device.
void CheckChain(const char* call, std::initializer_list<Layout> factors, const Layout& result);
void CheckSquare(const char* call, const Layout& matrix);
/// Throws "<call>: <a> and <b> do not fit: <rule>".
[[noreturn]] void ThrowMisfit(const char* call, const Layout& a, const Layout& b, const char* rule);

/// Both are 0, or both are positive.
void CheckMatrixSize(const char* call, int32 rows, int32 cols);
void CheckLength(const char* call, int64 length);
/// A caller's pointer can hold rows of `cols` elements, `stride` apart.
void CheckPointer(const void* data, int32 cols, int32 stride);
/// [offset, offset + count) lies within `size` of `unit`, such as "rows".
void CheckRange(const char* call, const char* unit, int64 offset, int64 count, int64 size);

[[noreturn]] void ThrowBadIndex(const char* unit, int32 index, int32 size);
inline void CheckIndex(const char* unit, int32 index, int32 size) {
  if (static_cast<uint32>(index) >= static_cast<uint32>(size)) ThrowBadIndex(unit, index, size);
}

}  // namespace kaldi::internal
