// Random operands on views of many shapes and strides, to compare with plain loops in long double.
#pragma once

#include <random>

#include "tests/support/framed.h"

namespace kaldi::test {

using Exact = long double;

// They straddle the edges of packs, warps, tiles and chunks. They reach the split reductions, and
// rows that are short, long, and too long to hold.
constexpr std::pair<int32, int32> kShapes[] = {{1, 1},    {1, 7},     {5, 1},    {3, 4},
                                               {33, 17},  {68, 132},  {65, 127}, {5, 2052},
                                               {3, 4100}, {4500, 12}, {2, 40004}};
constexpr MatrixTransposeType kOrientations[] = {kNoTrans, kTrans};

template <class Real>
std::vector<Real> RandomValues(int32 count, int seed) {
  std::mt19937 twister(seed);
  std::uniform_real_distribution<float> uniform(-4, 4);
  std::vector<Real> values(count);
  for (Real& value : values) value = static_cast<Real>(uniform(twister) * (1 + 0x1p-30));
  return values;
}

/// `scale` is the size of the terms, to which rounding errors are proportional. NaN and the
/// infinities must be met exactly.
template <class Real>
void ExpectNear(const std::vector<Real>& actual, int32 width, Exact scale,
                const std::function<Exact(int32, int32)>& expected) {
  using Limits = std::numeric_limits<Real>;
  for (int32 i = 0; i < static_cast<int32>(actual.size()); ++i) {
    const Exact exact = expected(i / width, i % width);
    const Exact allowed = 8 * Limits::epsilon() * (std::abs(exact) + scale) + Limits::denorm_min();
    const bool matches =
        std::isfinite(static_cast<Real>(exact))
            ? std::abs(actual[i] - exact) <= allowed
            : actual[i] == static_cast<Real>(exact) || (std::isnan(actual[i]) && std::isnan(exact));
    ASSERT_TRUE(matches) << "element " << i << " is " << actual[i] << ", not " << exact;
  }
}

template <class Real>
void ExpectNear(Real actual, Exact scale, Exact expected) {
  ExpectNear<Real>({actual}, 1, scale, [=](int32, int32) { return expected; });
}

/// A random view, with a copy of its first values on the host.
template <class Real>
struct Sample : Framed<Real> {
  Sample(int32 rows, int32 cols, Margins margins, int seed)
      : Sample(RandomValues<Real>(rows * cols, seed), cols, margins) {}
  Sample(const std::vector<Real>& values, int32 cols, Margins margins)
      : Framed<Real>(values, cols, margins), first(values), width(cols) {}

  Exact operator()(int32 r, int32 c) const { return first[r * width + c]; }
  Exact operator()(int32 i) const { return first[i]; }
  Exact At(MatrixTransposeType trans, int32 r, int32 c) const {
    return trans == kTrans ? (*this)(c, r) : (*this)(r, c);
  }
  CuSubVector<Real> Vector() const { return this->view.Row(0); }

  /// Checks the values, and then puts the first ones back.
  void Expect(Exact scale, const std::function<Exact(int32, int32)>& expected) {
    ExpectNear(this->Values(), width, scale, expected);
    this->view.CopyFromMat(AsMatrix(first, width));
  }

  std::vector<Real> first;
  int32 width;
};

template <class Real>
struct Case {
  int32 rows, cols;
  Margins margins;
  Sample<Real> y{rows, cols, margins, 1}, x{rows, cols, margins, 2};

  Sample<Real> Another(int seed, MatrixTransposeType trans = kNoTrans) const {
    return {trans == kTrans ? cols : rows, trans == kTrans ? rows : cols, margins, seed};
  }
  Sample<Real> Line(int32 length, int seed) const { return {1, length, margins, seed}; }
  /// Floats are summed in double, so their error does not grow with the count.
  static Exact ScaleOfSum(int32 count) { return std::is_same_v<Real, float> ? 1 : 16 * count; }
};

template <class Body>
void ForEachCase(const Body& body) {
  InBothPrecisions([&]<class Real>(Real) {
    for (const auto& [rows, cols] : kShapes) {
      for (const Margins margins : kMargins) {
        SCOPED_TRACE(Describe(rows, cols, margins));
        Case<Real> operands{rows, cols, margins};
        body(operands);
        if (testing::Test::HasFailure()) return;
      }
    }
  });
}

inline Exact SumTo(int32 count, const std::function<Exact(int32)>& term) {
  Exact sum = 0;
  for (int32 i = 0; i < count; ++i) sum += term(i);
  return sum;
}

/// The sum of term(r, c) over each row.
inline std::vector<Exact> RowSums(int32 rows, int32 cols,
                                  const std::function<Exact(int32, int32)>& term) {
  std::vector<Exact> sums(rows);
  for (int32 r = 0; r < rows; ++r) sums[r] = SumTo(cols, [&](int32 c) { return term(r, c); });
  return sums;
}

}  // namespace kaldi::test
