#include "cudamatrix/distributions.h"

#include <algorithm>

#include "base/number-text.h"
#include "cudamatrix/distribution-table.h"
#include "matrix/random/rule-checks.h"

namespace kaldi {
namespace internal {
namespace {

std::vector<Distribution> DescribedDistributions() {
  std::vector<Distribution> all;
  for (const DistributionEntry& entry : DistributionTable()) {
    all.push_back({entry.name, entry.kind, entry.range, {}});
    for (size_t i = 0; i < entry.rules.size(); ++i)
      all.back().parameters.push_back({entry.rules[i].name, entry.defaults[i]});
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
  if (parameter.elements) {
    if (entry.kind == Distribution::kOfNumbers) refuse("must be a number");
  } else if (entry.kind == Distribution::kOfWeights && index == 0) {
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
  CuSubMatrix<Real> view(target);
  std::get<DistributionEntry::Fill<Real>>(entry.fill)(*rand, &view, ordered);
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
