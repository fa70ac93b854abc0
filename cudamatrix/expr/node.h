// What an Expr points to.
#pragma once

#include <array>
#include <span>

#include "cudamatrix/expr/expr.h"
#include "cudamatrix/expr/ops/totals.h"
#include "cudamatrix/expr/types.h"
#include "kernels/random/distribution-list.h"

namespace kaldi::internal::fusion {

using expr::Expr;

enum class Op : uint8 {
  kNumber,
  kArray,
  kRowIndex,
  kColumnIndex,
  kFunction,
  kTranspose,  ///< Swaps rows and columns, where a vector is a row.
  kSetRank,    ///< Changes nothing else.
  kTotal,
  kDraw
};

enum class Over : uint8 { kNothing, kEachRow, kEachColumn, kEverything };

/// What a node does. Only the members that its `op` needs are set.
struct Operation {
  Op op = Op::kNumber;
  Function function{};
  Reducer reducer{};
  Over over{};
  DistributionId distribution{};
  uint8 arity = 0;

  bool Is(DistributionId which) const { return op == Op::kDraw && distribution == which; }
  bool DrawsWholeRows() const { return op == Op::kDraw && WorksOnRows(distribution); }
  /// Whether it is a fill of its own. A GPU's samplers are too fast to be written into a formula.
  bool DrawsApart(bool is_on_gpu) const {
    return DrawsWholeRows() || (is_on_gpu && op == Op::kDraw && !TakesEngineWords(distribution));
  }
  auto operator<=>(const Operation&) const = default;
};

constexpr int kMostArguments = 4;
/// Trees are walked, and destroyed, by recursion.
constexpr int32 kMostDepth = 1000;

struct Node : Operation {
  explicit Node(const Operation& operation) : Operation(operation) {}

  std::array<std::shared_ptr<const Node>, kMostArguments> arguments;
  Shape shape;
  /// Whether it has a draw or an index whose shape its place will decide.
  bool is_open = false;
  /// Whether it is 1 or 0 for the truth of something.
  bool is_truth = false;
  int32 depth = 1;
  /// Draws are filled in the order of their turns, and then from left to right.
  int32 turn = 0;
  double number = 0;
  View view;
  /// That of one of its operands, or null.
  const Device* device = nullptr;
};

inline Extent ExtentOf(const Shape& shape) { return {shape.rows, shape.cols}; }

/// Null unless x is a plain number.
inline const double* AsNumber(const Expr& x) {
  const Node& node = *NodeOf(x);
  return node.op == Op::kNumber && node.shape.rank == 0 ? &node.number : nullptr;
}

/// A vector whose elements are not adjacent is made from a view of one column.
Expr SpacedVector(const View& column);
/// That view, or null for any other node.
const View* ColumnBehind(const Node& node);

/// The shape that both broadcast to. Throws if there is none.
Shape Broadcast(const Shape& a, const Shape& b);
bool BroadcastsTo(const Shape& from, const Shape& to);

void AddArgument(const Expr& argument, Node* node, bool broadcasts = true);
/// A node over these, with the shape that they broadcast to.
std::shared_ptr<Node> NewNode(const Operation& operation,
                              std::initializer_list<const Expr*> arguments);
/// A node over x that fixes the shape of whatever is open in x.
std::shared_ptr<Node> NewClosingNode(const Operation& operation, const Expr& x, Shape shape);

/// Of numbers alone it is a number, which is worked out in double.
Expr Applied(Function function, std::initializer_list<const Expr*> arguments);
/// The same number throughout a shape.
Expr Filled(double number, const Shape& shape, bool is_truth = false);
/// x is a draw.
Expr InTurn(const Expr& x, int32 turn);

}  // namespace kaldi::internal::fusion
