#include "matrix/cpu/attempts.h"

#include <algorithm>

#include "kernels/random/hypergeometric.h"
#include "kernels/random/unbounded-counts.h"
#include "matrix/cpu/variates.h"

namespace kaldi::internal::cpu {
namespace {

int64 CountFlags(const StripRow<Flag>& flags, int64 count) {
  return std::accumulate(flags.begin(), flags.begin() + count, Flag{0}, std::plus<Flag>{});
}

// NegativeBinomialSampler::TryPoisson, for a strip.
void TryPoissons(Strip<NegativeBinomialSampler, double>& strip, const StripRow<double>& means) {
  using Sampler = NegativeBinomialSampler;
  using Poisson = PoissonSampler<double>;
  const auto words_at = [&](int64 i) {
    return WordsAt<Poisson::kWords>(strip.words + GammaSampler<double>::kWords, i);
  };
  alignas(64) StripRow<Flag> walks, is_decided;
  ForEachLane(strip.count, [&](int64 i) {
    walks[i] = Poisson(means[i]).Walks() ? 1 : 0;
    is_decided[i] = 0;
    strip.Note(i, {0, false});
  });
  // A method that few elements use costs less one by one.
  const int64 walkers = CountFlags(walks, strip.count), few = strip.count / 8;
  if (strip.count - walkers > few) {
    ForEachLane(strip.count, [&](int64 i) {
      Words<Poisson::kWords> words = words_at(i);
      strip.Note(i, Sampler::TryHat(Poisson(std::max(means[i], kLeastMeanOfHat)),
                                    Sampler::Level(words.at), words.at));
      is_decided[i] = walks[i] ^ 1;
    });
  }
  if (walkers > few) {
    RoughWalks rough;
    ForEachLane(strip.count, [&](int64 i) {
      const double mean = means[i];
      rough.Start(i, Poisson(Poisson(mean).Walks() ? mean : 0).RoughWalk(), words_at(i).at);
    });
    rough.Run(strip.count);
    ForEachLane(strip.count, [&](int64 i) {
      Trial<int32> trial = rough.Result(i);
      const Flag is_kept = Sampler::Level(words_at(i).at) < 1 ? 1 : 0,
                 is_sure = trial.accepted ? 1 : 0;
      const double under_hat = strip.values[i];
      strip.values[i] = Poisson(means[i]).Walks() ? trial.value : under_hat;
      strip.accepted[i] = (walks[i] & is_kept) | (~walks[i] & strip.accepted[i]);
      is_decided[i] |= walks[i] & (is_sure | ~is_kept);
    });
  }
  ForEachUnflagged(is_decided.data(), strip.count, [&](int64 i) {
    strip.Note(i, Sampler::TryPoisson(Poisson(means[i]), words_at(i).at));
  });
}

// The attempts of the elements that walk. They step together while many go on.
void TryWalks(Strip<HypergeometricSampler, double>& strip, const StripRow<double>& squared_masses) {
  using Sampler = HypergeometricSampler;
  alignas(64) StripRow<double> masses, rests, steps;
  alignas(64) StripRow<Flag> has_ended;
  strip.ForEach([&](int64 i, Sampler sampler, const uint32* words) {
    const double mass = std::sqrt(squared_masses[i]);
    const double rest = sampler.Count().Walks() ? UniformVariate<double>::Convert(words) - mass : 0;
    masses[i] = mass;
    rests[i] = rest;
    steps[i] = 0;
    has_ended[i] = rest > 0 ? 0 : 1;
  });
  const int64 few = std::max(strip.count / 8, kStripLanes / 2);
  int k = 0;
  for (; k < kMostSteps && strip.count - CountFlags(has_ended, strip.count) > few; ++k) {
    strip.ForEachSharingSampler([&, k](int64 i, Sampler sampler, const uint32* /*words*/) {
      double mass = masses[i], rest = rests[i];
      steps[i] += rest > 0 ? 1.0 : 0.0;
      sampler.Count().Step(k, mass, rest);
      masses[i] = rest > 0 ? mass : 0;  // Or it might become denormal, which is slow on some CPUs.
      rests[i] = rest;
      has_ended[i] = rest > 0 ? 0 : 1;
    });
  }
  ForEachUnflagged(has_ended.data(), strip.count, [&](int64 i) {
    steps[i] = strip.SamplerAt(i).Count().WalkOn(k, masses[i], rests[i]);
  });
  strip.ForEach([&](int64 i, Sampler sampler, const uint32* /*words*/) {
    Trial<double> walked = sampler.FinishWalk(steps[i]);
    const double under_hat = strip.values[i];
    const Flag walks = sampler.Count().Walks() ? 1 : 0, is_kept = walked.accepted ? 1 : 0;
    strip.values[i] = sampler.Count().Walks() ? walked.value : under_hat;
    strip.accepted[i] = (walks & is_kept) | (~walks & strip.accepted[i]);
  });
}

}  // namespace

void RoughWalks::Run(int64 count) {
  const auto take_strides = [](RoughWalks* walks, int64 lanes) {
    uint32 unended = 1;
    for (int stride = 0; stride < RoughInversion::kStrides && unended > 0; ++stride) {
      unended = 0;
      for (int64 i = 0; i < lanes; ++i) {
        RoughInversion inversion = walks->At(i);
        float rests[RoughInversion::kStride];
        inversion.TakeStride(stride, walks->growths_[i], walks->odds_[i], rests);
        inversion.Tally(rests);
        walks->Set(i, inversion);
        unended += inversion.HasEnded() ? 0 : 1;
      }
    }
  };
  RunApart(take_strides, this, InWholeLanes(count));
}

template <class Real>
bool UnshrunkGammas<Real>::Try(const WordRow* words, int64 count, bool has_one_shape) {
  using Gamma = StandardGamma<Real>;
  alignas(64) StripRow<Real> logs;
  ConvertToLogs(words, InWholeLanes(count), logs.data());
  const auto squeeze = [this, words, &logs](int64 i, Gamma gamma) {
    Trial<Real> trial =
        gamma.template FinishUnshrunk<false>(logs[i], WordsAt<Gamma::kWords>(words, i).at);
    values[i] = trial.value;
    accepted[i] = trial.accepted ? 1 : 0;
  };
  if (has_one_shape) {
    ForEachLane(count, [squeeze, shape = shapes[0]](int64 i) { squeeze(i, {shape}); });
  } else {
    ForEachLane(count, [squeeze, this](int64 i) { squeeze(i, {shapes[i]}); });
  }
  ForEachUnflagged(accepted.data(), count, [&](int64 i) {
    const Words<Gamma::kWords> own = WordsAt<Gamma::kWords>(words, i);
    accepted[i] = Gamma{shapes[i]}.template FinishUnshrunk<true>(logs[i], own.at).accepted ? 1 : 0;
  });
  return std::any_of(shapes.begin(), shapes.begin() + (has_one_shape ? 1 : count),
                     [](Real shape) { return Gamma{shape}.Shrinks(); });
}

template struct UnshrunkGammas<float>;
template struct UnshrunkGammas<double>;

// AVX2 has no products of 64 bits.
void TryStrip(Strip<IntegerSampler, double>& strip) {
  if (!strip.has_one_sampler)
    return strip.TryOneByOne(
        [](IntegerSampler sampler, const uint32* words) { return sampler.Try(words); });
  strip.TryOneByOne([sampler = strip.SamplerAt(0)](IntegerSampler /*same*/, const uint32* words) {
    return sampler.Try(words);
  });
}

// Its branches keep it from being vectorised.
void TryStrip(Strip<TruncatedNormalSampler, double>& strip) {
  strip.TryOneByOne(
      [](TruncatedNormalSampler sampler, const uint32* words) { return sampler.Try(words); });
}

void TryStrip(Strip<HypergeometricSampler, double>& strip) {
  using Sampler = HypergeometricSampler;
  alignas(64) StripRow<double> squared_masses;
  if (strip.has_one_sampler && strip.SamplerAt(0).Count().Walks()) {
    double of_zero = 0;
    RunSerially([&] { of_zero = strip.SamplerAt(0).Begin(strip.WordsOf(0).at); });
    ForEachLane(strip.count, [&, of_zero](int64 i) {
      squared_masses[i] = of_zero;
      strip.Note(i, {0, false});
    });
    return TryWalks(strip, squared_masses);
  }
  alignas(64) StripRow<Flag> walks;
  // The masses are most of the work, so a short strip skips half of the spare lanes.
  std::fill(squared_masses.begin() + strip.count,
            squared_masses.begin() + InWholeLanes(strip.count), 0);
  strip.ForEachSharingSampler<kStripLanes / 2>([&](int64 i, Sampler sampler, const uint32* words) {
    squared_masses[i] = sampler.Begin(words);
  });
  strip.ForEachSharingSampler([&](int64 i, Sampler sampler, const uint32* words) {
    strip.Note(i, sampler.FinishHat(squared_masses[i], words));
    walks[i] = sampler.Count().Walks() ? 1 : 0;
  });
  if (CountFlags(walks, strip.count) > 0) TryWalks(strip, squared_masses);
}

void TryStrip(Strip<NegativeBinomialSampler, double>& strip) {
  using Sampler = NegativeBinomialSampler;
  UnshrunkGammas<double> gammas;
  strip.ForEach([&](int64 i, Sampler sampler, const uint32* /*words*/) {
    gammas.shapes[i] = sampler.Mixer().shape;
  });
  alignas(64) StripRow<double> means;
  const auto find_means = [&]<bool kMayShrink>(std::bool_constant<kMayShrink>) {
    strip.ForEach([&](int64 i, Sampler sampler, const uint32* words) {
      const double mean = sampler.MeanOfPoisson(
          sampler.Mixer().FromGammas<kMayShrink>(&gammas.values[i], words).value);
      means[i] = mean > 0 ? mean : 0;  // A rejected gamma may be negative.
    });
  };
  gammas.Try(strip.words, strip.count, strip.has_one_sampler) ? find_means(std::true_type{})
                                                              : find_means(std::false_type{});
  TryPoissons(strip, means);
  ForEachLane(strip.count, [&](int64 i) { strip.accepted[i] &= gammas.accepted[i]; });
}

}  // namespace kaldi::internal::cpu
