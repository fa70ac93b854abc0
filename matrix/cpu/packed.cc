#include "matrix/cpu/packed.h"

#include <vector>

#include "kernels/ops/elementwise.h"
#include "kernels/ops/packed.h"
#include "matrix/cpu/reduce.h"

namespace kaldi::internal::packed {
namespace {

// The first `length` elements of a stored row, against a vector.
template <class Real>
double DotOfRow(Real* row, int64 length, const Real* v) {
  return cpu::ReduceRun({}, length, op::Dot{}, In<Real>(row, 0), In<Real>(const_cast<Real*>(v), 0));
}

template <class Real, class Total>
void AddRow(Total alpha, Real* row, int64 length, Total* totals) {
  cpu::MapRun({}, length, op::AddScaled<Total>{alpha}, InOut<Total>(totals, 0), In<Real>(row, 0));
}

}  // namespace

template <class Real>
void TimesVector(Cpu /*backend*/, const PackedSpan<Real>& m, const Real* v,
                 op::BlendTotal<Real> sink) {
  std::vector<double> totals(m.rows);
  cpu::RunSerially([&] {
    for (int64 r = 0; r < m.rows; ++r) {
      Real* row = &PackedOperand<Real>(m).Stored(r, 0);
      totals[r] = (m.form == PackedForm::kUpper ? 0 : DotOfRow(row, r, v)) + double{row[r]} * v[r];
      if (m.form != PackedForm::kLower) AddRow<Real, double>(v[r], row, r, totals.data());
    }
  });
  for (int64 r = 0; r < m.rows; ++r) sink(r, totals[r]);
}

template <class Real>
void Substitute(Cpu /*backend*/, const PackedSpan<Real>& t, const Span<Real>& x) {
  const bool is_lower = t.form == PackedForm::kLower;
  cpu::RunSerially([&] {
    for (int64 step = 0; step < t.rows; ++step) {
      const int64 r = is_lower ? step : t.rows - 1 - step;
      Real* row = &PackedOperand<Real>(t).Stored(r, 0);
      x.data[r] =
          static_cast<Real>((x.data[r] - (is_lower ? DotOfRow(row, r, x.data) : 0)) / row[r]);
      if (!is_lower) AddRow<Real, Real>(-x.data[r], row, r, x.data);
    }
  });
}

template void TimesVector(Cpu, const PackedSpan<float>&, const float*, op::BlendTotal<float>);
template void TimesVector(Cpu, const PackedSpan<double>&, const double*, op::BlendTotal<double>);
template void Substitute(Cpu, const PackedSpan<float>&, const Span<float>&);
template void Substitute(Cpu, const PackedSpan<double>&, const Span<double>&);

}  // namespace kaldi::internal::packed
