/// Include `cudamatrix/cu-matrix-lib.h`. These are the activation functions and layers of neural
/// networks, with their derivatives.
///
/// ```cpp
/// CuMatrix<float> logits(100, 10), posteriors(100, 10);
/// logits.SetRandn();
/// logits.ApplyFloor(0);  // A rectifier, in place.
/// posteriors.SoftMaxPerRow(logits);
/// KALDI_ASSERT(ApproxEqual(posteriors.Sum(), 100));
/// ```
///
/// In the formulas, Y or y is the object whose member is called, or the output of a free function,
/// and `.*` is the elementwise product. A source may be Y itself. NaN gives NaN, except in
/// Heaviside.
#pragma once

#include "cudamatrix/cu-dense-matrix.h"

namespace kaldi::cu {

/// # Regularisation

/// Moves each nonzero weight towards 0 by `penalty`. If that, together with a step of
/// `-learning_rate * gradient`, would change its sign, the weight and its gradient become 0.
template <class Real>
void RegularizeL1(CuMatrixBase<Real>* weight, CuMatrixBase<Real>* gradient,
                  internal::NotDeduced<Real> penalty, internal::NotDeduced<Real> learning_rate);

/// # Gathers as free functions

/// Y(r, c) = X(indexes[r], c)
/// It is CopyRows, for as many rows as there are indexes.
template <class Real>
void Randomize(const CuMatrixBase<Real>& x, const CuArrayBase<int32>& indexes,
               CuMatrixBase<Real>* y);

/// Y(r, c) = X(r, indexes[c])
/// It is the same as CopyCols.
template <class Real>
void Copy(const CuMatrixBase<Real>& x, const CuArrayBase<int32>& indexes, CuMatrixBase<Real>* y) {
  y->CopyCols(x, indexes);
}

/// Row r of Y becomes the rows `r + offsets[0]`, `r + offsets[1]` and so on of X, side by side.
/// Past either end of X, its first or last row is repeated.
template <class Real>
void Splice(const CuMatrixBase<Real>& x, const CuArrayBase<int32>& offsets, CuMatrixBase<Real>* y);

/// # Normalisation

/// Copies x to y, but replaces a value whose magnitude is below `epsilon` with plus or minus
/// `epsilon`, by its sign. Zero counts as positive.
template <class Real>
void EnsureNonzero(const CuMatrixBase<Real>& x, internal::NotDeduced<Real> epsilon,
                   CuMatrixBase<Real>* y);
template <class Real>
void EnsureNonzero(const CuVectorBase<Real>& x, internal::NotDeduced<Real> epsilon,
                   CuVectorBase<Real>* y);

/// Scales each row so that its root mean square is `target_rms`, by a factor of at most 2^33. With
/// `add_log_stddev`, Y has one more column, which receives `log(target_rms / factor)`. That is the
/// logarithm of the row's old root mean square.
template <class Real>
void NormalizePerRow(const CuMatrixBase<Real>& x, internal::NotDeduced<Real> target_rms,
                     bool add_log_stddev, CuMatrixBase<Real>* y);

/// Backpropagates `y_diff` through NormalizePerRow, and adds the result to `x_diff`. If `x_diff` is
/// `y_diff` itself, the result replaces it.
template <class Real>
void DiffNormalizePerRow(const CuMatrixBase<Real>& x, const CuMatrixBase<Real>& y_diff,
                         internal::NotDeduced<Real> target_rms, bool add_log_stddev,
                         CuMatrixBase<Real>* x_diff);

/// # LSTM cells

/// One step of a layer of C LSTM cells with peepholes. Each row is a frame.
///
/// - `input` has five blocks of C columns: i, f, g, o and the previous cell state c0. Three more
///   columns may follow, with dropout masks that multiply the gates I, F and O.
/// - `params` has three rows of C peephole weights: wi, wf and wo.
/// - `output` has two blocks of C columns: c and `O * tanh(c)`.
///
/// Here `I = sigmoid(i + wi * c0)`, `F = sigmoid(f + wf * c0)`, `c = F * c0 + I * tanh(g)` and
/// `O = sigmoid(o + wo * c)`.
template <class Real>
void ComputeLstmNonlinearity(const CuMatrixBase<Real>& input, const CuMatrixBase<Real>& params,
                             CuMatrixBase<Real>* output);

/// Backpropagates through ComputeLstmNonlinearity, with Kaldi's statistics and self-repair. The
/// statistics are 5 x C, with a row for each of I, F, tanh(g), O and tanh(c).
///
/// `self_repair` has five thresholds and then five strengths. A unit is repaired where
/// `slope_sums / (count + 1)` is below its threshold: its derivative gains a pull towards the
/// middle of its range.
///
/// Any of the outputs may be null.
///
/// - `input_diff` and `params_diff` are set, except for the columns of the masks.
/// - This batch's sums are added to `value_sums_out` and `slope_sums_out`. The latter may be
///   `slope_sums` itself.
/// - `repair_counts_out` is set to the number of rows for a unit that was repaired, and to 0 for
///   any other.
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

/// The same two functions, for host matrices.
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
