#include "matrix/algebra/host-inverse.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "matrix/algebra/factorise.h"
#include "matrix/cpu/elimination.h"
#include "matrix/cpu/map.h"
#include "matrix/cpu/quad.h"

namespace kaldi::internal::algebra {
namespace {

constexpr const char* kInvert = "Invert";

// The padding is finite, so all rows are read as one.
template <class Real>
bool IsFiniteAs(const Span<double>& padded) {
  int64 misfits = 0;
  for (int64 i = 0; i < int64{padded.rows} * padded.stride; ++i) {
    misfits |= std::abs(padded.data[i]) <= std::numeric_limits<Real>::max() ? 0 : -1;
  }
  return misfits == 0;
}

// The total of op::DeterminantSensitivity, for A as the caller has it. Strips suit the cache.
template <class Source>
double Sensitivity(const Source& a, const Span<double>& inverse) {
  double total = 0;
  cpu::ForEachBlock<8>(0, inverse.rows, [&](int64 first, auto width) {
    double totals[width] = {};
    for (int64 r = 0; r < inverse.rows; ++r) {
      for (int i = 0; i < width; ++i) {
        totals[i] += std::abs(a.template Load<1>({r, first + i}).at[0] * inverse.Row(first + i)[r]);
      }
    }
    for (const double part : totals) total += part;
  });
  return total;
}

// `source` reads the matrix, and store(r, the inverse) writes a row of it.
template <bool kIsLower, class Real, class Source, class Store>
void InvertThrough(int32 rows, const Source& source, const Store& store, Real* log_det,
                   Real* det_sign) {
  if (rows == 0) return Determinant{}.Report(log_det, det_sign);
  cpu::Elimination work(kInvert, rows);
  const Span<double> a = work.Elements();
  int sign = 0;
  cpu::RunSerially([&] {
    for (int64 r = 0; r < rows; ++r) {
      cpu::MapRun({r, 0}, kIsLower ? r + 1 : rows, op::Copy{}, Out<double>(a.data, a.stride),
                  source);
    }
    if (!IsFiniteAs<double>(a)) ThrowNotFinite(kInvert, a);
    sign = kIsLower ? work.InvertLower() : work.Invert();
    if (sign == 0 || !(kIsLower || DeterminantHasTrueDigit(Sensitivity(source, a)))) {
      ThrowSingular(kInvert, a);
    }
    if (!IsFiniteAs<Real>(a)) ThrowOverflow(kInvert);
    for (int64 r = 0; r < rows; ++r) store(r, In<double>(a.data, a.stride));
  });
  if (log_det == nullptr && det_sign == nullptr) return;
  Determinant::Of(sign, work.Pivots(), rows).Report(log_det, det_sign);
}

}  // namespace

template <class Real>
void InvertOnHost(const Span<Real>& y, Real* log_det, Real* det_sign) {
  if (y.rows != y.cols) CheckSquare(kInvert, y);
  const Out<Real> output(y);
  const auto store = [&](int64 r, In<double> inverse) {
    cpu::MapRun({r, 0}, y.cols, op::Copy{}, output, inverse);
  };
  InvertThrough<false>(y.rows, In<Real>(y), store, log_det, det_sign);
}

template <class Real>
void InvertOnHost(const PackedSpan<Real>& y, Real* log_det, Real* det_sign) {
  const PackedRows<Real> output(y, 0);
  if (y.form == PackedForm::kLower) {
    const auto store = [&](int64 r, In<double> inverse) {
      cpu::MapRun({r, 0}, y.rows, op::Copy{}, output, inverse);
    };
    return InvertThrough<true>(y.rows, Unpacked<Real>(y), store, log_det, det_sign);
  }
  const auto store = [&](int64 r, In<double> inverse) {
    cpu::MapRun({r, 0}, y.rows, op::TakeTriangle<double>{inverse, kTakeMean}, output,
                SingleCoordinates{});
  };
  InvertThrough<false>(y.rows, Unpacked<Real>(y), store, log_det, det_sign);
}

template void InvertOnHost(const Span<float>&, float*, float*);
template void InvertOnHost(const Span<double>&, double*, double*);
template void InvertOnHost(const PackedSpan<float>&, float*, float*);
template void InvertOnHost(const PackedSpan<double>&, double*, double*);

}  // namespace kaldi::internal::algebra
