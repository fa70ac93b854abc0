#include "cudamatrix/distribution-checks.h"

#include <algorithm>

#include "cudamatrix/distribution-table.h"
#include "matrix/random/rule-checks.h"

namespace kaldi {

using namespace internal;

namespace {

/// Calls use(matrix), unless the parameter is a number.
template <class Use>
void WithElementsOf(const HostParameter& given, const Use& use) {
  if (const auto* floats = std::get_if<const MatrixBase<float>*>(&given.value)) use(**floats);
  if (const auto* doubles = std::get_if<const MatrixBase<double>*>(&given.value)) use(**doubles);
}

bool IsOneNumber(const HostParameter& given) {
  return std::holds_alternative<long double>(given.value);
}

Extent ExtentOfParameter(const HostParameter& given) {
  Extent extent{1, 1};
  WithElementsOf(given, [&](const auto& values) { extent = SpanOf(values).Shape(); });
  return extent;
}

std::string PlaceIn(const HostParameter& given, int32 row, int32 col) {
  return given.label + ", row " + std::to_string(row + 1) + ", column " + std::to_string(col + 1);
}

template <class Real>
void CheckInDomain(const Rule& rule, const HostParameter& given, const std::string& way_to_double) {
  if (IsOneNumber(given) && !Suits<Real>(rule.domain, given.At(0, 0))) {
    CUMATRIX_THROW << given.label << ' '
                   << Objection<Real>(rule.domain, given.At(0, 0), way_to_double);
  }
  WithElementsOf(given, [&](const auto& values) {
    for (int32 row = 0; row < values.NumRows(); ++row) {
      const auto *begin = values.RowData(row), *end = begin + values.NumCols();
      const auto* bad =
          std::find_if(begin, end, [&](double x) { return !Suits<Real>(rule.domain, x); });
      if (bad == end) continue;
      CUMATRIX_THROW << PlaceIn(given, row, static_cast<int32>(bad - begin)) << ": " << rule.name
                     << ' ' << Objection<Real>(rule.domain, *bad, way_to_double);
    }
  });
}

/// Calls objection(row, col) at each place of these parameters, and throws any text that it gives.
template <class Objection>
void CheckEachPlace(std::span<const HostParameter> given, const Objection& objection) {
  const HostParameter* blamed = &given.back();
  for (const HostParameter& one : given) blamed = IsOneNumber(one) ? blamed : &one;
  const Extent extent = ExtentOfParameter(*blamed);
  for (const HostParameter& one : given) {
    const Extent own = ExtentOfParameter(one);
    if (!IsOneNumber(one) && (own.rows != extent.rows || own.cols != extent.cols))
      CUMATRIX_THROW << "the sizes of " << one.label << " and " << blamed->label << " differ";
  }
  for (int32 row = 0; row < extent.rows; ++row) {
    for (int32 col = 0; col < extent.cols; ++col) {
      if (const std::string text = objection(row, col); !text.empty())
        CUMATRIX_THROW << (IsOneNumber(*blamed) ? "" : PlaceIn(*blamed, row, col) + ": ") << text;
    }
  }
}

/// Of the parameter at `high`, and the one before it.
void CheckInOrder(const std::vector<Rule>& rules, std::span<const HostParameter> given,
                  size_t high) {
  CheckEachPlace(given.subspan(high - 1, 2), [&](int32 row, int32 col) {
    const long double least = given[high - 1].At(row, col), most = given[high].At(row, col);
    return most >= least ? "" : OutOfOrder(rules[high - 1], least, rules[high], most);
  });
}

template <class Real>
void CheckTogether(const DistributionEntry& entry, std::span<const HostParameter> given) {
  CheckEachPlace(given, [&](int32 row, int32 col) {
    ParameterValues numbers{};
    for (size_t i = 0; i < given.size(); ++i) numbers[i] = static_cast<Real>(given[i].At(row, col));
    return entry.AllowsTogether(numbers) ? "" : entry.ObjectionTo(numbers);
  });
}

template <class Real>
void CheckEachRowHasWeight(const Rule& rule, const HostParameter& given,
                           const std::string& way_to_double) {
  const bool are_logits = rule.domain == Domain::kLowerBound;
  const double none = are_logits ? -HUGE_VAL : 0;
  WithElementsOf(given, [&](const auto& weights) {
    for (int32 row = 0; row < weights.NumRows(); ++row) {
      const auto largest = weights.Row(row).Max();
      if (static_cast<Real>(largest) > none) continue;
      CUMATRIX_THROW << given.label << ", row " << row + 1
                     << (are_logits ? ": every logit is -inf" : ": every weight is 0")
                     << (largest > none ? " in float; use " + way_to_double : "");
    }
  });
}

}  // namespace

long double HostParameter::At(int32 row, int32 col) const {
  if (IsOneNumber(*this)) return std::get<long double>(value);
  double element = 0;
  WithElementsOf(*this, [&](const auto& values) { element = values(row, col); });
  return element;
}

template <class Real>
void CheckParameterValues(const Distribution& distribution, const std::vector<HostParameter>& given,
                          const std::string& way_to_double) {
  const DistributionEntry& entry = EntryNamed(distribution.name);
  const std::vector<Rule>& rules = entry.rules;
  if (given.size() != rules.size()) {
    CUMATRIX_THROW << "the number of parameters of " << distribution.name << " is " << rules.size()
                   << ", not " << given.size();
  }
  for (size_t i = 0; i < rules.size(); ++i) {
    CheckInDomain<Real>(rules[i], given[i], way_to_double);
    if (rules[i].is_at_least_previous) CheckInOrder(rules, given, i);
  }
  if (entry.joint_rule != nullptr) CheckTogether<Real>(entry, given);
  if (distribution.kind == Distribution::kOfItems)
    CheckEachRowHasWeight<Real>(rules.back(), given.back(), way_to_double);
  if (distribution.kind != Distribution::kOfWeights) return;
  CheckEachRowHasWeight<Real>(rules[0], given[0], way_to_double);
  if (distribution.name.starts_with("categorical"))
    CheckCanNumber<Real>(static_cast<int32>(ExtentOfParameter(given[0]).cols), way_to_double);
}
template void CheckParameterValues<float>(const Distribution&, const std::vector<HostParameter>&,
                                          const std::string&);
template void CheckParameterValues<double>(const Distribution&, const std::vector<HostParameter>&,
                                           const std::string&);

}  // namespace kaldi
