#include "cudamatrix/swarm/formula-compiler.h"

#include "cudamatrix/expr/evaluate.h"

namespace kaldi::internal::swarm {
namespace {

class FormulaCompiler {
 public:
  explicit FormulaCompiler(const FormulaTrees& trees) : program(trees.Dim()), trees_(trees) {}

  /// `frame` is the length of the vector that the node is a part of, which col() takes.
  int32 StepOf(const std::shared_ptr<const fusion::Node>& node, int64 frame) {
    const int64 length = node->is_open ? frame : node->shape.cols;
    const std::pair key{node.get(), length};
    if (const auto found = steps_.find(key); found != steps_.end()) return found->second;
    const int32 step = Varies(*node) ? NewStep(*node, length) : Folded(expr::Expr(node), length);
    return steps_[key] = step;
  }

  FormulaProgram program;

 private:
  bool Varies(const fusion::Node& node) {
    if (node.op == fusion::Op::kArray) return trees_.VariableAt(node.view).has_value();
    if (const auto found = varies_.find(&node); found != varies_.end()) return found->second;
    bool varies = false;
    for (int i = 0; i < node.arity; ++i) varies = varies || Varies(*node.arguments[i]);
    return varies_[&node] = varies;
  }

  int32 Folded(const expr::Expr& x, int64 length) {
    if (const double* number = fusion::AsNumber(x)) return program.Number(*number);
    std::vector<double> values(length);
    expr::Evaluate(&values, x);
    return program.Constant(std::move(values));
  }

  int32 NewStep(const fusion::Node& node, int64 length) {
    using fusion::Op;
    const expr::View* column = ColumnBehind(node);
    if (node.op == Op::kArray || column != nullptr) {
      return program.Variable(*trees_.VariableAt(column != nullptr ? *column : node.view),
                              static_cast<int32>(length),
                              column != nullptr ? static_cast<int32>(column->Stride()) : 1);
    }
    if (node.op == Op::kFunction) {
      std::array<int32, 3> arguments{};
      for (int i = 0; i < node.arity; ++i) arguments[i] = StepOf(node.arguments[i], length);
      return program.Apply(node.function, arguments);
    }
    // With no draws and no matrices, any other node only changes a rank.
    const int32 operand = StepOf(node.arguments[0], node.arguments[0]->shape.cols);
    return node.op == Op::kTotal ? program.Total(node.reducer, operand) : operand;
  }

  const FormulaTrees& trees_;
  std::map<const fusion::Node*, bool> varies_;
  std::map<std::pair<const fusion::Node*, int64>, int32> steps_;
};

}  // namespace

FormulaProgram CompileFormulas(const FormulaTrees& trees, const std::vector<expr::Expr>& roots) {
  FormulaCompiler compiler(trees);
  for (const expr::Expr& root : roots)
    compiler.program.results.push_back(compiler.StepOf(NodeOf(root), root.ItsShape().cols));
  return std::move(compiler.program);
}

}  // namespace kaldi::internal::swarm
