// Inverses on the CPU, by Gauss-Jordan elimination in place.
#pragma once

#include "matrix/cpu/scratch.h"

namespace kaldi::internal::cpu {

/// A square matrix A of doubles that is not empty, with room to invert it. The results depend on
/// neither the threads nor the instruction set.
class Elimination {
 public:
  /// A starts as zeros.
  Elimination(const char* call, int32 rows);

  const Span<double>& Elements() const { return a_; }

  /// A = its inverse, with the largest pivot of each row. The determinant is the sign returned
  /// times the product of Pivots(). If that sign is 0, both they and A are undefined.
  int Invert();
  /// The same, for an A with zeros above its diagonal.
  int InvertLower();

  const double* Pivots() const { return pivots_; }

 private:
  template <class Isa, bool kIsLower>
  int Eliminate();
  template <class Isa, bool kIsLower>
  bool TakeStep(int64 row, int64 waiting, int* sign);
  void CatchUp(int64 first_row, int64 cols, int64 waiting);
  void CatchUpBlock(Position corner, Extent block, int64 waiting);
  void UndoExchanges();

  /// The rows and the columns with their padding, and the most steps that may wait.
  int64 side_, depth_;
  Span<double> a_;
  Scratch scratch_;
  /// The steps that wait, as the product of left and right that A still lacks. Each holds a quad of
  /// rows or columns for every step, and then the next quad.
  double *left_, *right_;
  double* pivots_;
  /// The pivots' columns, and then the columns that have none yet.
  int32* order_;
};

}  // namespace kaldi::internal::cpu
