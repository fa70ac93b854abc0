#include "bin/support/parameters.h"

#include <deque>

namespace kaldi::tool {

HostParameter GivenParameter::OnHost() const {
  if (array == nullptr) return {label, number};
  return std::visit([&](const auto& values) { return HostParameter(label, values); },
                    array->values);
}

std::optional<long double> ParseParameter(std::string_view text) {
  if (const std::optional<int64> whole = ParseNumber<int64>(text)) return *whole;
  return ParseNumber<double>(text);
}

const StoredArray* CommonArray(const std::vector<GivenParameter>& given) {
  const GivenParameter* first = nullptr;
  for (const GivenParameter& next : given) {
    if (next.array == nullptr) continue;
    if (first == nullptr) first = &next;
    if (next.array->NumRows() != first->array->NumRows() ||
        next.array->NumCols() != first->array->NumCols()) {
      CUMATRIX_THROW << "the sizes differ: " << first->label << " is " << first->array->ShapeText()
                     << ", and " << next.label << " is " << next.array->ShapeText();
    }
  }
  return first != nullptr ? first->array : nullptr;
}

bool AnyNeedsDouble(const std::vector<GivenParameter>& given, const FileOptions& files,
                    const ArrayWriter& writer) {
  return files.use_double ||
         std::any_of(given.begin(), given.end(), [&](const GivenParameter& one) {
           return one.array != nullptr && files.NeedsDouble(*one.array, writer);
         });
}

template <class Real>
void CheckParameters(const Distribution& distribution, const std::vector<GivenParameter>& given) {
  std::vector<HostParameter> on_host;
  on_host.reserve(given.size());
  for (const GivenParameter& one : given) on_host.push_back(one.OnHost());
  CheckParameterValues<Real>(distribution, on_host, "--double");
}

template <class Real>
CuMatrix<Real> DrawnMatrix(const Distribution& distribution,
                           const std::vector<GivenParameter>& given, int32 rows, int32 cols) {
  CuMatrix<Real> draws(rows, cols, kUndefined);
  std::deque<CuMatrix<Real>> placed;
  NamedParameters<Real> parameters;
  for (size_t i = 0; i < given.size(); ++i) {
    const std::string& name = distribution.parameters[i].name;
    if (given[i].array == nullptr) {
      parameters.emplace(name, given[i].number);
      continue;
    }
    // A bound past the range of float becomes infinite, as a number would.
    std::visit([&](const auto& values) { parameters.emplace(name, placed.emplace_back(values)); },
               given[i].array->values);
  }
  CuRand<Real> rand;
  FillByName(distribution.name, parameters, &rand, &draws);
  return draws;
}

#define CUMATRIX_INSTANTIATE(Real)                                                              \
  template void CheckParameters<Real>(const Distribution&, const std::vector<GivenParameter>&); \
  template CuMatrix<Real> DrawnMatrix(const Distribution&, const std::vector<GivenParameter>&,  \
                                      int32, int32);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi::tool
