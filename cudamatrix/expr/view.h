// Elements of any type, as an expression reads or writes them.
#pragma once

#include <type_traits>
#include <vector>

#include "cudamatrix/cu-array.h"
#include "cudamatrix/expr/ops/type.h"
#include "matrix/dense-members.h"

namespace kaldi::expr {

/// NumPy's shapes of up to two axes. A vector broadcasts as a row.
struct Shape {
  Shape() = default;
  Shape(int64 length) : rank(1), cols(length) {}
  Shape(int64 num_rows, int64 num_cols) : rank(2), rows(num_rows), cols(num_cols) {}

  int64 Size() const { return rows * cols; }

  int32 rank = 0;
  int64 rows = 1, cols = 1;
};

inline bool operator==(const Shape& a, const Shape& b) {
  return a.rank == b.rank && a.rows == b.rows && a.cols == b.cols;
}
inline bool operator!=(const Shape& a, const Shape& b) { return !(a == b); }
/// As NumPy writes it: (), (5,) or (3, 4).
std::ostream& operator<<(std::ostream& os, const Shape& shape);

template <class T>
constexpr Type TypeOf() {
  if constexpr (std::is_same_v<T, bool>) {
    return Type::kBool;
  } else if constexpr (std::is_integral_v<T>) {
    const int doublings = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    return static_cast<Type>(1 + 2 * doublings + (std::is_signed_v<T> ? 0 : 1));
  } else if constexpr (std::is_floating_point_v<T>) {
    static_assert(sizeof(T) <= sizeof(double), "an expression cannot hold a long double");
    return std::is_same_v<T, float> ? Type::kFloat : Type::kDouble;
  } else {
    static_assert(std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>,
                  "an element must be a number, a bool, a Float16 or a BFloat16");
    return std::is_same_v<T, Float16> ? Type::kFloat16 : Type::kBFloat16;
  }
}

/// It owns nothing, so it must not outlive the elements.
class View {
 public:
  View() = default;
  /// Any matrix, vector or view of one.
  template <class Traits, class Real, class Self>
  View(const internal::DenseMembers<Traits, Real, Self>& object) : View(SpanOf(object)) {}
  template <class T>
  View(const CuArrayBase<T>& array) : View(SpanOf(array).data, array.Dim(), SpanOf(array).device) {}
  template <class T>
  View(const std::vector<T>& values)
      : View(values.data(), static_cast<int64>(values.size()), &internal::CpuDevice()) {}
  /// The caller's memory, on any device. Rows are `stride` elements apart, or adjacent.
  template <class T>
  View(const T* data, Shape shape) : View(data, shape, shape.cols) {}
  template <class T>
  View(const T* data, Shape shape, int64 stride) : View(data, TypeOf<T>(), shape, stride) {}
  View(const void* data, Type type, Shape shape, int64 stride);
  /// The same, for memory that is known to be on that device.
  View(const void* data, Type type, Shape shape, int64 stride, const internal::Device& device);

  template <class T>
  explicit View(const internal::Span<T>& span)
      : data_(span.data),
        type_(TypeOf<T>()),
        shape_(span.is_vector ? Shape(span.cols) : Shape(span.rows, span.cols)),
        stride_(span.stride),
        device_(span.device) {}

  /// The same elements in another shape. The rows must be adjacent.
  View Reshaped(Shape shape) const;

  void* Data() const { return data_; }
  Type ItsType() const { return type_; }
  const Shape& ItsShape() const { return shape_; }
  int64 Stride() const { return stride_; }

  friend internal::Layout LayoutOf(const View& view) { return view.AsLayout(); }

 private:
  template <class T>
  View(const T* data, int64 length, const internal::Device* device)
      : data_(const_cast<T*>(data)),
        type_(TypeOf<T>()),
        shape_(length),
        stride_(length),
        device_(length == 0 ? nullptr : device) {}

  internal::Layout AsLayout() const;

  void* data_ = nullptr;
  Type type_ = Type::kFloat;
  Shape shape_{0};
  int64 stride_ = 0;
  const internal::Device* device_ = nullptr;
};

}  // namespace kaldi::expr
