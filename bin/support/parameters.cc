#include "bin/support/parameters.h"

#include "matrix/random/rule-checks.h"

namespace kaldi::tool {
namespace {

std::string PlaceOf(const GivenParameter& given, int32 row, int32 col) {
  return given.label + ", row " + std::to_string(row + 1) + ", column " + std::to_string(col + 1);
}

template <class Real, class Stored>
void CheckElements(const Rule& rule, const GivenParameter& given, const Matrix<Stored>& values) {
  for (int32 row = 0; row < values.NumRows(); ++row) {
    const Stored* begin = values.RowData(row);
    const Stored* end = begin + values.NumCols();
    const Stored* bad =
        std::find_if(begin, end, [&](double x) { return !Suits<Real>(rule.domain, x); });
    if (bad == end) continue;
    CUMATRIX_THROW << PlaceOf(given, row, static_cast<int32>(bad - begin)) << ": " << rule.name
                   << ' ' << Objection<Real>(rule.domain, *bad, "--double");
  }
}

void CheckOrder(const Rule& low_rule, const GivenParameter& low, const Rule& high_rule,
                const GivenParameter& high) {
  const GivenParameter& blamed = high.array != nullptr || low.array == nullptr ? high : low;
  const StoredArray* array = blamed.array;
  for (int32 row = 0; row < (array != nullptr ? array->NumRows() : 1); ++row) {
    for (int32 col = 0; col < (array != nullptr ? array->NumCols() : 1); ++col) {
      const long double least = low.At(row, col), most = high.At(row, col);
      if (most >= least) continue;
      CUMATRIX_THROW << (array != nullptr ? PlaceOf(blamed, row, col) + ": " : "")
                     << OutOfOrder(low_rule, least, high_rule, most);
    }
  }
}

}  // namespace

long double GivenParameter::At(int32 row, int32 col) const {
  if (array == nullptr) return number;
  return std::visit([&](const auto& values) -> double { return values(row, col); }, array->values);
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
void CheckParameters(std::span<const Rule> rules, const std::vector<GivenParameter>& given) {
  for (size_t i = 0; i < rules.size(); ++i) {
    const Rule& rule = rules[i];
    if (given[i].array != nullptr) {
      std::visit([&](const auto& values) { CheckElements<Real>(rule, given[i], values); },
                 given[i].array->values);
    } else if (!Suits<Real>(rule.domain, given[i].number)) {
      CUMATRIX_THROW << given[i].label << ' '
                     << Objection<Real>(rule.domain, given[i].number, "--double");
    }
    if (rule.is_at_least_previous) CheckOrder(rules[i - 1], given[i - 1], rule, given[i]);
  }
}
template void CheckParameters<float>(std::span<const Rule>, const std::vector<GivenParameter>&);
template void CheckParameters<double>(std::span<const Rule>, const std::vector<GivenParameter>&);

}  // namespace kaldi::tool
