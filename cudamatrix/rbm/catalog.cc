// Restricted Boltzmann machines, which are in float.
#include "matrix/catalog/catalog.h"
#include "cudamatrix/rbm/ops/moves.h"
#include "cudamatrix/rbm/ops/sites-draw.h"
#include "cudamatrix/rbm/ops/unit-functors.h"

namespace kaldi::internal {

#define CUMATRIX_TERMS(Term, ...) \
  CUMATRIX_ROW_TOTALS(op::SumOf<op::Term>, op::BlendTotal<double>, __VA_ARGS__)
#define CUMATRIX_BIAS_AND_SHAPE In<float>, In<float>, In<float>, In<float>
#define CUMATRIX_UNITS(Kind)                                                              \
  CUMATRIX_MAP(op::UnitMean<rbm::Kind>, InOut<float>, CUMATRIX_BIAS_AND_SHAPE)            \
  CUMATRIX_MAP(op::UnitDraw<rbm::Kind>, InOut<float>, In<float>, CUMATRIX_BIAS_AND_SHAPE) \
  CUMATRIX_TERMS(OwnLogWeight<rbm::Kind>, In<float>, CUMATRIX_BIAS_AND_SHAPE)             \
  CUMATRIX_TERMS(SummedLogWeight<rbm::Kind>, In<float>, CUMATRIX_BIAS_AND_SHAPE)
CUMATRIX_RBM_SINGLE_KINDS(CUMATRIX_UNITS)
CUMATRIX_TERMS(OwnLogWeight<rbm::Categorical>, In<float>, CUMATRIX_BIAS_AND_SHAPE)
CUMATRIX_FOR_EACH(op::SiteMeans)
CUMATRIX_FOR_EACH(op::SiteDraw)
CUMATRIX_TERMS(SiteLogMass, Coordinates)
CUMATRIX_MAP(op::EnumerateStates, Out<float>, Coordinates)

CUMATRIX_MAP(op::Temper, Out<float>, In<float>, In<float>, In<float>, Betas)
CUMATRIX_TERMS(VisibleGain, In<float>, In<float>, In<float>, Betas, Betas)
CUMATRIX_FOR_EACH(op::ChooseSwap)
CUMATRIX_MAP(op::ClampUnit, InOut<float>, In<float>, In<float>)
CUMATRIX_MAP(op::ClampUnit, InOut<float>, PerRow<float>, In<float>)
CUMATRIX_FOR_EACH(op::MayMove)
CUMATRIX_MAP(op::FlipOneUnit, InOut<float>, Coordinates)
CUMATRIX_TERMS(SquaredGap, In<float>, In<float>)

CUMATRIX_FOR_EACH(op::PackStates)
CUMATRIX_FOR_EACH(op::TakeSwappedStates)
CUMATRIX_MAP(op::UnpackStates, Out<float>, Coordinates)
CUMATRIX_FOR_EACH(op::PackChoices)
CUMATRIX_MAP(op::UnpackArranged, Out<float>, Coordinates)
CUMATRIX_TERMS(GainOfSixteen, Coordinates)

CUMATRIX_MAP(op::TemperFromOwnBase, InOut<float>, In<float>, In<float>, Coordinates)
CUMATRIX_TERMS(GainOverOwnBase, In<float>, In<float>, In<float>, Coordinates)
CUMATRIX_TERMS(StoredGain, In<float>)
CUMATRIX_FOR_EACH(op::DrawLabel)

CUMATRIX_MAP(op::CentreAndWeigh, InOut<float>, In<float>, PerRow<float>)
CUMATRIX_MAP(op::MoveWeight, InOut<float>, InOut<float>, In<float>, PerRow<float>, In<float>)
CUMATRIX_MAP(op::MoveWeightByAdam, InOut<float>, InOut<float>, InOut<float>, InOut<float>,
             PerRow<float>, In<float>)
CUMATRIX_MAP(op::MoveToward, InOut<float>, In<float>)
CUMATRIX_TERMS(SizeOfWeight, In<float>)
CUMATRIX_MAP(op::PullToZero, InOut<float>, In<float>, PerRow<double>)
CUMATRIX_FOR_EACH(op::MoveBiases)
CUMATRIX_FOR_EACH(op::ChoosePrecisionFactor)
CUMATRIX_MAP(op::DreluMoments, InOut<float>, Out<float>, Out<float>, Out<float>,
             CUMATRIX_BIAS_AND_SHAPE)
CUMATRIX_FOR_EACH(op::MoveDreluShape)

}  // namespace kaldi::internal
