// Every use of the GPU's loops and patterns in the assignment module. The file that includes this
// has defined them, or what takes their place.
#pragma once

#include "cudamatrix/assignment/ops/centring.h"
#include "cudamatrix/assignment/ops/hiding-terms.h"
#include "cudamatrix/assignment/ops/point-terms.h"
#include "cudamatrix/assignment/ops/shortlists.h"
#include "cudamatrix/assignment/ops/tensor.h"
#include "cudamatrix/assignment/ops/triplet-programs.h"
#include "cudamatrix/gpu/patterns.h"

#define CUMATRIX_LINES(...) template void GpuLoops::Lines(LineShape, __VA_ARGS__);
#define CUMATRIX_THREAD_GROUPS(...) template void GpuLoops::ThreadGroups(GroupShape, __VA_ARGS__);

#define CUMATRIX_BOTH_WAYS(Program, ...)     \
  CUMATRIX_LINES(Program<__VA_ARGS__, true>) \
  CUMATRIX_LINES(Program<__VA_ARGS__, false>)

#define CUMATRIX_LOOPS(Real)                                       \
  CUMATRIX_THREAD_GROUPS(MatchEach<Real>)                          \
  CUMATRIX_THREAD_GROUPS(FindHidingTerms<Real>)                    \
  CUMATRIX_THREAD_GROUPS(PickShortlists<Real>)                     \
  CUMATRIX_THREAD_GROUPS(JoinPivots<Real>)                         \
  CUMATRIX_LINES(FindLongestEdges<Real>)                           \
  CUMATRIX_LINES(LeavePivots<Real>)                                \
  CUMATRIX_LINES(PassThroughPivots<Real>)                          \
  CUMATRIX_LINES(FindFault<Real, StoredTriplets<Real>>)            \
  CUMATRIX_BOTH_WAYS(SoftenDuals, Real)                            \
  CUMATRIX_BOTH_WAYS(ReduceCubes, Real, Minimum<Real>)             \
  CUMATRIX_BOTH_WAYS(ReduceCubes, Real, ArgMinimum<Real>)          \
  CUMATRIX_BOTH_WAYS(ReduceCubes, Real, SoftMinimum<Real>)         \
  CUMATRIX_BOTH_WAYS(ReduceComputed, PointTriplets, Minimum<Real>) \
  CUMATRIX_BOTH_WAYS(ReduceComputed, PointTriplets, SoftMinimum<Real>)

namespace kaldi::internal::assign {

CUMATRIX_LOOPS(float)
CUMATRIX_LOOPS(double)
CUMATRIX_LINES(ReduceCubes<float, Minimum<double>, false>)

}  // namespace kaldi::internal::assign

#define CUMATRIX_CELLS(...) \
  template void Gpu::Map(Extent, assign::AtCell<assign::__VA_ARGS__>, SingleCoordinates);

#define CUMATRIX_CELLS_OF_SOURCE(Real, Triplets)        \
  CUMATRIX_CELLS(WriteTriplets<Real, assign::Triplets>) \
  CUMATRIX_CELLS(PriceTracks<Real, assign::Triplets>)   \
  CUMATRIX_CELLS(PriceMoves<Real, assign::Triplets>)

#define CUMATRIX_MAPS(Real)                                                                \
  template void Gpu::Map(Extent, assign::ShiftCost<Real>, assign::CubeOperand<Real, true>, \
                         assign::CubeOperand<Real, false>);                                \
  CUMATRIX_CELLS(AddUpMoves<Real>)                                                         \
  CUMATRIX_CELLS(BalanceMinima<Real>)                                                      \
  CUMATRIX_CELLS(Standardise<Real, Real>)                                                  \
  CUMATRIX_CELLS(ReadChosen<Real>)                                                         \
  CUMATRIX_CELLS(WeighPairs<Real>)                                                         \
  CUMATRIX_CELLS(SubtractDuals<Real>)                                                      \
  CUMATRIX_CELLS(CollectCosts<Real>)                                                       \
  CUMATRIX_CELLS(ShareSlack<Real>)                                                         \
  CUMATRIX_CELLS(ExtendTracks<Real>)                                                       \
  CUMATRIX_CELLS(StartDistances<Real>)                                                     \
  CUMATRIX_CELLS(CentreDuals<Real>)                                                        \
  CUMATRIX_CELLS(WritePointPairs<Real>)                                                    \
  CUMATRIX_CELLS_OF_SOURCE(Real, StoredTriplets<Real>)                                     \
  CUMATRIX_CELLS_OF_SOURCE(Real, PointTriplets)

namespace kaldi::internal {

CUMATRIX_MAPS(float)
CUMATRIX_MAPS(double)
CUMATRIX_CELLS(Standardise<float, double>)

}  // namespace kaldi::internal
