#include "cudamatrix/distributions.h"

#include <algorithm>

#include "base/number-text.h"
#include "cudamatrix/distribution-table.h"
#include "matrix/random/rule-checks.h"

namespace kaldi {
namespace internal {
namespace {

DistributionParameter::Form FormOf(Distribution::Kind kind, size_t index) {
  using enum Distribution::Kind;
  if (kind == kOfNumbers || (kind == kOfItems && index < 2)) return DistributionParameter::kNumber;
  const bool is_array = index == 0 ? kind == kOfWeights || kind == kOfRows : kind == kOfCovariance;
  return is_array ? DistributionParameter::kArray : DistributionParameter::kNumberOrArray;
}

std::vector<Distribution> DescribedDistributions() {
  std::vector<Distribution> all;
  for (const DistributionEntry& entry : DistributionTable()) {
    all.push_back({entry.name, entry.kind, entry.range, {}, entry.PlaceOfLowBound()});
    for (size_t i = 0; i < entry.rules.size(); ++i)
      all.back().parameters.push_back(
          {entry.rules[i].name, entry.defaults[i], FormOf(entry.kind, i)});
  }
  return all;
}

template <class Real>
RandParameter<Real> ParameterAt(size_t index, const DistributionEntry& entry,
                                const NamedParameters<Real>& parameters) {
  const Rule& rule = entry.rules[index];
  const auto given = parameters.find(rule.name);
  if (given == parameters.end()) {
    if (!entry.defaults[index]) CUMATRIX_THROW << entry.name << " needs a value for " << rule.name;
    return *entry.defaults[index];
  }
  const RandParameter<Real>& parameter = given->second;
  const auto refuse = [&](const std::string& why) {
    CUMATRIX_THROW << entry.name << ": " << rule.name << ' ' << why;
  };
  const DistributionParameter::Form form = FormOf(entry.kind, index);
  if (parameter.elements) {
    if (form == DistributionParameter::kNumber) refuse("must be a number");
  } else if (form == DistributionParameter::kArray) {
    refuse("must be a matrix or a vector");
  } else if (!Suits<Real>(rule.domain, parameter.number)) {
    refuse(Objection<Real>(rule.domain, parameter.number, "double"));
  }
  return parameter;
}

}  // namespace

template <class Real>
void FillSpanByName(std::string_view name, const NamedParameters<Real>& parameters,
                    CuRand<Real>* rand, const Span<Real>& target) {
  const DistributionEntry& entry = EntryNamed(name);
  for (const auto& given : parameters) {
    if (!DistributionNamed(name).Takes(given.first))
      CUMATRIX_THROW << name << " has no parameter " << Quoted(given.first);
  }
  std::vector<RandParameter<Real>> ordered;
  ordered.reserve(entry.rules.size());
  for (size_t i = 0; i < entry.rules.size(); ++i)
    ordered.push_back(ParameterAt(i, entry, parameters));
  const auto fill = std::get<DistributionEntry::Fill<Real>>(entry.fill);
  if (fill == nullptr) return FillElements<Real>(GeneratorOf(rand), entry.ids[0], target, ordered);
  CuSubMatrix<Real> view(target);
  fill(*rand, &view, ordered);
}
template void FillSpanByName(std::string_view, const NamedParameters<float>&, CuRand<float>*,
                             const Span<float>&);
template void FillSpanByName(std::string_view, const NamedParameters<double>&, CuRand<double>*,
                             const Span<double>&);

}  // namespace internal

bool Distribution::Takes(std::string_view parameter) const {
  return std::any_of(parameters.begin(), parameters.end(),
                     [&](const DistributionParameter& own) { return own.name == parameter; });
}

const std::vector<Distribution>& Distributions() {
  static const std::vector<Distribution> all = internal::DescribedDistributions();
  return all;
}

const Distribution& DistributionNamed(std::string_view name) {
  return Distributions()[&internal::EntryNamed(name) - internal::DistributionTable().data()];
}

}  // namespace kaldi
