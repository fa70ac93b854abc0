// Opt-in: a multi-frame problem whose triplet costs come from your own functor, and are never
// stored. It needs C++20. nvcc compiles it for both devices, and any other compiler for the CPU.
#pragma once

#include "cudamatrix/assignment/multiframe.h"
#include "cudamatrix/assignment/sources.h"
#include "cudamatrix/cu-functor.h"

#ifdef __CUDACC__
#include "cudamatrix/assignment/gpu/lines.cuh"
#endif

namespace kaldi {
namespace internal::assign {

template <class Functor>
struct FunctorTriplets {
  Functor functor;

  template <class T>
  CUMATRIX_HOST_DEVICE T At(int32 p, int32 i, int32 j, int32 k) const {
    return static_cast<T>(functor(p, i, j, k));
  }
};

}  // namespace internal::assign

inline namespace CUMATRIX_FUNCTOR_NAMESPACE {

/// Costs whose triplets are `functor(p, i, j, k)`, and are never stored. Include
/// `cudamatrix/assignment/functor-costs.h`, and compile as C++20, with nvcc for a GPU.
///
/// The functor is copied, runs on the selected device, and must not throw. `pairs` and the limits
/// on costs are as for StoredCosts.
template <class Real, class Functor>
MultiframeCosts<Real> FunctorCosts(int32 num_frames, int32 num_points, const Functor& functor,
                                   const CuMatrixBase<Real>& pairs = CuMatrix<Real>()) {
  namespace assign = internal::assign;
  const assign::ProblemSize size{&internal::CuTraits::DeviceForNewObjects(), num_frames,
                                 num_points};
#ifdef __CUDACC__
  using Traits = internal::CuTraits;
#else
  using Traits = internal::HostTraits;
  if (size.device->IsGpu())
    CUMATRIX_THROW << "FunctorCosts: a GPU is selected, so nvcc must compile this call";
#endif
  size.Check();
  const assign::FunctorTriplets<Functor> triplets{functor};
  const assign::Stack<Real> checked = assign::CheckedPairs("FunctorCosts", size, SpanOf(pairs));
  assign::CheckTriplets<Real>(assign::RunnerOf<Traits>{size.device}, size, triplets);
  using Source = assign::ComputedSource<Real, assign::FunctorTriplets<Functor>, Traits>;
  return MultiframeCosts<Real>(std::make_shared<Source>(size, checked, triplets));
}

}  // namespace CUMATRIX_FUNCTOR_NAMESPACE
}  // namespace kaldi
