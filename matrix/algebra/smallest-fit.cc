#include "matrix/algebra/smallest-fit.h"

#include <Eigen/QR>

namespace kaldi::internal {

// Eigen's own complete decomposition would take a column in small units for a dependent one.
int32 FindSmallestFit(const Span<double>& y, const Span<double>& a, const Span<double>& b,
                      double tolerance) {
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
