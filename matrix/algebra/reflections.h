// Householder's reflections for repeatable calls, made of the host classes' own operations.
#pragma once

#include <vector>

#include "matrix/kaldi-matrix.h"

namespace kaldi::internal::algebra {

/// H = I - weight * v * v', which takes a vector x to (head, 0, ..., 0).
struct Reflection {
  explicit Reflection(const VectorBase<double>& x);

  /// Reflects the last v.Dim() elements of each row.
  void ApplyToRows(const Span<double>& rows) const;

  Vector<double> v;
  double weight = 0, head;
};

/// A = Q * R, for a matrix that is stored by column, so that a row of the span is a column.
class OrderedQr {
 public:
  enum Pivoting { kKeepOrder, kLongestFirst };

  /// The first `count` columns become those of R, and the others are multiplied by Q'.
  OrderedQr(const Span<double>& columns, int32 count, Pivoting pivoting = kKeepOrder);

  /// Each column x becomes Q * x, or Q' * x.
  void Multiply(MatrixTransposeType trans, const Span<double>& columns) const;
  /// The column of A that has become this one.
  int32 SourceOf(int32 column) const { return sources_[column]; }

 private:
  std::vector<Reflection> steps_;
  std::vector<int32> sources_;
};

}  // namespace kaldi::internal::algebra
