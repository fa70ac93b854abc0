// TryStrip gives each element of a strip what its law's Try would. Where one loop would pay for
// both sides of a branch, or could not be vectorised, the attempt is taken in steps.
#pragma once

#include "kernels/random/continuous.h"
#include "kernels/random/counts.h"
#include "matrix/cpu/strip.h"

namespace kaldi::internal {

struct HypergeometricLaw;
struct NegativeBinomialLaw;

namespace cpu {

template <class Law, class Real>
void TryStrip(Strip<Law, Real>& strip) {
  strip.ForEach([&](int64 i, Law law, const uint32* words) { strip.Note(i, law.Try(words)); });
}

void TryStrip(Strip<IntegerLaw, double>& strip);
void TryStrip(Strip<TruncatedNormalLaw, double>& strip);
void TryStrip(Strip<HypergeometricLaw, double>& strip);
void TryStrip(Strip<NegativeBinomialLaw, double>& strip);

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

/// CountLaw::TryRoughWalk. It reads only the first row of words.
template <class Law, class Real>
void TryRoughWalks(Strip<Law, Real>& strip) {
  RoughWalks walks;
  strip.ForEachSharingLaw(
      [&](int64 i, Law law, const uint32* words) { walks.Start(i, law.RoughWalk(), words); });
  walks.Run(strip.count);
  strip.ForEach([&](int64 i, Law law, const uint32* /*words*/) {
    Trial<int32> k = walks.Result(i);
    strip.Note(i, {law.Result(static_cast<Real>(k.value)), k.accepted});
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

template <class Law, class Real>
requires(Law::kGammas > 0) void TryStrip(Strip<Law, Real>& strip) {
  UnshrunkGammas<Real> gammas[Law::kGammas];
  strip.ForEach([&](int64 i, Law law, const uint32* /*words*/) {
    CUMATRIX_UNROLL
    for (int g = 0; g < Law::kGammas; ++g) gammas[g].shapes[i] = law.Gamma(g).shape;
  });
  bool any_shrinks = false;
  for (int g = 0; g < Law::kGammas; ++g) {
    any_shrinks |= gammas[g].Try(strip.words + g * StandardGamma<Real>::kWords, strip.count,
                                 strip.has_one_law);
  }
  const auto finish = [&]<bool kMayShrink>(std::bool_constant<kMayShrink>) {
    strip.ForEach([&](int64 i, Law law, const uint32* words) {
      Real unshrunk[Law::kGammas];
      CUMATRIX_UNROLL
      for (int g = 0; g < Law::kGammas; ++g) unshrunk[g] = gammas[g].values[i];
      strip.Note(i, law.template FromGammas<kMayShrink>(unshrunk, words));
      CUMATRIX_UNROLL
      for (const auto& gamma : gammas) strip.accepted[i] &= gamma.accepted[i];
    });
  };
  any_shrinks ? finish(std::true_type{}) : finish(std::false_type{});
}

}  // namespace cpu
}  // namespace kaldi::internal
