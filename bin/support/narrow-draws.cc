#include "bin/support/narrow-draws.h"

#include <span>

namespace kaldi::tool {

std::optional<ElementType> RoundingOf(const FileOptions& files, const ArrayWriter& writer) {
  if (files.write.npy_type == "auto" || !writer.MayWriteNpy()) return std::nullopt;
  const ElementType type = ElementType::Named(files.write.npy_type);
  return type.kind == 'f' && type.FitsFloat() ? std::optional(type) : std::nullopt;
}

template <class Real>
void CheckStayExact(const ElementType& type, const Matrix<Real>& draws) {
  for (const Real draw : std::span(draws.Data(), SpanOf(draws).Size())) {
    if (type.Rounded(draw) == draw) continue;
    CUMATRIX_THROW << type.Name() << " would round the draw " << NumberText(draw)
                   << "; give a wider --npy-type, or one for integers";
  }
}

template <class Real>
void KeepWithin(const ElementType& type, const HostParameter& low, const HostParameter& high,
                bool are_open, Matrix<Real>* draws) {
  for (int32 row = 0; row < draws->NumRows(); ++row) {
    for (int32 col = 0; col < draws->NumCols(); ++col) {
      const long double least = low.At(row, col), most = high.At(row, col);
      const auto is_low = [&](double x) { return are_open ? x <= least : x < least; };
      const auto is_high = [&](double x) { return are_open ? x >= most : x > most; };
      double rounded = type.Rounded((*draws)(row, col));
      if (std::isinf(rounded) || (!is_low(rounded) && !is_high(rounded))) continue;
      rounded = type.Next(rounded, /*upward=*/is_low(rounded));
      if (is_low(rounded) || is_high(rounded))
        CUMATRIX_THROW << "no " << type.Name()
                       << " lies between --low and --high; give a wider --npy-type";
      (*draws)(row, col) = static_cast<Real>(rounded);
    }
  }
}

#define CUMATRIX_INSTANTIATE(Real)                                                               \
  template void CheckStayExact(const ElementType&, const Matrix<Real>&);                         \
  template void KeepWithin(const ElementType&, const HostParameter&, const HostParameter&, bool, \
                           Matrix<Real>*);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi::tool
