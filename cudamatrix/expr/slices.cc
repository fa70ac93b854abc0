// Slices of vectors. No node stands for one: it moves down the tree to the views.
#include <map>

#include "cudamatrix/expr/node.h"

namespace kaldi::expr {

using namespace internal::fusion;

namespace {

class Slicer {
 public:
  /// The elements at first, first + step and so on, as many as `shape` has.
  Slicer(int64 first, int64 step, Shape shape) : first_(first), step_(step), shape_(shape) {}

  Expr Of(const Expr& x) {
    const Node* node = NodeOf(x).get();
    if (const auto found = done_.find(node); found != done_.end()) return found->second;
    return done_.emplace(node, Anew(x)).first->second;
  }

 private:
  Expr Anew(const Expr& x) {
    const Node& node = *NodeOf(x);
    if (node.shape.Size() == 1 && !node.is_open) {
      const bool loses_axis = node.shape.rank > shape_.rank;
      return loses_axis ? Expr(NewClosingNode({.op = Op::kSetRank}, x, shape_)) : x;
    }
    if (node.op == Op::kNumber) return Filled(node.number, shape_, node.is_truth);
    if (node.op == Op::kRowIndex) return Filled(0, shape_);
    if (node.op == Op::kColumnIndex) return Places();
    if (node.op == Op::kArray) return OfView(node.view, 1);
    if (const View* column = ColumnBehind(node)) return OfView(*column, column->Stride());
    if (node.op != Op::kFunction) {
      CUMATRIX_THROW << "elements cannot be picked from "
                     << (node.op == Op::kDraw ? "a draw; give it the size that you need"
                                              : "totals along an axis; evaluate those first");
    }
    const auto sliced = NewNode({.op = Op::kFunction, .function = node.function}, {});
    for (int i = 0; i < node.arity; ++i) AddArgument(Of(Expr(node.arguments[i])), sliced.get());
    sliced->is_truth = node.is_truth;
    return Expr(sliced);
  }

  Expr Places() const {
    const auto first = static_cast<double>(first_);
    return shape_.rank == 0 ? first : Arange(shape_.cols) * static_cast<double>(step_) + first;
  }

  Expr OfView(const View& view, int64 spacing) const {
    const Type type = view.ItsType();
    const char* start = static_cast<const char*>(view.Data()) + first_ * spacing * BytesOf(type);
    const internal::Device& device = *LayoutOf(view).device;
    if (shape_.cols == 1 || spacing * step_ == 1)
      return View(start, type, shape_, shape_.cols, device);
    return SpacedVector(View(start, type, {shape_.cols, 1}, spacing * step_, device));
  }

  const int64 first_, step_;
  const Shape shape_;
  std::map<const Node*, Expr> done_;
};

int64 LengthToPickFrom(const Expr& x) {
  if (x.ItsShape().rank != 1) {
    CUMATRIX_THROW << "elements can be picked only from a vector, and this has the shape "
                   << x.ItsShape();
  }
  return x.ItsShape().cols;
}

}  // namespace

Expr Element(const Expr& vector, int64 index) {
  const int64 length = LengthToPickFrom(vector);
  if (index < -length || index >= length) {
    CUMATRIX_THROW << "the index " << index << " is outside a vector of length " << length
                   << "; indexes count from 0, and from -1 at the end";
  }
  return Slicer(index < 0 ? index + length : index, 1, {}).Of(vector);
}

Expr Slice(const Expr& vector, int64 begin, int64 end, int64 step) {
  const int64 length = LengthToPickFrom(vector);
  if (step < 1) CUMATRIX_THROW << "the step of a slice must be 1 or more, not " << step;
  const auto place = [length](int64 index) {
    return std::clamp<int64>(index < 0 ? index + length : index, 0, length);
  };
  const int64 first = place(begin), reach = place(end) - first;
  if (reach <= 0) return Filled(0, Shape(0), NodeOf(vector)->is_truth);
  return Slicer(first, step, (reach - 1) / step + 1).Of(vector);
}

}  // namespace kaldi::expr
