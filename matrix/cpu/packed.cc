#include "matrix/cpu/packed.h"

#include "kernels/ops/elementwise.h"
#include "kernels/ops/packed.h"
#include "matrix/cpu/quad.h"
#include "matrix/cpu/reduce.h"
#include "matrix/cpu/scratch.h"

namespace kaldi::internal::packed {
namespace {

using cpu::kQuad;

// Adds what kRows stored rows give to the totals, reading each element once. The quads end where
// the rows' last, ragged columns begin.
template <class Isa, PackedForm kForm, int kRows, class Real>
void AddStoredRows(const PackedOperand<Real>& m, int64 first, const double* v, double* totals) {
  using Quad = cpu::Quad<Isa>;
  constexpr bool kAcross = kForm != PackedForm::kUpper, kDown = kForm != PackedForm::kLower;
  const int64 in_quads = first & -kQuad;
  const Real* rows[kRows];
  Quad across[kRows], weights[kRows];
  for (int r = 0; r < kRows; ++r) {
    rows[r] = &m.Stored(first + r, 0);
    weights[r] = Quad(v[first + r]);
  }
  for (int64 c = 0; c < in_quads; c += kQuad) {
    const Quad part(v + c);
    Quad down(totals + c);
    for (int r = 0; r < kRows; ++r) {
      const Quad x(rows[r] + c);
      if (kAcross) across[r].AddProduct(x, part);
      if (kDown) down.AddProduct(x, weights[r]);
    }
    if (kDown) down.Store(totals + c);
  }
  for (int r = 0; r < kRows; ++r) {
    const int64 row = first + r, ragged = kRows == kQuad ? r : row - in_quads;
    double total = across[r].Total();
    for (int64 c = in_quads; c < in_quads + ragged; ++c) {
      if (kAcross) total = op::Dot::Add(total, rows[r][c], v[c]);
      if (kDown) totals[c] = op::Dot::Add(totals[c], rows[r][c], v[row]);
    }
    totals[row] = op::Dot::Add(total, rows[r][row], v[row]);
  }
}

template <PackedForm kForm, class Real>
void MultiplyAs(const PackedSpan<Real>& m, const Real* v, const op::BlendTotal<Real>& sink) {
  cpu::Scratch scratch("a packed product", {2, RoundUp(m.rows, kQuad)});
  cpu::WithQuads([&]<class Isa>(Isa /*isa*/) {
    double *wide = scratch.Data(), *totals = wide + RoundUp(m.rows, kQuad);
    for (int64 r = 0; r < m.rows; ++r) wide[r] = v[r];
    cpu::ForEachBlock<kQuad>(0, m.rows, [&](int64 first, auto rows) {
      AddStoredRows<Isa, kForm, rows>(PackedOperand<Real>(m), first, wide, totals);
    });
    cpu::SinkTotals(sink, 0, m.rows, totals);
  });
}

}  // namespace

template <class Real>
void TimesVector(Cpu /*backend*/, const PackedSpan<Real>& m, const Real* v,
                 const op::BlendTotal<Real>& sink) {
  switch (m.form) {
    case PackedForm::kSymmetric:
      return MultiplyAs<PackedForm::kSymmetric>(m, v, sink);
    case PackedForm::kLower:
      return MultiplyAs<PackedForm::kLower>(m, v, sink);
    case PackedForm::kUpper:
      return MultiplyAs<PackedForm::kUpper>(m, v, sink);
  }
}

template <class Real>
void Substitute(Cpu /*backend*/, const PackedSpan<Real>& t, const Span<Real>& x) {
  const bool is_lower = t.form == PackedForm::kLower;
  cpu::RunSerially([&] {
    for (int64 step = 0; step < t.rows; ++step) {
      const int64 r = is_lower ? step : t.rows - 1 - step;
      Real* row = &PackedOperand<Real>(t).Stored(r, 0);
      const In<Real> stored(row, 0);
      const double known = is_lower ? cpu::ReduceRun({}, r, op::Dot{}, stored, In<Real>(x)) : 0;
      x.data[r] = static_cast<Real>((x.data[r] - known) / row[r]);
      if (!is_lower) cpu::MapRun({}, r, op::AddScaled<Real>{-x.data[r]}, InOut<Real>(x), stored);
    }
  });
}

template void TimesVector(Cpu, const PackedSpan<float>&, const float*,
                          const op::BlendTotal<float>&);
template void TimesVector(Cpu, const PackedSpan<double>&, const double*,
                          const op::BlendTotal<double>&);
template void Substitute(Cpu, const PackedSpan<float>&, const Span<float>&);
template void Substitute(Cpu, const PackedSpan<double>&, const Span<double>&);

}  // namespace kaldi::internal::packed
