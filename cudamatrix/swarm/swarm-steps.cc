#include "cudamatrix/swarm/swarm-steps.h"

#include "cudamatrix/on-device.h"
#include "cudamatrix/swarm/cpu-steps.h"
#include "cudamatrix/swarm/gpu/steps.h"

namespace kaldi {

using namespace internal;
using namespace internal::swarm;

namespace {

/// Calls work(the steps of the device that holds `span`).
template <class Real, class Work>
void OnDeviceOf(const char* call, const Span<Real>& span, const Work& work) {
  if (span.Empty()) return;
  OnDevice(
      {span, call}, [&] { work(CpuSteps<Real>{}); }, [&] { work(GpuSteps<Real>{}); });
}

void CheckParticles(const char* call, const SwarmOptions& options, int32 rows, int64 iteration) {
  options.Check();
  if (rows != options.NumRows()) {
    CUMATRIX_THROW << call << ": there are " << rows << " particles, and the options give "
                   << options.NumRows();
  }
  if (iteration < 0)
    CUMATRIX_THROW << call << ": the iteration must be 0 or more, not " << iteration;
}

void CheckAlikeAndSeparate(const char* call, const Layout& a, const Layout& b) {
  CheckSameShape(call, a, b);
  CheckSeparate(call, a, b);
}

template <class Real>
Move<Real> CheckedMove(const char* call, const SwarmOptions& options, int64 iteration,
                       const SwarmBox<Real>& box, const Span<Real>& positions,
                       const Span<Real>& velocities) {
  CheckParticles(call, options, positions.rows, iteration);
  CheckAlikeAndSeparate(call, WithOwnRows(positions), WithOwnRows(velocities));
  CheckOnePer(Axis::kCols, call, positions, SpanOf(box.Lower()));
  return {options, iteration, box.Lower().Data(), box.Upper().Data(), positions, velocities, {}};
}

}  // namespace

template <class Real>
void ScatterSwarm(const SwarmOptions& options, const SwarmBox<Real>& box,
                  CuMatrixBase<Real>* positions, CuMatrixBase<Real>* velocities) {
  const auto move = CheckedMove(__func__, options, 0, box, SpanOf(*positions), SpanOf(*velocities));
  OnDeviceOf(__func__, move.positions, [&](auto steps) { steps.MoveAll(move); });
}

template <class Real>
void UpdatePersonalBests(const CuMatrixBase<Real>& positions, const CuVectorBase<Real>& values,
                         CuMatrixBase<Real>* best_positions, CuVectorBase<Real>* best_values) {
  const Bests<Real> bests{WithOwnRows(SpanOf(*best_positions)), best_values->Data()};
  CheckAlikeAndSeparate(__func__, bests.positions, SpanOf(positions));
  CheckAlikeAndSeparate(__func__, SpanOf(*best_values), SpanOf(values));
  for (const Layout vector : {Layout(SpanOf(values)), Layout(SpanOf(*best_values))})
    CheckOnePer(Axis::kRows, __func__, bests.positions, vector);
  CheckSeparate(__func__, SpanOf(*best_values), SpanOf(positions));
  OnDeviceOf(__func__, bests.positions,
             [&](auto steps) { steps.UpdateBests(SpanOf(positions), values.Data(), bests); });
}

template <class Real>
void FindNeighbourhoodBests(const SwarmOptions& options, int64 iteration,
                            const CuVectorBase<Real>& best_values, CuArray<int32>* leaders) {
  CheckParticles(__func__, options, best_values.Dim(), iteration);
  if (leaders->Dim() != best_values.Dim()) leaders->Resize(best_values.Dim(), kUndefined);
  CheckSameDevice(__func__, SpanOf(best_values), SpanOf(*leaders));
  const FindLeader<Real> find{Neighbourhoods(options), PhiloxKeys(options.seed), iteration,
                              best_values.Data(), leaders->Data()};
  OnDeviceOf(__func__, SpanOf(best_values), [&](auto steps) {
    find.neighbourhoods.IsGlobal() ? steps.FindChampions(find, options.num_swarms)
                                   : steps.FindLeaders(find, options.NumRows());
  });
}

template <class Real>
void MoveSwarm(const SwarmOptions& options, int64 iteration, const SwarmBox<Real>& box,
               const CuMatrixBase<Real>& best_positions, const CuArrayBase<int32>& leaders,
               CuMatrixBase<Real>* positions, CuMatrixBase<Real>* velocities) {
  auto move =
      CheckedMove(__func__, options, iteration, box, SpanOf(*positions), SpanOf(*velocities));
  move.bests = SpanOf(best_positions);
  move.leaders = leaders.Data();
  for (const Span<Real>* written : {&move.positions, &move.velocities}) {
    CheckAlikeAndSeparate(__func__, *written, move.bests);
    CheckOnePer(Axis::kRows, __func__, *written, SpanOf(leaders));
  }
  OnDeviceOf(__func__, move.positions, [&](auto steps) { steps.MoveAll(move); });
}

#define CUMATRIX_COMPILE_STEPS(Real)                                                          \
  template void ScatterSwarm(const SwarmOptions&, const SwarmBox<Real>&, CuMatrixBase<Real>*, \
                             CuMatrixBase<Real>*);                                            \
  template void UpdatePersonalBests(const CuMatrixBase<Real>&, const CuVectorBase<Real>&,     \
                                    CuMatrixBase<Real>*, CuVectorBase<Real>*);                \
  template void FindNeighbourhoodBests(const SwarmOptions&, int64, const CuVectorBase<Real>&, \
                                       CuArray<int32>*);                                      \
  template void MoveSwarm(const SwarmOptions&, int64, const SwarmBox<Real>&,                  \
                          const CuMatrixBase<Real>&, const CuArrayBase<int32>&,               \
                          CuMatrixBase<Real>*, CuMatrixBase<Real>*);
CUMATRIX_COMPILE_STEPS(float)
CUMATRIX_COMPILE_STEPS(double)

}  // namespace kaldi
