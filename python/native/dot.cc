#include "cudamatrix/dot/exact-dot.h"
#include "cudamatrix/dot/over-ranks.h"
#include "python/native/module.h"
#include "python/native/tensor.h"

namespace kaldi::python {
namespace {

/// Its sides are short enough for a Span.
template <class Real>
internal::Span<Real> PieceOf(const expr::View& all, int64 row, int64 col, internal::Extent most) {
  const int64 rows = std::min(most.rows, all.ItsShape().rows - row),
              cols = std::min(most.cols, all.ItsShape().cols - col);
  return {static_cast<Real*>(all.Data()) + row * all.Stride() + col, static_cast<int32>(rows),
          static_cast<int32>(cols), static_cast<int32>(rows > 1 ? all.Stride() : cols),
          LayoutOf(all).device};
}

template <class Real>
ExactAccumulator Accumulate(const expr::View& a, const std::optional<expr::View>& b) {
  constexpr int64 kLongest = 1 << 30;
  const bool are_rows_far = std::max(a.Stride(), b ? b->Stride() : 0) > kLongest;
  const internal::Extent most{are_rows_far ? 1 : kLongest, kLongest};
  ExactAccumulator sum;
  for (int64 row = 0; row < a.ItsShape().rows; row += most.rows) {
    for (int64 col = 0; col < a.ItsShape().cols; col += most.cols) {
      const internal::Span<Real> piece = PieceOf<Real>(a, row, col, most);
      sum += b ? internal::dot::AccumulateProducts(piece, PieceOf<Real>(*b, row, col, most))
               : internal::dot::AccumulateValues(piece);
    }
  }
  return sum;
}

/// Of a, or of its products with b, which is folded alike and has the same type.
double RoundedSum(const Tensor& a, const Tensor* b, bool rounds_to_float,
                  const Communicator* ranks) {
  ExactAccumulator sum = Run(a.ItsPlace(), [&] {
    return WithRealOf(a, [&]<class Real>(Real) {
      return Accumulate<Real>(a.AsTarget(),
                              b != nullptr ? std::optional(b->AsTarget()) : std::nullopt);
    });
  });
  if (ranks != nullptr)
    sum = Run(kHost, [&] { return AccumulateOverRanks(*ranks, [&] { return sum; }); });
  return rounds_to_float ? sum.Round<float>() : sum.Round<double>();
}

}  // namespace

void BindDot(nb::module_& module) {
  module.def("exact_sum", RoundedSum, nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none());
}

}  // namespace kaldi::python
