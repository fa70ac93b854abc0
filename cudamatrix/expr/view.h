// Elements of any type, as an expression reads or writes them.
#pragma once

#include <type_traits>
#include <vector>

#include "cudamatrix/cu-array.h"
#include "cudamatrix/expr/ops/type.h"
#include "matrix/dense-members.h"

namespace kaldi::expr {

/// # Shapes and element types
///
/// Operands and targets may hold `bool`, integers of 8 to 64 bits, Float16, BFloat16, `float` or
/// `double`. The arithmetic is at most double, so a 64-bit integer above 2^53 is rounded when it is
/// read.

/// The shape of a number, a vector or a matrix, whose `rank` is 0, 1 or 2. A vector has its length
/// in `cols` and a `rows` of 1, so it broadcasts as a row.
struct Shape {
  Shape() = default;
  Shape(int64 length) : rank(1), cols(length) {}
  Shape(int64 num_rows, int64 num_cols) : rank(2), rows(num_rows), cols(num_cols) {}

  /// The number of elements.
  int64 Size() const { return rows * cols; }

  int32 rank = 0;
  int64 rows = 1, cols = 1;
};

inline bool operator==(const Shape& a, const Shape& b) {
  return a.rank == b.rank && a.rows == b.rows && a.cols == b.cols;
}
inline bool operator!=(const Shape& a, const Shape& b) { return !(a == b); }
/// Prints a shape as NumPy does: `()`, `(5,)` or `(3, 4)`.
std::ostream& operator<<(std::ostream& os, const Shape& shape);

/// The Type that stands for the C++ type `T`.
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

/// Describes elements of any supported type, for an expression to read or write. It owns nothing,
/// so it must not outlive them.
class View {
 public:
  View() = default;
  /// Refers to a matrix, a vector, a CuArray or a `std::vector`.
  template <class Traits, class Real, class Self>
  View(const internal::DenseMembers<Traits, Real, Self>& object) : View(SpanOf(object)) {}
  template <class T>
  View(const CuArrayBase<T>& array) : View(SpanOf(array).data, array.Dim(), SpanOf(array).device) {}
  template <class T>
  View(const std::vector<T>& values)
      : View(values.data(), static_cast<int64>(values.size()), &internal::CpuDevice()) {}
  /// Refers to your own memory, on any device. Rows are `stride` elements apart, or else adjacent.
  template <class T>
  View(const T* data, Shape shape) : View(data, shape, shape.cols) {}
  template <class T>
  View(const T* data, Shape shape, int64 stride) : View(data, TypeOf<T>(), shape, stride) {}
  View(const void* data, Type type, Shape shape, int64 stride);
  // The same, for memory that is known to be on that device.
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

  /// The address, the type, the shape and the stride of the elements.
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
