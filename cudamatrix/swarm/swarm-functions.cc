#include "cudamatrix/swarm/swarm-functions.h"

#include "cudamatrix/swarm/fused-work.h"
#include "cudamatrix/swarm/names.h"
#include "cudamatrix/swarm/ops/functions.h"

namespace kaldi {

using namespace internal;
using namespace internal::swarm;

namespace {

constexpr Names<SwarmFunction, 6> kFunctions{
    "function", {"sphere", "rosenbrock", "rastrigin", "ackley", "griewank", "schwefel"}};
constexpr std::array<double, 6> kUsualBounds = {100, 30, 5.12, 32.768, 600, 500};

template <class Real>
void CheckOnePerDimension(const char* what, const Span<Real>& given, const Span<Real>& points) {
  if (given.Empty()) return;
  if (given.cols != points.cols) {
    CUMATRIX_THROW << "the " << what << " has " << given.cols << " dimensions, and the points have "
                   << points.cols;
  }
  CheckSameDevice("BuiltInObjective", points, given);
}

template <class Real>
SwarmObjective<Real> Shifted(SwarmFunction function, const VectorBase<Real>& shift) {
  const auto kept = std::make_shared<const CuVector<Real>>(shift);
  auto work = std::make_shared<FusedWork<Real>>();
  work->check = [function, kept](const Span<Real>& points) {
    CheckOnePerDimension("shift", SpanOf(*kept), points);
    if (function == SwarmFunction::kRosenbrock && points.cols < 2)
      CUMATRIX_THROW << "rosenbrock needs 2 dimensions or more, since in 1 it has no terms";
  };
#define CUMATRIX_SET_IF_CHOSEN(Real, Name)    \
  if (function == SwarmFunction::k##Name) {   \
    const Name<Real> functor{{kept->Data()}}; \
    work->SetForCpu(functor);                 \
    work->SetForGpu(functor);                 \
  }
  CUMATRIX_FOR_EACH_SWARM_FUNCTION(CUMATRIX_SET_IF_CHOSEN, Real)
#undef CUMATRIX_SET_IF_CHOSEN
  return SwarmObjective<Real>(std::move(work));
}

/// Works on a few rows at a time, so that its two copies of them cost less than one population.
template <class Real>
struct Rotated {
  static constexpr int32 kMinRows = 1024;

  SwarmObjective<Real> plain;
  CuVector<Real> shift;
  CuMatrix<Real> rotation;

  void Turn(const CuMatrix<Real>& points, CuMatrix<Real>* turned) const {
    const CuRepeatable repeatable;
    turned->AddMatMat(1, points, kNoTrans, rotation, kTrans, 0);
  }

  void operator()(const CuMatrixBase<Real>& points, CuVectorBase<Real>* values) const {
    CheckOnePerDimension("rotation", SpanOf(rotation), SpanOf(points));
    const int32 step = std::max(kMinRows, points.NumRows() / 4);
    for (int32 first = 0; first < points.NumRows(); first += step) {
      const int32 rows = std::min(step, points.NumRows() - first);
      CuMatrix<Real> shifted(points.RowRange(first, rows)),
          turned(rows, points.NumCols(), kUndefined);
      if (shift.Dim() > 0) shifted.AddVecToRows(-1, shift);
      Turn(shifted, &turned);
      CuSubVector<Real> part = values->Range(first, rows);
      plain.Evaluate(turned, &part);
    }
  }
};

}  // namespace

std::string SwarmFunctionName(SwarmFunction function) { return kFunctions.Of(function); }
SwarmFunction ParseSwarmFunction(const std::string& name) { return kFunctions.Parse(name); }

double UsualBound(SwarmFunction function) {
  kFunctions.Of(function);
  return kUsualBounds[static_cast<size_t>(function)];
}

template <class Real>
SwarmObjective<Real> BuiltInObjective(SwarmFunction function, const VectorBase<Real>& shift,
                                      const MatrixBase<Real>& rotation) {
  kFunctions.Of(function);
  if (!std::isfinite(shift.LargestAbsElem())) CUMATRIX_THROW << "the shift must be finite";
  if (rotation.NumRows() == 0) return Shifted(function, shift);
  CheckSquare("the rotation", SpanOf(rotation));
  if (!std::isfinite(rotation.LargestAbsElem())) CUMATRIX_THROW << "the rotation must be finite";
  if (shift.Dim() > 0) CheckOnePerDimension("shift", SpanOf(shift), SpanOf(rotation));
  return Rotated<Real>{Shifted(function, Vector<Real>()), CuVector<Real>(shift),
                       CuMatrix<Real>(rotation)};
}

template SwarmObjective<float> BuiltInObjective(SwarmFunction, const VectorBase<float>&,
                                                const MatrixBase<float>&);
template SwarmObjective<double> BuiltInObjective(SwarmFunction, const VectorBase<double>&,
                                                 const MatrixBase<double>&);

}  // namespace kaldi
