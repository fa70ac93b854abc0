// Elementwise nonlinear functions and their derivatives.
#include "kernels/ops/activations.h"
#include "kernels/ops/lstm.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_POWER(Real, Raise)                       \
  CUMATRIX_MAP(op::Pow<Real, Raise>, Out<Real>, In<Real>) \
  CUMATRIX_MAP(op::PowAbs<Real, Raise>, Out<Real>, In<Real>)

#define CUMATRIX_LSTM_BLOCKS(Real) In<Real>, In<Real>, In<Real>, In<Real>, In<Real>

#define CUMATRIX_CATALOG(Real)                                                                 \
  CUMATRIX_MAP(op::Sigmoid<Real>, Out<Real>, In<Real>)                                         \
  CUMATRIX_MAP(op::Tanh<Real>, Out<Real>, In<Real>)                                            \
  CUMATRIX_MAP(op::SoftHinge<Real>, Out<Real>, In<Real>)                                       \
  CUMATRIX_MAP(op::Heaviside<Real>, Out<Real>, In<Real>)                                       \
  CUMATRIX_MAP(op::Log<Real>, Out<Real>, In<Real>)                                             \
  CUMATRIX_MAP(op::ExpLimited<Real>, Out<Real>, In<Real>)                                      \
  CUMATRIX_MAP(op::ExpSpecial<Real>, Out<Real>, In<Real>)                                      \
  CUMATRIX_POWER(Real, op::FirstPower<Real>)                                                   \
  CUMATRIX_POWER(Real, op::SecondPower<Real>)                                                  \
  CUMATRIX_POWER(Real, op::ThirdPower<Real>)                                                   \
  CUMATRIX_POWER(Real, op::InversePower<Real>)                                                 \
  CUMATRIX_POWER(Real, op::HalfPower<Real>)                                                    \
  CUMATRIX_POWER(Real, op::FractionalPower<Real>)                                              \
  CUMATRIX_POWER(Real, op::AnyPower<Real>)                                                     \
  CUMATRIX_MAP(op::EnsureNonzero<Real>, Out<Real>, In<Real>)                                   \
  CUMATRIX_MAP(op::ScaledExpBelow<Real>, InOut<Real>)                                          \
  CUMATRIX_MAP(op::DiffSigmoid<Real>, Out<Real>, In<Real>, In<Real>)                           \
  CUMATRIX_MAP(op::DiffTanh<Real>, Out<Real>, In<Real>, In<Real>)                              \
  CUMATRIX_MAP(op::ScaleBySign<Real>, Out<Real>, In<Real>, In<Real>, In<Real>, In<Real>)       \
  CUMATRIX_MAP(op::RegularizeL1<Real>, InOut<Real>, InOut<Real>)                               \
  CUMATRIX_MAP(op::LstmForward<Real>, Out<Real>, Out<Real>, Coordinates,                       \
               CUMATRIX_LSTM_BLOCKS(Real))                                                     \
  CUMATRIX_MAP(op::LstmSelfRepair<Real>, Out<Real>, SingleCoordinates)                         \
  CUMATRIX_COLUMN_TOTALS(op::LstmBackward<Real>, op::StoreLstmTotals<Real>, SingleCoordinates, \
                         In<Real>, In<Real>, CUMATRIX_LSTM_BLOCKS(Real))

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)

}  // namespace kaldi::internal
