#include "cudamatrix/expr/cpu/functions.h"
#include "cudamatrix/expr/node.h"

namespace kaldi {
namespace internal::fusion {
namespace {

bool Fit(int64 a, int64 b) { return a == b || a == 1 || b == 1; }

Shape Reoriented(const Shape& shape) { return {shape.cols, shape.rows}; }

void CheckIsVector(const Expr& x) {
  if (x.ItsShape().rank != 1)
    CUMATRIX_THROW << "only a vector can gain an axis, and this has the shape " << x.ItsShape();
}

Expr Index(Op op, Shape shape) {
  const auto node = NewNode({.op = op}, {});
  node->is_open = shape.rank == 0;
  node->shape = shape;
  return Expr(node);
}

}  // namespace

Shape Broadcast(const Shape& a, const Shape& b) {
  if (!Fit(a.rows, b.rows) || !Fit(a.cols, b.cols)) {
    const Shape &vector = a.rank == 1 ? a : b, &matrix = a.rank == 1 ? b : a;
    const bool is_per_row = vector.rank == 1 && matrix.rank == 2 && vector.cols == matrix.rows;
    CUMATRIX_THROW << "the shapes " << a << " and " << b << " do not broadcast"
                   << (is_per_row ? "; a vector counts as a row, so for one value a row use "
                                    "keepdims=True or v[:, None] (in C++, kKeepDims or AsColumn)"
                                  : "");
  }
  Shape both(a.rows == 1 ? b.rows : a.rows, a.cols == 1 ? b.cols : a.cols);
  both.rank = std::max(a.rank, b.rank);
  if (both.rows != a.rows || both.cols != a.cols) CheckShape(both);
  return both;
}

bool BroadcastsTo(const Shape& from, const Shape& to) {
  return (from.rows == to.rows || from.rows == 1) && (from.cols == to.cols || from.cols == 1);
}

void AddArgument(const Expr& argument, Node* node, bool broadcasts) {
  const Node& below = *(node->arguments[node->arity++] = NodeOf(argument));
  if (broadcasts)
    node->shape = node->arity == 1 ? below.shape : Broadcast(node->shape, below.shape);
  node->is_open |= below.is_open;
  if (below.device != nullptr) node->device = below.device;
  node->depth = std::max(node->depth, below.depth + 1);
  if (node->depth > kMostDepth)
    CUMATRIX_THROW << "an expression may be at most " << kMostDepth << " operations deep";
}

std::shared_ptr<Node> NewNode(const Operation& operation,
                              std::initializer_list<const Expr*> arguments) {
  auto node = std::make_shared<Node>(operation);
  for (const Expr* argument : arguments) AddArgument(*argument, node.get());
  return node;
}

std::shared_ptr<Node> NewClosingNode(const Operation& operation, const Expr& x, Shape shape) {
  auto node = NewNode(operation, {&x});
  node->shape = shape;
  node->is_open = false;
  node->is_truth = NodeOf(x)->is_truth && operation.op != Op::kTotal;
  return node;
}

Expr Applied(Function function, std::initializer_list<const Expr*> arguments) {
  const bool is_truth = function >= Function::kLess && function <= Function::kOr;
  std::array<double, 3> numbers{};
  size_t known = 0;
  for (const Expr* argument : arguments) {
    if (const double* number = AsNumber(*argument)) numbers[known++] = *number;
  }
  if (known == arguments.size())
    return Filled(cpu::ApplyToNumbers(function, numbers), {}, is_truth);
  const auto node = NewNode({.op = Op::kFunction, .function = function}, arguments);
  node->is_truth = is_truth || (function == Function::kWhere && node->arguments[1]->is_truth &&
                                node->arguments[2]->is_truth);
  return Expr(node);
}

Expr SpacedVector(const View& column) {
  return Expr(
      NewClosingNode({.op = Op::kSetRank}, Transpose(Expr(column)), column.ItsShape().rows));
}

const View* ColumnBehind(const Node& node) {
  if (node.op != Op::kSetRank || node.shape.rank != 1) return nullptr;
  const Node& turned = *node.arguments[0];
  const bool is_of_view = turned.op == Op::kTranspose && turned.arguments[0]->op == Op::kArray;
  return is_of_view ? &turned.arguments[0]->view : nullptr;
}

Expr Filled(double number, const Shape& shape, bool is_truth) {
  const auto node = NewNode({.op = Op::kNumber}, {});
  node->number = number;
  node->shape = shape;
  node->is_truth = is_truth;
  return Expr(node);
}

}  // namespace internal::fusion

namespace expr {

using namespace internal::fusion;

Expr::Expr(double number) : Expr(Filled(number, {})) {}

Expr::Expr(const View& view) {
  auto node = NewNode({.op = Op::kArray}, {});
  node->view = view;
  node->device = LayoutOf(view).device;
  node->shape = view.ItsShape();
  node->is_truth = view.ItsType() == Type::kBool;
  node_ = std::move(node);
}

const Shape& Expr::ItsShape() const { return node_->shape; }

Expr operator-(const Expr& x) { return Applied(Function::kNegative, {&x}); }
Expr operator!(const Expr& x) { return x == 0; }

#define CUMATRIX_OPERATOR(sign, function) \
  Expr operator sign(const Expr& x, const Expr& y) { return Applied(Function::function, {&x, &y}); }
CUMATRIX_OPERATOR(+, kAdd)
CUMATRIX_OPERATOR(-, kSubtract)
CUMATRIX_OPERATOR(*, kMultiply)
CUMATRIX_OPERATOR(/, kDivide)
CUMATRIX_OPERATOR(<, kLess)
CUMATRIX_OPERATOR(<=, kLessOrEqual)
CUMATRIX_OPERATOR(>, kGreater)
CUMATRIX_OPERATOR(>=, kGreaterOrEqual)
CUMATRIX_OPERATOR(==, kEqual)
CUMATRIX_OPERATOR(!=, kNotEqual)
CUMATRIX_OPERATOR(&&, kAnd)
CUMATRIX_OPERATOR(||, kOr)
#undef CUMATRIX_OPERATOR

Expr Transpose(const Expr& x) {
  if (x.ItsShape().rank < 2) return x;
  return Expr(NewClosingNode({.op = Op::kTranspose}, x, Reoriented(x.ItsShape())));
}

Expr AsColumn(const Expr& vector) {
  CheckIsVector(vector);
  return Expr(NewClosingNode({.op = Op::kTranspose}, vector, Reoriented(vector.ItsShape())));
}

Expr AsRow(const Expr& vector) {
  CheckIsVector(vector);
  return Expr(NewClosingNode({.op = Op::kSetRank}, vector, {1, vector.ItsShape().cols}));
}

Expr RowIndex() { return Index(Op::kRowIndex, {}); }
Expr ColumnIndex() { return Index(Op::kColumnIndex, {}); }

Expr Arange(int64 length) {
  CheckShape(length);
  return Index(Op::kColumnIndex, length);
}

}  // namespace expr
}  // namespace kaldi
