// Arrays from files as the operands of a formula, and the shapes of its results in files.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "cudamatrix/cu-matrix-lib.h"
#include "cudamatrix/expr/formula.h"
#include "util/stored-array.h"

namespace kaldi::tool {

struct NamedArray {
  std::string name;
  const StoredArray* array;
};

/// The one column of a text file is a vector.
std::vector<int64> ShapeAsOperand(const StoredArray& array);

/// An array of more than two axes has a row for each index of its first.
class FormulaArrays {
 public:
  /// Throws where the formula could take the arrays in two ways.
  FormulaArrays(const expr::Formula& formula, std::vector<NamedArray> arrays, bool in_double);

  /// They are copied to the GPU, if one is selected.
  void AddTo(expr::Bindings* bindings);
  std::vector<int64> ShapeInFile(const expr::Shape& result) const;
  bool HasNan() const;

 private:
  void MatchNames();
  void CheckManyAxes(const expr::Formula& formula) const;
  void CheckColumns() const;
  expr::Shape ShapeOf(const StoredArray& array) const;

  std::vector<NamedArray> arrays_;
  std::deque<StoredArray> copies_;
  std::deque<std::variant<CuMatrix<float>, CuMatrix<double>>> on_gpu_;
  /// That of the array with the most axes, if it has more than two.
  std::vector<int64> long_shape_;
};

}  // namespace kaldi::tool
