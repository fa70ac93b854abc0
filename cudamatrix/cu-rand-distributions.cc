// The members of CuRand that take parameters, and give a value for each element.
#include <array>

#include "cudamatrix/distribution-table.h"
#include "cudamatrix/element-draws.h"
#include "cudamatrix/stream-fills.h"
#include "matrix/random/fills.h"

namespace kaldi {
namespace internal {
namespace {

/// Each parameter as an operand, and then unused ones.
template <class Real>
std::array<InOrScalar<Real>, kMostDistributionParameters> CheckedOperands(
    const DistributionEntry& entry, const Layout& target,
    std::span<const RandParameter<Real>> parameters) {
  const InOrScalar<Real> unused(Real{0});
  std::array operands{unused, unused, unused, unused};
  ParameterValues numbers{};
  bool are_all_numbers = true;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const RandParameter<Real>& given = parameters[i];
    const Rule& rule = entry.rules[i];
    if (given.elements) {
      CheckElementwise(entry.call, target, *given.elements);
      operands[i] = InOrScalar<Real>(*given.elements);
      are_all_numbers = false;
      continue;
    }
    operands[i] = CheckedNumber<Real>(entry.call, rule, given.number);
    numbers[i] = operands[i].scalar;
    if (rule.is_at_least_previous && !parameters[i - 1].elements &&
        given.number < parameters[i - 1].number) {
      CUMATRIX_THROW << entry.call << ": "
                     << OutOfOrder(entry.rules[i - 1], parameters[i - 1].number, rule,
                                   given.number);
    }
  }
  if (are_all_numbers && !entry.AllowsTogether(numbers))
    CUMATRIX_THROW << entry.call << ": " << entry.ObjectionTo(numbers);
  return operands;
}

}  // namespace

template <class Real>
void FillElements(Generator& generator, DistributionId distribution, const Span<Real>& target,
                  std::span<const RandParameter<Real>> parameters) {
  const DistributionEntry& entry = EntryOf(distribution);
  const Out<Real> output(target);
  std::array operands = CheckedOperands(entry, target, parameters);
  // Rounded to float, a survival of 0.9999999 would kill a fifth too many.
  if (portable::kIsFloat<Real> && distribution == DistributionId::kBinomial &&
      parameters[1].number > 0.5) {
    distribution = DistributionId::kSurvivors;
    operands[1].scalar = static_cast<Real>(1 - parameters[1].number);
  }
  const auto draw = [&]<class Backend>(Backend backend, const RandomSource& source) {
    DrawElements<Backend, Real>(backend, distribution, source, target.Shape(), operands, output);
  };
  TakesEngineWords(distribution)
      ? WithWords(generator, {target, "a random fill"}, draw)
      : WithStreams<KeyUse::kOneSample>(generator, {target, entry.call}, draw);
}

void FillCounts(Generator& generator, DistributionId distribution, const Span<int64>& target,
                std::span<const RandParameter<double>> parameters) {
  const DistributionEntry& entry = EntryOf(distribution);
  const std::array operands = CheckedOperands(entry, target, parameters);
  WithStreams<KeyUse::kOneSample>(
      generator, {target, entry.call}, [&](auto backend, const RandomSource& source) {
        DrawCounts(backend, distribution, source, target.Shape(), operands, Out<int64>(target));
      });
}

void FillLongIntegers(Generator& generator, const Span<int64>& target, int64 low, int64 high) {
  constexpr auto kMost = static_cast<int64>(kLargestCount<double>);
  if (-kMost <= low && low <= high && high <= kMost)
    return FillCounts(generator, DistributionId::kInteger, target,
                      std::array<RandParameter<double>, 2>{low, high});
  WithStreams(generator, {target, "RandInteger"}, [&](auto backend, const RandomSource& source) {
    DrawLongIntegers(backend, source, target.Shape(), low, high, Out<int64>(target));
  });
}

}  // namespace internal

using namespace internal;

template <class Real>
void CuRand<Real>::Fill(DistributionId distribution, const Span& target,
                        std::initializer_list<Parameter> parameters) {
  FillElements<Real>(Source(), distribution, target, parameters);
}

template <class Real>
void CuRand<Real>::RandInteger(CuArrayBase<int32>* target, long double low, long double high) {
  for (const long double bound : {low, high}) {
    if (std::floor(bound) != bound || bound < INT32_MIN || bound > INT32_MAX)
      CUMATRIX_THROW << "RandInteger: an array's bounds must be whole and fit in an int32, not "
                     << ParameterText(bound);
  }
  const internal::Span<int32>& span = SpanOf(*target);
  const auto operands = CheckedOperands<double>(EntryOf(DistributionId::kInteger), span,
                                                std::array<RandParameter<double>, 2>{low, high});
  WithStreams<KeyUse::kOneSample>(Source(), {span, "RandInteger"},
                                  [&](auto backend, const RandomSource& source) {
                                    DrawIntegers(backend, source, span.Shape(), operands[0].scalar,
                                                 operands[1].scalar, Out<int32>(span));
                                  });
}

template <class Real>
void CuRand<Real>::RandInteger(CuArrayBase<int64>* target, int64 low, int64 high) {
  if (high < low)
    CUMATRIX_THROW << "RandInteger: high (" << high << ") is below low (" << low << ')';
  FillLongIntegers(Source(), SpanOf(*target), low, high);
}

template <class Real>
void CuRand<Real>::RandWords(CuArrayBase<uint32>* target) {
  Draw<CuTraits>(Source(), SpanOf(*target), op::DrawWord{}, Out<uint32>(SpanOf(*target)));
}

#define CUMATRIX_INSTANTIATE(Real)                                                                 \
  template void internal::FillElements(Generator&, DistributionId, const internal::Span<Real>&,    \
                                       std::span<const RandParameter<Real>>);                      \
  template void CuRand<Real>::Fill(DistributionId, const Span&, std::initializer_list<Parameter>); \
  template void CuRand<Real>::RandInteger(CuArrayBase<int32>*, long double, long double);          \
  template void CuRand<Real>::RandInteger(CuArrayBase<int64>*, int64, int64);                      \
  template void CuRand<Real>::RandWords(CuArrayBase<uint32>*);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi
