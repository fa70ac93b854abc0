#include "bin/support/narrow-draws.h"

#include <span>

#include "cudamatrix/expr/functions.h"
#include "cudamatrix/expr/narrowing.h"

namespace kaldi::tool {

expr::Type TypeFor(const ElementType& type) {
  if (type.kind != 'f') return type.kind == 'b' ? expr::Type::kBool : expr::Type::kInt64;
  return type.bytes == 2 ? expr::Type::kFloat16
                         : (type.bytes == 4 ? expr::Type::kFloat : expr::Type::kDouble);
}

std::optional<ElementType> NpyTypeOf(const FileOptions& files, const ArrayWriter& writer) {
  if (files.write.npy_type == "auto" || !writer.MayWriteNpy()) return std::nullopt;
  return ElementType::Named(files.write.npy_type);
}

std::optional<ElementType> RoundingOf(const FileOptions& files, const ArrayWriter& writer) {
  const std::optional<ElementType> type = NpyTypeOf(files, writer);
  return type && type->kind == 'f' && type->FitsFloat() ? type : std::nullopt;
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
void KeepWithin(const ElementType& type, const GivenParameter& low, const GivenParameter& high,
                bool are_open, Matrix<Real>* draws) {
  const auto expression = [](const GivenParameter& bound) {
    if (bound.array == nullptr) return expr::Expr(static_cast<double>(bound.number));
    return std::visit([](const auto& values) { return expr::Expr(values); }, bound.array->values);
  };
  Evaluate(draws,
           fusion::KeptWithin(*draws, expression(low), expression(high), are_open, TypeFor(type)));
  if (EvaluateNumber(Any(expr::IsNan(*draws))) != 0) {
    CUMATRIX_THROW << "no " << type.Name() << " lies between " << low.label << " and " << high.label
                   << "; give a wider --npy-type";
  }
}

#define CUMATRIX_INSTANTIATE(Real)                                                                 \
  template void CheckStayExact(const ElementType&, const Matrix<Real>&);                           \
  template void KeepWithin(const ElementType&, const GivenParameter&, const GivenParameter&, bool, \
                           Matrix<Real>*);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi::tool
