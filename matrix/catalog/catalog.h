// A catalog lists uses of the patterns, each as its functor and operands. The build compiles it
// once for each device, so the classes that call the patterns need neither nvcc nor their code.
#pragma once

#ifndef CUMATRIX_BACKEND
#include "matrix/cpu/map.h"
#include "matrix/cpu/reduce.h"
#include "matrix/cpu/sample.h"
#define CUMATRIX_BACKEND Cpu
#define CUMATRIX_MAP(...) template struct cpu::MapOf<__VA_ARGS__>;
#else
#define CUMATRIX_MAP(...) template void CUMATRIX_BACKEND::Map(Extent, __VA_ARGS__);
#endif

#define CUMATRIX_FOR_EACH(...) CUMATRIX_MAP(__VA_ARGS__, SingleCoordinates)
#define CUMATRIX_TOTAL(Reducer, ...) \
  template Reducer::Total CUMATRIX_BACKEND::ReduceAll(Extent, Reducer, __VA_ARGS__);
#define CUMATRIX_ROW_TOTALS(...) template void CUMATRIX_BACKEND::ReduceEachRow(Extent, __VA_ARGS__);
#define CUMATRIX_COLUMN_TOTALS(...) \
  template void CUMATRIX_BACKEND::ReduceEachColumn(Extent, __VA_ARGS__);
#define CUMATRIX_AXIS_TOTALS(...) \
  CUMATRIX_ROW_TOTALS(__VA_ARGS__) CUMATRIX_COLUMN_TOTALS(__VA_ARGS__)
#define CUMATRIX_ROW_PROGRAM(...) template void CUMATRIX_BACKEND::RowWise(Extent, __VA_ARGS__);
#define CUMATRIX_ROW_SEARCH(...) template void CUMATRIX_BACKEND::SearchEachRow(Extent, __VA_ARGS__);
#define CUMATRIX_SAMPLE(Sampler, ...) \
  template void CUMATRIX_BACKEND::Sample<Sampler>(const RandomSource&, Extent, __VA_ARGS__);
// These are for a line of kernels/random/distribution-list.h.
#define CUMATRIX_SAMPLE_LISTED(Name, Type, Real, count, ...) \
  CUMATRIX_SAMPLE(Type, Out<Real>, CUMATRIX_PARAMETERS_##count(Real))
#define CUMATRIX_SAMPLE_COUNTS(Name, Type, Real, count, name, range, ...) \
  CUMATRIX_FOR_COUNTS(range, CUMATRIX_SAMPLE(Type, Out<int64>, CUMATRIX_PARAMETERS_##count(Real)))
