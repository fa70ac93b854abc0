#include "cudamatrix/expr/cpu/totals.h"

#include <array>
#include <bit>

#include "cudamatrix/expr/cpu/compiled.h"

namespace kaldi::internal::fusion::cpu {
namespace {

template <class How, class Real>
void Merge(const Real* values, int64 count, double* __restrict lanes) {
  for (int64 i = 0; i < count; ++i) lanes[i] = How::Merge(lanes[i], double{values[i]});
}

/// Up to three halvings at a time, which saves stores.
template <class How, int32 kLength, class At>
auto Fold(const At& at) {
  if constexpr (kLength <= 4) {
    return FoldOf<How, kLength, 1>(0, at);
  } else {
    constexpr int32 kLeft = kLength == 8 ? 4 : std::max(kLength / 8, 8);
    std::array<decltype(at(0)), kLeft> left;
    CUMATRIX_KEEP_LOOP
    for (int32 i = 0; i < kLeft; ++i) left[i] = FoldOf<How, kLength / kLeft, kLeft>(i, at);
    return Fold<How, kLeft>([&left](int32 i) { return left[i]; });
  }
}

template <class How, class Real, int32 kPadded = kSegment>
void FoldLines(const Real* values, int64 lines, int64 length, double* __restrict totals) {
  if constexpr (kPadded > 1) {
    if (length <= kPadded / 2)
      return FoldLines<How, Real, kPadded / 2>(values, lines, length, totals);
  }
  if (length == kPadded) {
    for (int64 line = 0; line < lines; ++line, values += kPadded)
      totals[line] = Fold<How, kPadded>([values](int32 i) { return double{values[i]}; });
  } else if constexpr (kPadded > 2) {
    constexpr int32 kHalf = kPadded / 2;
    const auto in_second = static_cast<int32>(length - kHalf);
    for (int64 line = 0; line < lines; ++line, values += length) {
      std::array<double, kHalf> merged;
      if constexpr (kHalf >= 32) {
        for (int32 i = 0; i < kHalf; ++i) merged[i] = values[i];
        Merge<How>(values + kHalf, in_second, merged.data());
      } else {
        CUMATRIX_KEEP_LOOP
        for (int32 i = 0; i < kHalf; ++i) {
          const Real second = i < in_second ? values[kHalf + i] : static_cast<Real>(How::kIdentity);
          merged[i] = How::Merge(double{values[i]}, double{second});
        }
      }
      totals[line] = Fold<How, kHalf>([&merged](int32 i) { return merged[i]; });
    }
  }
}

/// As integers that have the values' order, with NaN beyond the infinities, since g++ vectorises
/// the extremes of those.
template <Reducer kWhich, class Real>
void PickInLines(const Real* values, int64 lines, int64 length, double* __restrict totals) {
  using Key = std::make_signed_t<portable::Bits<Real>>;
  constexpr Key kHighest = std::numeric_limits<Key>::max();
  const auto ordered = [](Key bits) { return bits ^ (bits >> (8 * sizeof(Key) - 1) & kHighest); };
  const auto infinity = std::bit_cast<Key>(portable::kInfinity<Real>);
  for (int64 line = 0; line < lines; ++line, values += length) {
    Key least = kHighest, most = ~kHighest;
    for (int64 i = 0; i < length; ++i) {
      const Key key = ordered(portable::BitCast<Key>(values[i]));
      least = key < least ? key : least;
      most = key > most ? key : most;
    }
    const auto picked = std::bit_cast<Real>(ordered(kWhich == Reducer::kMin ? least : most));
    totals[line] = most > infinity || least < ~infinity ? portable::kNan<Real> : picked;
  }
}

template <Reducer kWhich, class Real>
TotalLoops<Real> Compiled() {
  using How = Merger<kWhich>;
  if constexpr (How::kPicks) {
    return {How::kIdentity, ForThisCpu<Merge<How, Real>>(),
            ForThisCpu<PickInLines<kWhich, Real>>()};
  } else {
    return {How::kIdentity, ForThisCpu<Merge<How, Real>>(), ForThisCpu<FoldLines<How, Real>>()};
  }
}

}  // namespace

template <class Real>
const TotalLoops<Real>& LoopsOf(Reducer reducer) {
  using enum Reducer;
  static const std::array loops{Compiled<kSum, Real>(), Compiled<kSum, Real>(),
                                Compiled<kProduct, Real>(), Compiled<kMin, Real>(),
                                Compiled<kMax, Real>()};
  return loops[static_cast<size_t>(reducer)];
}
template const TotalLoops<float>& LoopsOf(Reducer);
template const TotalLoops<double>& LoopsOf(Reducer);

void FoldRows(Reducer reducer, Extent extent, double* rows) {
  const auto merge = LoopsOf<double>(reducer).merge;
  for (int64 count = extent.rows; count > 1;) {
    const auto half = static_cast<int64>(std::bit_ceil<uint64>(count) / 2);
    merge(rows + half * extent.cols, (count - half) * extent.cols, rows);
    count = half;
  }
}

}  // namespace kaldi::internal::fusion::cpu
