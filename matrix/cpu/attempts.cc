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

// The Poisson's part of the attempts whose gamma is accepted.
void TryPoissons(Strip<NegativeBinomialLaw, double>& strip, const StripRow<double>& means) {
  using Law = NegativeBinomialLaw;
  using Poisson = PoissonLaw<double>;
  const auto words_at = [&](int64 i) {
    return WordsAt<Poisson::kWords>(strip.words + GammaLaw<double>::kWords, i);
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
      strip.Note(i, Law::TryHat(Poisson(std::max(means[i], kLeastMeanOfHat)), words_at(i).at));
      is_decided[i] = walks[i] ^ 1;
    });
  }
  if (walkers > few) {
    ForEachLane(strip.count, [&](int64 i) {
      Words<Poisson::kWords> words = words_at(i);
      Trial<double> trial =
          Poisson(std::min(means[i], kLeastMeanOfHat)).TryRoughWalk<false>(words.at);
      const Flag is_kept = Law::Level(words.at) < 1 ? 1 : 0, is_sure = trial.accepted ? 1 : 0;
      const double under_hat = strip.values[i];
      strip.values[i] = Poisson(means[i]).Walks() ? trial.value : under_hat;
      strip.accepted[i] = (walks[i] & is_kept) | (~walks[i] & strip.accepted[i]);
      is_decided[i] |= walks[i] & (is_sure | ~is_kept);
    });
  }
  ForEachUnflagged(is_decided.data(), strip.count, [&](int64 i) {
    strip.Note(i, Law::TryPoisson(Poisson(means[i]), words_at(i).at));
  });
}

}  // namespace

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
void TryStrip(Strip<IntegerLaw, double>& strip) {
  if (!strip.has_one_law)
    return strip.TryOneByOne([](IntegerLaw law, const uint32* words) { return law.Try(words); });
  strip.TryOneByOne(
      [law = strip.LawAt(0)](IntegerLaw /*same*/, const uint32* words) { return law.Try(words); });
}

void TryStrip(Strip<TruncatedNormalLaw, double>& strip) {
  strip.TryOneByOne([](TruncatedNormalLaw law, const uint32* words) { return law.Try(words); });
}

void TryStrip(Strip<HypergeometricLaw, double>& strip) {
  using Law = HypergeometricLaw;
  alignas(64) StripRow<double> squared_masses;
  alignas(64) StripRow<Flag> is_under_hat;
  if (strip.has_one_law && strip.LawAt(0).Count().Walks()) {
    RunSerially([&] { squared_masses.fill(strip.LawAt(0).Begin(strip.WordsOf(0).at)); });
    is_under_hat.fill(0);
  } else {
    strip.ForEachSharingLaw(
        [&](int64 i, Law law, const uint32* words) { squared_masses[i] = law.Begin(words); });
    strip.ForEachSharingLaw([&](int64 i, Law law, const uint32* words) {
      strip.Note(i, law.FinishHat(squared_masses[i], words));
      is_under_hat[i] = law.Count().Walks() ? 0 : 1;
    });
  }
  ForEachUnflagged(is_under_hat.data(), strip.count, [&](int64 i) {
    strip.Note(i, strip.LawAt(i).FinishWalk(squared_masses[i], strip.WordsOf(i).at));
  });
}

void TryStrip(Strip<NegativeBinomialLaw, double>& strip) {
  using Law = NegativeBinomialLaw;
  UnshrunkGammas<double> gammas;
  strip.ForEach(
      [&](int64 i, Law law, const uint32* /*words*/) { gammas.shapes[i] = law.Mixer().shape; });
  alignas(64) StripRow<double> means;
  const auto find_means = [&]<bool kMayShrink>(std::bool_constant<kMayShrink>) {
    strip.ForEach([&](int64 i, Law law, const uint32* words) {
      const double mean =
          law.MeanOfPoisson(law.Mixer().FromGammas<kMayShrink>(&gammas.values[i], words).value);
      means[i] = mean > 0 ? mean : 0;  // A rejected gamma may be negative.
    });
  };
  gammas.Try(strip.words, strip.count, strip.has_one_law) ? find_means(std::true_type{})
                                                          : find_means(std::false_type{});
  TryPoissons(strip, means);
  ForEachLane(strip.count, [&](int64 i) { strip.accepted[i] &= gammas.accepted[i]; });
}

}  // namespace kaldi::internal::cpu
