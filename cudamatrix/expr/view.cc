#include <ostream>

#include "cudamatrix/expr/types.h"

namespace kaldi {

void internal::fusion::CheckShape(const Shape& shape) {
  if (shape.rows < 0 || shape.cols < 0) CUMATRIX_THROW << "the shape " << shape << " is negative";
  if (std::max(shape.rows, shape.cols) > kMostElements ||
      (shape.rows > 0 && shape.cols > kMostElements / shape.rows)) {
    CUMATRIX_THROW << "the shape " << shape << " has more than 2^48 elements";
  }
}

namespace expr {

std::ostream& operator<<(std::ostream& os, const Shape& shape) {
  if (shape.rank == 2) return os << '(' << shape.rows << ", " << shape.cols << ')';
  return shape.rank == 1 ? os << '(' << shape.cols << ",)" : os << "()";
}

View::View(const void* data, Type type, Shape shape, int64 stride)
    : View(data, type, shape, stride, internal::CpuDevice()) {
  if (device_ != nullptr) device_ = &internal::CuTraits::DeviceHolding(data);
}

View::View(const void* data, Type type, Shape shape, int64 stride, const internal::Device& device)
    : data_(const_cast<void*>(data)), type_(type), shape_(shape), stride_(stride) {
  internal::fusion::CheckShape(shape);
  internal::fusion::CheckShape({shape.rows, std::max<int64>(stride, 0)});
  if (stride < 0) CUMATRIX_THROW << "a view's stride must be 0 or more, not " << stride;
  if (shape.Size() == 0) return;
  if (data == nullptr) CUMATRIX_THROW << "a view of the shape " << shape << " has a null pointer";
  if (reinterpret_cast<std::uintptr_t>(data) % internal::fusion::BytesOf(type) != 0)
    CUMATRIX_THROW << "a view's pointer must be a multiple of the size of its elements";
  device_ = &device;
}

View View::Reshaped(Shape shape) const {
  internal::fusion::CheckShape(shape);
  if (shape.Size() != shape_.Size())
    CUMATRIX_THROW << "Reshaped: the shapes " << shape_ << " and " << shape << " differ in size";
  if (shape_.rows > 1 && stride_ != shape_.cols)
    CUMATRIX_THROW << "Reshaped: the view has gaps between its rows; copy it first";
  View view = *this;
  view.shape_ = shape;
  view.stride_ = shape.cols;
  return view;
}

internal::Layout View::AsLayout() const {
  internal::Layout layout(internal::Span<char>{});
  layout.data = shape_.Size() == 0 ? nullptr : static_cast<const char*>(data_);
  layout.element_bytes = internal::fusion::BytesOf(type_);
  layout.rows = shape_.rows;
  layout.cols = shape_.cols;
  layout.stride = shape_.rows > 1 ? stride_ : shape_.cols;
  layout.device = device_;
  layout.is_vector = shape_.rank < 2;
  return layout;
}

}  // namespace expr
}  // namespace kaldi
