// Parts of neural networks, as functions on Cu matrices.
#pragma once

#include "cudamatrix/cu-dense-matrix.h"

namespace kaldi::cu {

/// Moves each nonzero weight towards 0 by the penalty. If that and a step of learning_rate *
/// -gradient would change its sign, the weight and its gradient become 0.
template <class Real>
void RegularizeL1(CuMatrixBase<Real>* weight, CuMatrixBase<Real>* gradient,
                  internal::NotDeduced<Real> penalty, internal::NotDeduced<Real> learning_rate);

/// Y(r, c) = X(indexes[r], c), for as many rows as there are indexes
template <class Real>
void Randomize(const CuMatrixBase<Real>& x, const CuArrayBase<int32>& indexes,
               CuMatrixBase<Real>* y);

/// Y(r, c) = X(r, indexes[c])
template <class Real>
void Copy(const CuMatrixBase<Real>& x, const CuArrayBase<int32>& indexes, CuMatrixBase<Real>* y) {
  y->CopyCols(x, indexes);
}

/// Row r of Y = rows r + offsets[0], r + offsets[1], ... of X, side by side. The end rows repeat.
template <class Real>
void Splice(const CuMatrixBase<Real>& x, const CuArrayBase<int32>& offsets, CuMatrixBase<Real>* y);

/// y = x, or epsilon with the sign of x where |x| is less. Zero counts as positive.
template <class Real>
void EnsureNonzero(const CuMatrixBase<Real>& x, internal::NotDeduced<Real> epsilon,
                   CuMatrixBase<Real>* y);
template <class Real>
void EnsureNonzero(const CuVectorBase<Real>& x, internal::NotDeduced<Real> epsilon,
                   CuVectorBase<Real>* y);

/// Scales each row to a root mean square of target_rms, by a factor of at most 2^33. With
/// add_log_stddev, Y has one more column, for log(target_rms / factor).
template <class Real>
void NormalizePerRow(const CuMatrixBase<Real>& x, internal::NotDeduced<Real> target_rms,
                     bool add_log_stddev, CuMatrixBase<Real>* y);

/// Adds the derivative with respect to X to x_diff. If that is y_diff itself, it replaces it.
template <class Real>
void DiffNormalizePerRow(const CuMatrixBase<Real>& x, const CuMatrixBase<Real>& y_diff,
                         internal::NotDeduced<Real> target_rms, bool add_log_stddev,
                         CuMatrixBase<Real>* x_diff);

/// The step of C LSTM cells, with a frame in each row.
///   input:  five blocks of C columns, (i, f, g, o, c0), and perhaps three columns of masks, which
///           multiply the gates I, F and O.
///   params: three rows of C peephole weights, (wi, wf, wo).
///   output: two blocks, (c, O * tanh(c)).
/// I = sigmoid(i + wi c0), F = sigmoid(f + wf c0), c = F c0 + I tanh(g), O = sigmoid(o + wo c).
template <class Real>
void ComputeLstmNonlinearity(const CuMatrixBase<Real>& input, const CuMatrixBase<Real>& params,
                             CuMatrixBase<Real>* output);

/// Its derivative. Statistics are 5 x C, with rows for I, F, tanh(g), O and tanh(c).
///   slope_sums, count:  where slope_sums / (count + 1) is below its threshold, a unit is repaired:
///                       its derivative gains a pull towards its middle.
///   self_repair:        the five thresholds, and then the five strengths.
/// Each output may be null.
///   input_diff, params_diff: are set, except for the masks' columns.
///   value_sums_out, slope_sums_out: gain this batch's sums. The second may be slope_sums.
///   repair_counts_out:  is set to the number of rows where a unit was repaired, else 0.
template <class Real>
void BackpropLstmNonlinearity(const CuMatrixBase<Real>& input, const CuMatrixBase<Real>& params,
                              const CuMatrixBase<Real>& output_diff,
                              const CuMatrixBase<double>& slope_sums,
                              const CuVectorBase<Real>& self_repair, double count,
                              CuMatrixBase<internal::NotDeduced<Real>>* input_diff,
                              CuMatrixBase<internal::NotDeduced<Real>>* params_diff,
                              CuMatrixBase<double>* value_sums_out,
                              CuMatrixBase<double>* slope_sums_out,
                              CuMatrixBase<internal::NotDeduced<Real>>* repair_counts_out);

// The same two, for host matrices.
template <class Real>
void CpuComputeLstmNonlinearity(const MatrixBase<Real>& input, const MatrixBase<Real>& params,
                                MatrixBase<Real>* output);
template <class Real>
void CpuBackpropLstmNonlinearity(const MatrixBase<Real>& input, const MatrixBase<Real>& params,
                                 const MatrixBase<Real>& output_diff,
                                 const MatrixBase<double>& slope_sums,
                                 const VectorBase<Real>& self_repair, double count,
                                 MatrixBase<internal::NotDeduced<Real>>* input_diff,
                                 MatrixBase<internal::NotDeduced<Real>>* params_diff,
                                 MatrixBase<double>* value_sums_out,
                                 MatrixBase<double>* slope_sums_out,
                                 MatrixBase<internal::NotDeduced<Real>>* repair_counts_out);

}  // namespace kaldi::cu
