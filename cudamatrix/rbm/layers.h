// The steps that the RBM's algorithms are made of.
#pragma once

#include "cudamatrix/on-device.h"
#include "cudamatrix/rbm/ops/functors.h"
#include "cudamatrix/rbm/rbm.h"
#include "matrix/run.h"

namespace kaldi::internal::rbm {

using States = CuMatrixBase<float>;
using Biases = CuVectorBase<float>;

inline In<float> Reading(const States& matrix) { return In<float>(SpanOf(matrix)); }
inline In<float> Reading(const Biases& row) { return In<float>(SpanOf(row)); }

inline CuSubMatrix<float> AsRow(const Biases& row) { return {row.Data(), 1, row.Dim(), row.Dim()}; }

/// functor(element of `states`, values...) at every position.
template <class Functor, class... Operands>
void Change(States* states, Functor functor, Operands... operands) {
  MapOver<CuTraits>({SpanOf(*states), "an RBM step"}, functor, InOut<float>(SpanOf(*states)),
                    operands...);
}

/// totals(r) = alpha * the sum of term(element of `states`, values...) in row r + beta * totals(r)
template <class Term, class... Operands>
void AddRowTotals(CuVectorBase<double>* totals, double alpha, double beta, Term term,
                  const States& states, Operands... operands) {
  CheckOnePer(Axis::kRows, "an RBM's totals", SpanOf(states), SpanOf(*totals));
  const CuRepeatable repeatable;
  TotalOfEachRow<CuTraits>({SpanOf(states), "an RBM's totals"}, op::SumOf<Term>{{}, term},
                           op::BlendTotal<double>{alpha, {SpanOf(*totals), beta}}, Reading(states),
                           operands...);
}

/// Throws unless `states` has a column for each of the layer's units, and is on its device.
void CheckLayer(const char* call, const char* layer, const Biases& bias, const States& states);

enum class Layer { kVisible, kHidden };

inline Layer Other(Layer layer) {
  return layer == Layer::kHidden ? Layer::kVisible : Layer::kHidden;
}

inline const RbmLayer& LayerOf(const Rbm& model, Layer layer) {
  return layer == Layer::kHidden ? model.HiddenLayer() : model.VisibleLayer();
}

/// Calls use(the operands for the layer's bias and shapes).
template <class Use>
void WithBiasAndShape(const RbmLayer& layer, const Biases& bias, const Use& use) {
  use(Reading(bias), Reading(layer.Precisions()), Reading(layer.NegativePrecisions()),
      Reading(layer.Kinks()));
}

/// C = A B, repeatably, with each transposed as marked. The CPU is quicker if A is all 0 or 1.
void MultiplyStates(const States& a, MatrixTransposeType a_trans, const States& b,
                    MatrixTransposeType b_trans, States* c, MatrixTransposeType c_trans = kNoTrans);

/// The weighted sums that a layer gets from the other.
void InputsOf(const char* call, const Rbm& model, Layer layer, const States& given, States* inputs);

/// A layer's states, its means or both, given the other layer. Only the states need `rand`.
void InferLayer(const char* call, const Rbm& model, Layer layer, const States& given,
                CuRand<float>* rand, States* states, States* means);

// These take a layer's kind and shapes, but a bias of their own, since tempering changes that.
void InputsToMeans(const RbmLayer& layer, const Biases& bias, States* inputs);
void InputsToSamples(const RbmLayer& layer, const Biases& bias, CuRand<float>* rand,
                     States* inputs);
/// As AddRowTotals, for the log weight of the layer with these inputs, summed over its states.
void AddSummedLogWeights(CuVectorBase<double>* totals, double alpha, double beta,
                         const RbmLayer& layer, const Biases& bias, const States& inputs);
/// The same for the log weight of these states, apart from their connections.
void AddOwnLogWeights(CuVectorBase<double>* totals, double alpha, double beta,
                      const RbmLayer& layer, const States& states);

/// `rand`, set to draw the layer for the rows from `first_row` on, of those that all ranks have.
CuRand<float>* FromRow(int64 first_row, const RbmLayer& layer, CuRand<float>* rand);
/// Writes it as one process would have it.
void WriteWhole(std::ostream& os, bool binary, CuRand<float> rand);

/// For each row of means, the biases at which independent units have them. No value becomes
/// impossible.
Matrix<float> BiasesFor(const RbmLayer& layer, const MatrixBase<float>& means);
CuVector<float> BiasesFor(const RbmLayer& layer, const Biases& means);

/// Rows to work on at once, so that temporaries stay small. No result may depend on it.
int32 RowsAtOnce(const Rbm& model);

}  // namespace kaldi::internal::rbm
