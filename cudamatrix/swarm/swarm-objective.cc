#include "cudamatrix/swarm/swarm-objective.h"

#include "base/interruption.h"
#include "cudamatrix/on-device.h"
#include "cudamatrix/swarm/fused-work.h"

namespace kaldi {

using namespace internal;

template <class Real>
typename SwarmObjective<Real>::Batch SwarmObjective<Real>::OverRows(Host function) {
  return [function = std::move(function)](const CuMatrixBase<Real>& points,
                                          CuVectorBase<Real>* values) {
    const Matrix<Real> copy = points.IsOnGpu() ? Matrix<Real>(points) : Matrix<Real>();
    const MatrixBase<Real>& rows = points.IsOnGpu() ? copy : points.Mat();
    Vector<Real> results(rows.NumRows(), kUndefined);
    for (int32 r = 0; r < rows.NumRows(); ++r) {
      ThrowIfInterrupted();
      results(r) = function(rows.Row(r));
    }
    values->CopyFromVec(results);
  };
}

template <class Real>
void SwarmObjective<Real>::Evaluate(const CuMatrixBase<Real>& points,
                                    CuVectorBase<Real>* values) const {
  const Span<Real>& rows = SpanOf(points);
  CheckOnePer(Axis::kRows, "SwarmObjective::Evaluate", rows, SpanOf(*values));
  if (rows.Empty()) return;
  if (!fused_) {
    values->Set(portable::kNan<Real>);
    return batch_(points, values);
  }
  fused_->check(rows);
  OnDevice(
      {rows, "SwarmObjective::Evaluate"},
      [&] { swarm::CpuSteps<Real>::Evaluate(fused_->on_cpu, rows, values->Data()); },
      [&] { fused_->evaluate_on_gpu(rows, values->Data()); });
}

template class SwarmObjective<float>;
template class SwarmObjective<double>;

}  // namespace kaldi
