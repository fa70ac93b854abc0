// The CPU's Sample regroups attempts and takes them in steps. Each element must still get what a
// plain loop gives.
#include <random>

#include "kernels/random/samplers.h"
#include "matrix/patterns.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

using namespace internal;

/// A parameter is spread evenly over the logarithms from `least` to `most`.
struct Spread {
  double least, most = least;
};

template <class Sampler, class Real>
Real PlainDraw(const RandomSource& source, int64 element, Arguments<Sampler, Real> arguments) {
  if (!arguments.AreValid()) return portable::kNan<Real>;
  const Sampler sampler = arguments.ToSampler();
  RandStream stream = source.StreamOf(element);
  if constexpr (kIsCountSampler<Sampler>) {
    if (sampler.Walks()) {
      const uint64 index = source.first_element + element;
      RandStream::Block block = stream.NextBlock();
      block.at[0] = Philox(source.KeyOfStreams(), kLeadingSubsequence, index / 4).at[index % 4];
      if (const Trial<Real> trial = sampler.Try(block.at); trial.accepted) return trial.value;
    }
  }
  return static_cast<Real>(DrawFrom(sampler, &stream));
}

template <class Sampler, class Real, size_t... kPlaces>
void CheckFill(Extent extent, const Spread* spreads, std::index_sequence<kPlaces...> /*places*/) {
  const int64 size = extent.rows * extent.cols, stride = extent.cols + 3;
  std::mt19937 twister(1);
  std::vector<Real> parameters[sizeof...(kPlaces)];
  const auto operand = [&](size_t p) {
    const auto [least, most] = spreads[p];
    parameters[p].assign(size, static_cast<Real>(least));
    InOrScalar<Real> given(parameters[p][0]);
    if (least == most) return given;
    for (Real& x : parameters[p]) {
      x = static_cast<Real>(least * std::pow(most / least, twister() * 0x1p-32));
      if (!IsIn<Real>(Sampler::kRules[p].domain, x)) x = std::floor(x);
    }
    if (size > 100) parameters[p][100 - p] = portable::kNan<Real>;
    given.data = parameters[p].data();
    given.stride = static_cast<uint32>(extent.cols);
    return given;
  };
  const InOrScalar<Real> operands[] = {operand(kPlaces)...};
  // A long fill's streams carry into their high word.
  const RandomSource source{RandEngine::kPhilox, {}, 7, 3, (int64{5} << 32) - 1301};
  std::vector<Real> target(extent.rows * stride, -7), expected = target;
  Cpu::Sample<Sampler>(source, extent, Out<Real>(target.data(), stride), operands[kPlaces]...);
  for (int64 i = 0; i < size; ++i) {
    expected[i / extent.cols * stride + i % extent.cols] =
        PlainDraw<Sampler, Real>(source, i, {{parameters[kPlaces][i]...}});
  }
  for (size_t i = 0; i < target.size(); ++i) {
    ASSERT_EQ(portable::BitCast<portable::Bits<Real>>(target[i]),
              portable::BitCast<portable::Bits<Real>>(expected[i]))
        << "at " << i << " of " << size;
  }
}

template <class Sampler, class Real>
void Check(std::initializer_list<std::array<Spread, kParameterCount<Sampler>>> cases) {
  for (const auto& spreads : cases) {
    SCOPED_TRACE(std::string(Sampler::kRules[0].name) + " from " +
                 std::to_string(spreads[0].least));
    for (const Extent extent : {Extent{1, 1}, {1, 17}, {1, 257}, {29, 113}})
      CheckFill<Sampler, Real>(extent, spreads.data(),
                               std::make_index_sequence<kParameterCount<Sampler>>{});
  }
}

TEST(CpuSample, GammasShrinkOrNot) {
  InBothPrecisions([]<class Real>(Real) {
    const Spread large{3}, small{0.3}, mixed{0.1, 50}, seldom_small{0.99, 50};
    Check<GammaSampler<Real>, Real>({{large, small},
                                     {small, large},
                                     {mixed, mixed},
                                     {seldom_small, large},
                                     {Spread{-1}, large}});
    Check<BetaSampler<Real>, Real>({{large, large}, {large, small}, {mixed, mixed}});
    Check<NoncentralChiSquareSampler<Real>, Real>({{large, large}, {mixed, mixed}});
    Check<FSampler<Real>, Real>({{large, large}, {large, small}, {mixed, mixed}});
    Check<NoncentralFSampler<Real>, Real>({{large, large, small}, {mixed, mixed, mixed}});
  });
}

TEST(CpuSample, CountsWalkOrUseAHat) {
  InBothPrecisions([]<class Real>(Real) {
    const Spread chance{0.3}, chances{0.01, 1}, five{5}, many{300}, few_to_many{1, 1e4};
    Check<BinomialSampler<Real>, Real>({{five, chance}, {many, chance}, {few_to_many, chances}});
    Check<PoissonSampler<Real>, Real>({{Spread{0}}, {Spread{19.9}}, {many}, {few_to_many}});
    Check<IntegerSampler, Real>({{five, many}, {five, few_to_many}});
    Check<NegativeBinomialSampler, Real>(
        {{five, chance}, {Spread{16}, chance}, {chance, chance}, {few_to_many, chances}});
    Check<HypergeometricSampler, Real>({{many, many, Spread{30}},
                                        {many, many, many},
                                        {Spread{0}, Spread{0}, Spread{0}},
                                        {few_to_many, few_to_many, Spread{1, 500}}});
  });
}

}  // namespace
}  // namespace kaldi::test
