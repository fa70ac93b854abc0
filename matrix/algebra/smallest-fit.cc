#include "matrix/algebra/smallest-fit.h"

#include <Eigen/QR>

#include "matrix/algebra/reflections.h"
#include "matrix/algebra/solver.h"
#include "matrix/views.h"

namespace kaldi::internal {
namespace {

// The steps of FindSmallestFit, with no Eigen.
int32 FindSmallestFitInOrder(const Span<double>& y, const Span<double>& a, const Span<double>& b,
                             double tolerance) {
  using algebra::OrderedQr;
  using View = SubMatrix<double>;
  Matrix<double> scaled{View(a)}, sides{View(b)};
  Vector<double> lengths(a.rows), divisors(a.rows);
  for (int32 c = 0; c < a.rows; ++c) {
    lengths(c) = scaled.Row(c).Norm(2);
    divisors(c) = lengths(c) > 0 ? lengths(c) : 1;
  }
  scaled.DivRowsVec(divisors);
  const OrderedQr qr(SpanOf(scaled), a.rows, OrderedQr::kLongestFirst);
  int32 rank = 0;
  while (rank < std::min(a.rows, a.cols) && std::abs(scaled(rank, rank)) > tolerance) ++rank;
  View(y).SetZero();
  if (rank == 0) return 0;

  const Span<double> independent = SpanOf(scaled.Range(0, rank, 0, rank));
  Matrix<double> shares(scaled.ColRange(0, rank)), equations(rank, a.rows);
  SolveUpper(InOrder{}, independent, kNoTrans, SpanOf(shares));
  const double unit = lengths.Max();
  for (int32 c = 0; c < a.rows; ++c) {
    const int32 source = qr.SourceOf(c);
    for (int32 i = 0; i < rank; ++i) {
      if (std::abs(shares(c, i)) > tolerance)
        equations(i, source) = lengths(source) / unit * shares(c, i);
    }
  }
  for (int64 i = 0; i < b.Size(); ++i) sides.Data()[i] /= unit;
  qr.Multiply(kTrans, SpanOf(sides));
  SolveUpper(InOrder{}, independent, kNoTrans, SpanOf(sides.ColRange(0, rank)));

  const OrderedQr rows(SpanOf(equations), rank, OrderedQr::kLongestFirst);
  for (int32 i = 0; i < rank; ++i)
    View(y).ColRange(i, 1).CopyFromMat(sides.ColRange(rows.SourceOf(i), 1));
  SolveUpper(InOrder{}, SpanOf(equations.ColRange(0, rank)), kTrans,
             BlockOf(y, 0, y.rows, 0, rank));
  rows.Multiply(kNoTrans, y);
  return rank;
}

}  // namespace

// Eigen's own complete decomposition would take a column in small units for a dependent one.
int32 FindSmallestFit(const Span<double>& y, const Span<double>& a, const Span<double>& b,
                      double tolerance) {
  if (CuRepeatable::IsOn()) return FindSmallestFitInOrder(y, a, b, tolerance);
  using Eigen::MatrixXd;
  const auto columns = [](const Span<double>& x) {
    return Eigen::Map<MatrixXd>(x.data, x.cols, x.rows);
  };
  MatrixXd scaled = columns(a);
  Eigen::VectorXd lengths(scaled.cols());
  for (Eigen::Index c = 0; c < scaled.cols(); ++c) {
    lengths(c) = scaled.col(c).stableNorm();
    if (lengths(c) > 0) scaled.col(c) /= lengths(c);
  }
  Eigen::ColPivHouseholderQR<MatrixXd> qr(scaled);
  const Eigen::Index rank = qr.setThreshold(tolerance).rank();
  MatrixXd solution = MatrixXd::Zero(y.cols, y.rows);
  if (rank > 0) {
    // Each independent column leaves one equation, with the share that it has in each other column.
    const auto independent = qr.matrixQR().topLeftCorner(rank, rank).triangularView<Eigen::Upper>();
    MatrixXd shares = qr.matrixQR().topRows(rank).triangularView<Eigen::Upper>();
    independent.solveInPlace(shares);
    shares = (shares.array().abs() > tolerance).select(shares, 0);
    const double unit = lengths.maxCoeff();
    MatrixXd sides = columns(b) / unit;
    sides.applyOnTheLeft(qr.householderQ().transpose());
    independent.solveInPlace(sides.topRows(rank));
    // The smallest solution is in the span of their rows.
    const Eigen::ColPivHouseholderQR<MatrixXd> rows((lengths / unit).asDiagonal() *
                                                    (qr.colsPermutation() * shares.transpose()));
    solution.topRows(rank) = rows.colsPermutation().transpose() * sides.topRows(rank);
    rows.matrixQR().topRows(rank).triangularView<Eigen::Upper>().transpose().solveInPlace(
        solution.topRows(rank));
    solution.applyOnTheLeft(rows.householderQ());
  }
  columns(y) = solution;
  return static_cast<int32>(rank);
}

}  // namespace kaldi::internal
