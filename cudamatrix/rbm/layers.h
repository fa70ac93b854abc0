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

/// functor(element of `states`, values...) at every position.
template <class Functor, class... Operands>
void Change(States* states, Functor functor, Operands... operands) {
  MapOver<CuFamily>({SpanOf(*states), "an RBM step"}, functor, InOut<float>(SpanOf(*states)),
                    operands...);
}

/// totals(r) = alpha * the sum of term(element of `states`, values...) in row r + beta * totals(r)
template <class Term, class... Operands>
void AddRowTotals(CuVectorBase<double>* totals, double alpha, double beta, Term term,
                  const States& states, Operands... operands) {
  CheckOnePer(Axis::kRows, "an RBM's totals", SpanOf(states), SpanOf(*totals));
  const CuRepeatable repeatable;
  TotalOfEachRow<CuFamily>({SpanOf(states), "an RBM's totals"}, op::SumOf<Term>{{}, term},
                           op::BlendTotal<double>{alpha, {SpanOf(*totals), beta}}, Reading(states),
                           operands...);
}

/// Throws unless `states` has a column for each of the layer's units, and is on its device.
void CheckLayer(const char* call, const char* layer, const Biases& bias, const States& states);

enum class Layer { kVisible, kHidden };

/// C = A B, repeatably, with each transposed as marked. The CPU is quicker if A is all 0 or 1.
void MultiplyStates(const States& a, MatrixTransposeType a_trans, const States& b,
                    MatrixTransposeType b_trans, States* c, MatrixTransposeType c_trans = kNoTrans);

/// The weighted sums that a layer gets from the other.
void InputsOf(const char* call, const Rbm& model, Layer layer, const States& given, States* inputs);

/// A layer's states, its means or both, given the other layer. Only the states need `rand`.
void InferLayer(const char* call, const Rbm& model, Layer layer, const States& given,
                CuRand<float>* rand, States* states, States* means);

/// The means go to `means`, if that is given.
void InputsToSamples(RbmUnits units, const Biases& bias, CuRand<float>* rand, States* inputs,
                     States* means = nullptr);
void SampleAround(RbmUnits units, const States& means, CuRand<float>* rand, States* states);

/// The biases at which independent units have these means. A Bernoulli's stays off 0 and 1.
CuVector<float> BiasesFor(RbmUnits units, const Biases& means);

/// Rows to work on at once, so that temporaries stay small. No result may depend on it.
int32 RowsAtOnce(const Rbm& model);

}  // namespace kaldi::internal::rbm
