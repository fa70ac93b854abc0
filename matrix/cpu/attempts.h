// TryStrip gives each element of a strip what its sampler's Try would. Where one loop would pay for
// both sides of a branch, or could not be vectorised, the attempt is taken in steps.
#pragma once

#include "kernels/random/continuous.h"
#include "kernels/random/counts.h"
#include "matrix/cpu/strip.h"

namespace kaldi::internal {

struct HypergeometricSampler;
struct NegativeBinomialSampler;

namespace cpu {

template <class Sampler, class Real>
void TryStrip(Strip<Sampler, Real>& strip) {
  strip.ForEach(
      [&](int64 i, Sampler sampler, const uint32* words) { strip.Note(i, sampler.Try(words)); });
}

void TryStrip(Strip<IntegerSampler, double>& strip);
void TryStrip(Strip<TruncatedNormalSampler, double>& strip);
void TryStrip(Strip<HypergeometricSampler, double>& strip);
void TryStrip(Strip<NegativeBinomialSampler, double>& strip);

/// InvertRoughly, for a strip. All take their strides together, until the last has ended.
class RoughWalks {
 public:
  /// Every lane needs one.
  void Start(int64 i, MassWalk<float> walk, const uint32* words) {
    growths_[i] = walk.growth;
    odds_[i] = walk.odds;
    Set(i, RoughInversion::Start(walk, UniformVariate<float>::Convert(words)));
  }
  void Run(int64 count);
  Trial<int32> Result(int64 i) const { return At(i).Result(); }

 private:
  RoughInversion At(int64 i) const { return {masses_[i], rests_[i], counts_[i], least_rests_[i]}; }
  void Set(int64 i, RoughInversion inversion) {
    masses_[i] = inversion.mass;
    rests_[i] = inversion.rest;
    counts_[i] = inversion.count;
    least_rests_[i] = inversion.least_rest;
  }

  alignas(64) StripRow<float> growths_, odds_, masses_, rests_;
  StripRow<int32> counts_;
  StripRow<uint32> least_rests_;
};

/// CountSampler::TryRoughWalk. It reads only the first row of words.
template <class Sampler, class Real>
void TryRoughWalks(Strip<Sampler, Real>& strip) {
  RoughWalks walks;
  strip.ForEachSharingSampler([&](int64 i, Sampler sampler, const uint32* words) {
    walks.Start(i, sampler.RoughWalk(), words);
  });
  walks.Run(strip.count);
  strip.ForEach([&](int64 i, Sampler sampler, const uint32* /*words*/) {
    Trial<int32> k = walks.Result(i);
    strip.Note(i, {sampler.Result(static_cast<Real>(k.value)), k.accepted});
  });
}

/// StandardGamma::TryUnshrunk<true>, for a strip.
template <class Real>
struct UnshrunkGammas {
  alignas(64) StripRow<Real> shapes, values;
  alignas(64) StripRow<Flag> accepted;

  /// Returns whether any of them shrinks.
  bool Try(const WordRow* words, int64 count, bool has_one_shape);
};

template <class Sampler, class Real>
requires(Sampler::kGammas > 0) void TryStrip(Strip<Sampler, Real>& strip) {
  UnshrunkGammas<Real> gammas[Sampler::kGammas];
  strip.ForEach([&](int64 i, Sampler sampler, const uint32* /*words*/) {
    CUMATRIX_UNROLL
    for (int g = 0; g < Sampler::kGammas; ++g) gammas[g].shapes[i] = sampler.Gamma(g).shape;
  });
  bool any_shrinks = false;
  for (int g = 0; g < Sampler::kGammas; ++g) {
    any_shrinks |= gammas[g].Try(strip.words + g * StandardGamma<Real>::kWords, strip.count,
                                 strip.has_one_sampler);
  }
  const auto finish = [&]<bool kMayShrink>(std::bool_constant<kMayShrink>) {
    strip.ForEach([&](int64 i, Sampler sampler, const uint32* words) {
      Real unshrunk[Sampler::kGammas];
      CUMATRIX_UNROLL
      for (int g = 0; g < Sampler::kGammas; ++g) unshrunk[g] = gammas[g].values[i];
      strip.Note(i, sampler.template FromGammas<kMayShrink>(unshrunk, words));
      CUMATRIX_UNROLL
      for (const auto& gamma : gammas) strip.accepted[i] &= gamma.accepted[i];
    });
  };
  any_shrinks ? finish(std::true_type{}) : finish(std::false_type{});
}

}  // namespace cpu
}  // namespace kaldi::internal
