// Restricted Boltzmann machines, which are in float.
#include "matrix/catalog/catalog.h"
#include "cudamatrix/rbm/ops/layer-draw.h"

namespace kaldi::internal {

CUMATRIX_MAP(op::BiasedSigmoid, InOut<float>, In<float>)
CUMATRIX_MAP(op::Temper, InOut<float>, In<float>, In<float>, Betas)
CUMATRIX_MAP(op::ClampUnit, InOut<float>, In<float>, In<float>)
CUMATRIX_MAP(op::EnumerateBits, Out<float>, Coordinates)
CUMATRIX_MAP(op::FlipOneUnit, InOut<float>, Coordinates)
CUMATRIX_MAP(op::CentreAndWeigh, InOut<float>, In<float>, PerRow<float>)
CUMATRIX_MAP(op::MoveWeight, InOut<float>, InOut<float>, In<float>, PerRow<float>, In<float>)
CUMATRIX_FOR_EACH(op::MoveBiases)
CUMATRIX_FOR_EACH(op::PackStates)
CUMATRIX_FOR_EACH(op::TakeSwappedStates)
CUMATRIX_MAP(op::UnpackStates, Out<float>, Coordinates)
CUMATRIX_ROW_TOTALS(op::SumOf<op::GainOfSixteen>, op::BlendTotal<double>, Coordinates)
CUMATRIX_FOR_EACH(op::ChooseSwap)

#define CUMATRIX_TERMS(Term, ...) \
  CUMATRIX_ROW_TOTALS(op::SumOf<op::Term>, op::BlendTotal<double>, In<float>, __VA_ARGS__)
CUMATRIX_TERMS(OwnLogWeight, In<float>)
CUMATRIX_TERMS(SummedLogWeight, In<float>)
CUMATRIX_TERMS(SquaredGap, In<float>)
CUMATRIX_TERMS(VisibleGain, In<float>, In<float>, Betas, Betas)
CUMATRIX_TERMS(HiddenGain, In<float>, Betas, Betas)

}  // namespace kaldi::internal
