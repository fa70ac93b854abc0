// The table's entries for the distributions that give a value for each element.
#include <algorithm>

#include "cudamatrix/distribution-entries.h"
#include "cudamatrix/on-device.h"
#include "kernels/random/samplers.h"
#include "matrix/random/fills.h"

namespace kaldi::internal {
namespace {

template <class Type>
DistributionEntry ListedEntry(DistributionId distribution, const char* call, const char* name,
                              Distribution::Range range,
                              std::vector<std::optional<double>> defaults) {
  DistributionEntry entry{name,
                          {distribution},
                          Distribution::kPerElement,
                          {std::begin(Type::kRules), std::end(Type::kRules)},
                          std::move(defaults),
                          {},
                          range,
                          call};
  if (distribution == DistributionId::kBinomial) entry.ids.push_back(DistributionId::kSurvivors);
  if constexpr (kHasJointRule<Type>) {
    entry.joint_rule = Type::kJointRule;
    entry.follows_joint_rule = [](const ParameterValues& numbers) {
      Arguments<Type, double> arguments{};
      std::copy_n(numbers.begin(), kParameterCount<Type>, arguments.at);
      return arguments.ToSampler().FollowsJointRule();
    };
  }
  return entry;
}

template <class Real>
Real RoundedNumber(const RandParameter<Real>& parameter) {
  return static_cast<Real>(parameter.number);
}

template <class Real>
void FillNormals(CuRand<Real>& rand, CuSubMatrix<Real>* target, Real mean, Real stddev) {
  if (mean == 0 && stddev == 1) return rand.RandGaussian(target);
  Draw<CuTraits>(GeneratorOf(&rand), SpanOf(*target), op::DrawScaledNormal<Real>{mean, stddev},
                 Out<Real>(SpanOf(*target)));
}

template <class Real>
void FillBits(CuRand<Real>& rand, CuSubMatrix<Real>* target, const RandParameter<Real>& p) {
  if (p.elements) return rand.BinarizeProbs(CuSubMatrix<Real>(*p.elements), target);
  target->Set(RoundedNumber(p));
  rand.BinarizeProbs(*target, target);
}

}  // namespace

std::vector<DistributionEntry> EntriesForElements() {
  using enum Distribution::Kind;
  using enum Distribution::Range;
#define CUMATRIX_ENTRY(Name, Type, Real, count, name, range, call, ...) \
  ListedEntry<Type>(DistributionId::k##Name, "Rand" #Name, name, range, {__VA_ARGS__}),
  return {{"uniform",
           {DistributionId::kUniform},
           kOfNumbers,
           {{"low", Domain::kFinite}, {"high", Domain::kFinite}},
           {0, 1},
           InBoth([](auto& rand, auto* y, auto& p) {
             rand.RandUniform(y, RoundedNumber(p[0]), RoundedNumber(p[1]));
           }),
           kInsideBounds},
          {"normal",
           {DistributionId::kNormal},
           kOfNumbers,
           {{"mean", Domain::kFinite}, {"stddev", Domain::kNotNegative}},
           {0, 1},
           InBoth([](auto& rand, auto* y, auto& p) {
             FillNormals(rand, y, RoundedNumber(p[0]), RoundedNumber(p[1]));
           })},
          {"bernoulli",
           {DistributionId::kBernoulli},
           kPerElement,
           {{"p", Domain::kProbability}},
           {0.5},
           InBoth([](auto& rand, auto* y, auto& p) { FillBits(rand, y, p[0]); })},
          CUMATRIX_LISTED_DISTRIBUTIONS(CUMATRIX_ENTRY, double)};
#undef CUMATRIX_ENTRY
}

}  // namespace kaldi::internal
