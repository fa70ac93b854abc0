// The Fourier transforms, against their definition in long double.
#include <complex>
#include <numbers>
#include <thread>

#include "tests/support/exact-matrix.h"
#include "tests/support/hashes.h"

namespace kaldi::test {
namespace {

using Exact = std::complex<long double>;

/// Every length to 50, each radix in a late pass, and primes beside a change of padding.
std::vector<int32> Lengths() {
  std::vector<int32> lengths = {64, 97, 128, 129, 200, 210, 243, 257, 343, 512, 600, 625};
  for (int32 n = 1; n <= 50; ++n) lengths.push_back(n);
  return lengths;
}

Exact Turn(int64 k, int64 n) {
  return std::polar(1.0L, 2 * std::numbers::pi_v<long double> * k / n);
}

std::vector<Exact> Dft(const std::vector<Exact>& x, bool forward) {
  const int64 n = std::ssize(x);
  std::vector<Exact> roots(n), sums(n);
  for (int64 k = 0; k < n; ++k) roots[k] = Turn(forward ? -k : k, n);
  for (int64 k = 0; k < n; ++k) {
    for (int64 j = 0; j < n; ++j) sums[k] += x[j] * roots[j * k % n];
  }
  return sums;
}

std::vector<Exact> Paired(const ExactMatrix& column) {
  std::vector<Exact> points;
  for (int32 i = 0; i < column.rows; i += 2) points.emplace_back(column(i, 0), column(i + 1, 0));
  return points;
}

ExactMatrix Interleaved(const std::vector<Exact>& z) {
  return {2 * static_cast<int32>(z.size()), 1,
          [&](int32 i, int32) { return i % 2 == 0 ? z[i / 2].real() : z[i / 2].imag(); }};
}

ExactMatrix PackedSpectrum(const ExactMatrix& signal) {
  std::vector<Exact> spectrum = Dft({signal.values.begin(), signal.values.end()}, true);
  spectrum[0].imag(spectrum[signal.rows / 2].real());
  spectrum.resize(signal.rows / 2);
  return Interleaved(spectrum);
}

template <class Real, class Transform>
void ExpectMaps(const ExactMatrix& from, const ExactMatrix& to, const Transform& transform) {
  Vector<Real> x = from.AsVector<Real>();
  transform(x);
  EXPECT_TRUE(IsClose<Real>(x, to, 8));
}

TEST(Fft, ComplexMatchesTheDefinition) {
  for (const int32 n : Lengths()) {
    for (const bool forward : {true, false}) {
      const ExactMatrix in = ExactMatrix::Random(2 * n, 1, n);
      const ExactMatrix out = Interleaved(Dft(Paired(in), forward));
      InBothPrecisions([&]<class Real>(Real) {
        using V = Vector<Real>;
        SplitRadixComplexFft<Real> fft(n);
        ExpectMaps<Real>(in, out, [&](V& x) { ComplexFft(&x, forward); });
        ExpectMaps<Real>(in, out, [&](V& x) {
          x.SetZero();
          ComplexFt(in.AsVector<Real>(), &x, forward);
        });
        ExpectMaps<Real>(in, out, [&](V& x) { fft.Compute(x.Data(), forward); });
        ExpectMaps<Real>(in, out, [&](V& x) {
          Matrix<Real> parts(SubMatrix<Real>(x.Data(), n, 2, 2), kTrans);
          fft.Compute(parts.RowData(0), parts.RowData(1), forward);
          x.CopyColsFromMat(parts);
        });
      });
    }
  }
}

TEST(Fft, RealMatchesTheDefinition) {
  for (const int32 half : Lengths()) {
    const int32 n = 2 * half;
    const ExactMatrix signal = ExactMatrix::Random(n, 1, n), spectrum = PackedSpectrum(signal);
    InBothPrecisions([&]<class Real>(Real) {
      SplitRadixRealFft<Real> fft(n);
      for (const bool forward : {true, false}) {
        const ExactMatrix in = forward ? signal : spectrum, out = forward ? spectrum : signal * n;
        ExpectMaps<Real>(in, out, [&](Vector<Real>& x) { RealFft(&x, forward); });
        ExpectMaps<Real>(in, out, [&](Vector<Real>& x) { RealFftInefficient(&x, forward); });
        ExpectMaps<Real>(in, out, [&](Vector<Real>& x) { fft.Compute(x.Data(), forward); });
      }
    });
  }
}

// The first is a prime whose square passes 2^32, and the second is too long for its plan to be
// kept.
TEST(Fft, LongImpulseBecomesAWave) {
  for (const int32 n : {65537, 1 << 19}) {
    constexpr int64 kPlace = 12345;
    Vector<double> x(2 * n);
    x(2 * kPlace) = 1;
    ComplexFft(&x, true);
    for (int32 k = 0; k < n; k += 101) {
      ASSERT_LT(std::abs(Exact(x(2 * k), x(2 * k + 1)) - Turn(-k * kPlace % n, n)), 1e-14) << k;
    }
  }
}

TEST(Fft, IgnoresWhatItsBufferHeldAndStaysInItsArray) {
  for (const int32 n : {16, 22}) {
    const ExactMatrix signal = ExactMatrix::Random(n, 1, 1);
    std::vector<float> buffer(1000, NAN);
    Vector<float> framed(n + 2);
    framed.Range(1, n).CopyFromVec(signal.AsVector<float>());
    SplitRadixRealFft<float>(n).Compute(framed.Data() + 1, true, &buffer);
    EXPECT_TRUE(IsClose<float>(framed.Range(1, n), PackedSpectrum(signal), 8));
    EXPECT_TRUE(framed(0) == 0 && framed(n + 1) == 0);
  }
}

TEST(Fft, ThreadsShareACopyThatOutlivesItsOriginal) {
  auto original = std::make_unique<SplitRadixRealFft<float>>(128);
  const SplitRadixRealFft<float> shared(*original);
  original.reset();
  const auto work = [&](int seed) {
    const ExactMatrix signal = ExactMatrix::Random(128, 1, seed), spectrum = PackedSpectrum(signal);
    std::vector<float> buffer;
    for (int round = 0; round < 200; ++round) {
      ExpectMaps<float>(signal, spectrum,
                        [&](auto& x) { shared.Compute(x.Data(), true, &buffer); });
      ExpectMaps<float>(signal, spectrum, [&](auto& x) { RealFft(&x, true); });
    }
  };
  const std::jthread first(work, 1), second(work, 2);
}

// This also runs without AVX2.
TEST(Fft, GivesTheRecordedBitsOnAnyCpu) {
  uint64 hash = 0;
  InBothPrecisions([&]<class Real>(Real) {
    for (const int32 n : {2048, 1680, 202}) {
      Vector<Real> x(n);
      for (int32 i = 0; i < n; ++i) x(i) = static_cast<Real>(i * i % 37) / 7;
      for (const bool forward : {true, false}) {
        RealFft(&x, forward);
        ComplexFft(&x, forward);
      }
      AddToHash(ValuesOf(x), &hash);
    }
  });
  EXPECT_EQ(hash, 5630549740909638263U);
}

TEST(Fft, RefusesBadLengths) {
  Vector<float> odd(5), even(4), empty;
  EXPECT_TRUE(FailsWith([&] { RealFft(&odd, true); }, {"RealFft", "even, not 5"}));
  EXPECT_TRUE(FailsWith([&] { ComplexFft(&odd, true); }, {"ComplexFft", "even, not 5"}));
  EXPECT_TRUE(FailsWith([&] { ComplexFt(odd, &even, true); }, {"ComplexFt", "5", "4"}));
  EXPECT_TRUE(FailsWith([] { SplitRadixRealFft<float>{7}; }, {"even, not 7"}));
  EXPECT_TRUE(FailsWith([] { SplitRadixComplexFft<float>{0}; }, {"positive, not 0"}));
  EXPECT_TRUE(FailsWith([] { SplitRadixRealFft<float>(4).Compute(nullptr, true); }, {"null"}));
  EXPECT_NO_THROW(RealFft(&empty, true));
}

}  // namespace
}  // namespace kaldi::test
