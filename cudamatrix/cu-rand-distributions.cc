// The members of CuRand that take a distribution's parameters or weights.
#include <array>
#include <concepts>
#include <tuple>

#include "cudamatrix/cu-rand-class.h"
#include "cudamatrix/on-device.h"
#include "kernels/ops/samples.h"
#include "kernels/random/continuous.h"
#include "matrix/random/categorical.h"
#include "matrix/random/fills.h"
#include "matrix/random/multinomial.h"
#include "matrix/random/permutations.h"
#include "matrix/random/rule-checks.h"
#include "matrix/run.h"

namespace kaldi {
namespace internal {
namespace {

template <class Real>
InOrScalar<Real> CheckedNumber(const char* call, const Rule& rule, long double number) {
  if (!Suits<Real>(rule.domain, number))
    CUMATRIX_THROW << call << ": " << rule.name << ' '
                   << Objection<Real>(rule.domain, number, "double");
  return InOrScalar<Real>(static_cast<Real>(number));
}

template <class Law, size_t kIndex, class Real, class List>
InOrScalar<Real> CheckedOperand(const char* call, const Layout& target, const List& parameters) {
  const RandParameter<Real>& given = std::get<kIndex>(parameters);
  const Rule& rule = Law::kRules[kIndex];
  if (given.elements) {
    CheckElementwise(call, target, *given.elements);
    return InOrScalar<Real>(*given.elements);
  }
  const InOrScalar<Real> operand = CheckedNumber<Real>(call, rule, given.number);
  if constexpr (Law::kRules[kIndex].is_at_least_previous) {
    const RandParameter<Real>& previous = std::get<kIndex - 1>(parameters);
    if (!previous.elements && given.number < previous.number) {
      CUMATRIX_THROW << call << ": "
                     << OutOfOrder(Law::kRules[kIndex - 1], previous.number, rule, given.number);
    }
  }
  return operand;
}

/// Calls use(source) for a fill whose elements or rows draw from RandStreams.
template <class Use>
void WithStreams(Generator& generator, const Job& job, const Use& use) {
  generator.Next(job.device, job.Empty() ? 0 : 1, [&](const RandomSource& source) {
    use(source);
    if (source.engine == RandEngine::kTausworthe)
      ForEachPosition<CuFamily>({job.device, {1, 1}, job.call}, op::StepFirstState{source.table});
  });
}

template <class Law, class Backend, class... Operands>
void SampleLaw(Backend backend, const RandomSource& source, Extent extent, Operands... operands) {
  backend.template Sample<Law>(source, extent, operands...);
}

template <std::same_as<IntegerLaw> Law, class T, class Real>
void SampleLaw(Gpu backend, const RandomSource& source, Extent extent, Out<T> output,
               InOrScalar<Real> low, InOrScalar<Real> high) {
  const auto [rows, length] = Flattened(extent, output);
  if (low.data != nullptr || high.data != nullptr || length < 2 * op::FillIntegers<T>::kStrip)
    return backend.Sample<Law>(source, extent, output, low, high);
  const int64 strips = DivideRoundingUp(length, op::FillIntegers<T>::kStrip);
  backend.Map({rows, strips},
              op::FillIntegers<T>{source, Law(low.scalar, high.scalar), output, length, strips},
              SingleCoordinates{});
}

/// `Law` is a law of rejection.h, or a functor for Draw.
template <class Law, class T, class... Reals>
void FillFrom(Generator& generator, const char* call, const Span<T>& target,
              const RandParameter<Reals>&... parameters) {
  const auto operands = [&]<size_t... kIndexes>(std::index_sequence<kIndexes...>) {
    return std::tuple{Out<T>(target), CheckedOperand<Law, kIndexes, Reals>(
                                          call, target, std::tie(parameters...))...};
  }
  (std::index_sequence_for<Reals...>{});
  const auto fill = [&](auto... each) {
    if constexpr (requires { typename Law::Variate; }) {
      Draw<CuFamily>(generator, target, Law{}, each...);
    } else {
      const Job job(target, call);
      WithStreams(generator, job, [&](const RandomSource& source) {
        OnDevice(CuFamily{}, job,
                 [&](auto backend) { SampleLaw<Law>(backend, source, job.extent, each...); });
      });
    }
  };
  std::apply(fill, operands);
}

template <class T>
void Permute(Generator& generator, const Span<T>& target) {
  const Job job(target, "RandPermutation");
  WithOwnRows(target);
  WithStreams(generator, job, [&](const RandomSource& source) {
    OnDevice(CuFamily{}, job, [&](auto backend) { PermuteRows(backend, source, target); });
  });
}

}  // namespace
}  // namespace internal

using namespace internal;

template <class Real>
void CuRand<Real>::Binomial(const Span& target, const Parameter& n, const Parameter& p) {
  if constexpr (portable::kIsFloat<Real>) {
    // Rounded to float, a survival of 0.9999999 would kill a fifth too many.
    if (!p.elements && p.number > 0.5 && p.number <= 1)
      return FillFrom<SurvivorLaw<Real>>(Source(), "RandBinomial", target, n,
                                         Parameter(1 - p.number));
  }
  FillFrom<BinomialLaw<Real>>(Source(), "RandBinomial", target, n, p);
}

template <class Real>
void CuRand<Real>::Poisson(const Span& target, const Parameter& mean) {
  FillFrom<PoissonLaw<Real>>(Source(), "RandPoisson", target, mean);
}

template <class Real>
void CuRand<Real>::Integer(const Span& target, const Parameter& low, const Parameter& high) {
  FillFrom<IntegerLaw>(Source(), "RandInteger", target, low, high);
}

template <class Real>
void CuRand<Real>::RandInteger(CuArrayBase<int32>* target, long double low, long double high) {
  for (const long double bound : {low, high}) {
    if (std::floor(bound) != bound || bound < INT32_MIN || bound > INT32_MAX)
      CUMATRIX_THROW << "RandInteger: an array's bounds must be whole and fit in an int32, not "
                     << ParameterText(bound);
  }
  FillFrom<IntegerLaw>(Source(), "RandInteger", SpanOf(*target), RandParameter<double>(low),
                       RandParameter<double>(high));
}

template <class Real>
void CuRand<Real>::Exponential(const Span& target, const Parameter& mean) {
  FillFrom<op::DrawExponential<Real>>(Source(), "RandExponential", target, mean);
}

template <class Real>
void CuRand<Real>::Gamma(const Span& target, const Parameter& shape, const Parameter& scale) {
  FillFrom<GammaLaw<Real>>(Source(), "RandGamma", target, shape, scale);
}

template <class Real>
void CuRand<Real>::Beta(const Span& target, const Parameter& alpha, const Parameter& beta) {
  FillFrom<BetaLaw<Real>>(Source(), "RandBeta", target, alpha, beta);
}

template <class Real>
void CuRand<Real>::LogNormal(const Span& target, const Parameter& mu, const Parameter& sigma) {
  FillFrom<op::DrawLogNormal<Real>>(Source(), "RandLogNormal", target, mu, sigma);
}

template <class Real>
void CuRand<Real>::TruncatedNormal(const Span& target, const Parameter& mean,
                                   const Parameter& stddev, const Parameter& low,
                                   const Parameter& high) {
  FillFrom<TruncatedNormalLaw>(Source(), "RandTruncatedNormal", target, mean, stddev, low, high);
}

template <class Real>
void CuRand<Real>::DropoutMask(const Span& target, const Parameter& p) {
  FillFrom<op::DrawDropoutMask<Real>>(Source(), "RandDropoutMask", target, p);
}

template <class Real>
void CuRand<Real>::Categorical(const internal::Span<int32>& picks, const Span& weights) {
  const Job job(weights, "RandCategorical");
  CheckSameDevice(job.call, picks, weights);
  WithStreams(Source(), job, [&](const RandomSource& source) {
    OnDevice(CuFamily{}, job, [&](auto backend) {
      PickColumns(backend, source, weights, weights.rows, picks.data);
    });
  });
}

template <class Real>
void CuRand<Real>::Multinomial(const Span& counts, const Parameter& n, const Span& weights) {
  const Job job(counts, "RandMultinomial");
  CheckElementwise(job.call, counts, weights);
  if (n.elements) {
    if (n.elements->rows > 1) ThrowMisfit(job.call, counts, *n.elements, "n must be a vector");
    if (!counts.Empty()) CheckOnePer(Axis::kRows, job.call, counts, *n.elements);
  }
  const InOrScalar<Real> trials =
      n.elements ? InOrScalar<Real>(*n.elements)
                 : CheckedNumber<Real>(job.call, BinomialLaw<Real>::kRules[0], n.number);
  WithOwnRows(counts);
  WithStreams(Source(), job, [&](const RandomSource& source) {
    OnDevice(CuFamily{}, job,
             [&](auto backend) { DealMultinomials(backend, source, trials, weights, counts); });
  });
}

template <class Real>
void CuRand<Real>::Permutation(const Span& target) {
  CheckedNumber<Real>("RandPermutation", {"the length", Domain::kCount}, target.cols);
  Permute(Source(), target);
}

template <class Real>
void CuRand<Real>::RandPermutation(CuArrayBase<int32>* target) {
  Permute(Source(), SpanOf(*target));
}

template <class Real>
void CuRand<Real>::RandWords(CuArrayBase<uint32>* target) {
  Draw<CuFamily>(Source(), SpanOf(*target), op::DrawWord{}, Out<uint32>(SpanOf(*target)));
}

#define CUMATRIX_COMPILE_MEMBERS(Real)                                                         \
  template void CuRand<Real>::Binomial(const Span&, const Parameter&, const Parameter&);       \
  template void CuRand<Real>::Poisson(const Span&, const Parameter&);                          \
  template void CuRand<Real>::Integer(const Span&, const Parameter&, const Parameter&);        \
  template void CuRand<Real>::RandInteger(CuArrayBase<int32>*, long double, long double);      \
  template void CuRand<Real>::Exponential(const Span&, const Parameter&);                      \
  template void CuRand<Real>::Gamma(const Span&, const Parameter&, const Parameter&);          \
  template void CuRand<Real>::Beta(const Span&, const Parameter&, const Parameter&);           \
  template void CuRand<Real>::LogNormal(const Span&, const Parameter&, const Parameter&);      \
  template void CuRand<Real>::TruncatedNormal(const Span&, const Parameter&, const Parameter&, \
                                              const Parameter&, const Parameter&);             \
  template void CuRand<Real>::DropoutMask(const Span&, const Parameter&);                      \
  template void CuRand<Real>::Categorical(const internal::Span<int32>&, const Span&);          \
  template void CuRand<Real>::Multinomial(const Span&, const Parameter&, const Span&);         \
  template void CuRand<Real>::Permutation(const Span&);                                        \
  template void CuRand<Real>::RandPermutation(CuArrayBase<int32>*);                            \
  template void CuRand<Real>::RandWords(CuArrayBase<uint32>*);
CUMATRIX_COMPILE_MEMBERS(float)
CUMATRIX_COMPILE_MEMBERS(double)

}  // namespace kaldi
