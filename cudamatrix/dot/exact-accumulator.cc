#include "cudamatrix/dot/exact-accumulator.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#include "base/fields.h"
#include "cudamatrix/dot/ops/digits.h"

namespace kaldi {
namespace {

using namespace internal;
using namespace internal::dot;
using Words = ExactAccumulator::Words;

static_assert(std::tuple_size_v<Words> == kWords);
constexpr int32 kAccumulatorVersion = 1;
constexpr int64 kBase = int64{1} << kDigitBits;

/// Leaves each digit from 0 to kBase - 1, but for the top one, which has the sign. Outside
/// [first, end) they are so already.
void Carry(int first, int end, Words* words) {
  int64 carry = 0;
  for (int i = first; i < kDigits - 1 && (i < end || carry != 0); ++i) {
    const int64 total = (*words)[i] + carry;
    (*words)[i] = total & (kBase - 1);
    carry = total >> kDigitBits;
  }
  (*words)[kDigits - 1] += carry;
}

struct CarryingSink {
  Words* words;

  template <int N>
  void Add(bool is_negative, int first, const uint32 (&digits)[N]) const {
    WordSink{words->data()}.Add(is_negative, first, digits);
    Carry(first, first + N, words);
  }
  void Note(Special special) const { WordSink{words->data()}.Note(special); }
};

/// The digits of a number that is not negative.
template <class Real>
Real RoundMagnitude(const Words& digits) {
  using Limits = std::numeric_limits<Real>;
  int used = kDigits;
  while (used > 0 && digits[used - 1] == 0) --used;
  if (used == 0) return 0;
  const int length = used * kDigitBits - std::countl_zero(LowWord(digits[used - 1]));
  const int last = std::max(length, Limits::min_exponent - kLowestExponent) - Limits::digits;
  const auto bit = [&](int place) { return digits[place / kDigitBits] >> place % kDigitBits & 1; };

  int64 mantissa = 0;
  for (int place = length - 1; place >= last; --place) mantissa = 2 * mantissa + bit(place);
  const int half = last - 1, digit = half / kDigitBits;
  const bool is_past_half = digits[digit] % (int64{1} << half % kDigitBits) != 0 ||
                            std::count(digits.begin(), digits.begin() + digit, 0) < digit;
  if (bit(half) != 0 && (is_past_half || mantissa % 2 != 0)) ++mantissa;
  return std::ldexp(static_cast<Real>(mantissa), last + kLowestExponent);
}

}  // namespace

ExactAccumulator::ExactAccumulator(const Words& words) : words_(words) {
  // The largest sum of digits leaves just room for a carry.
  constexpr int64 kLargest = (kBase - 1) << 31;
  const bool are_sums = std::all_of(
      words.begin(), words.end(), [](int64 word) { return word >= -kLargest && word <= kLargest; });
  if (are_sums) Carry(0, kDigits, &words_);
  if (!are_sums || std::abs(words_[kDigits - 1]) >= kBase / 2)
    CUMATRIX_THROW << "an exact sum is damaged, or has passed 2^2139 in size";
  for (int special = kNan; special < kWords; ++special)
    words_[special] = words_[special] != 0 ? 1 : 0;
}

void ExactAccumulator::Add(double x) {
  CarryingSink sink{&words_};
  DepositValue(x, sink);
}

void ExactAccumulator::AddProduct(double x, double y) {
  CarryingSink sink{&words_};
  DepositProduct(x, y, sink);
}

ExactAccumulator& ExactAccumulator::operator+=(const ExactAccumulator& other) {
  Words sums = words_;
  for (int i = 0; i < kWords; ++i) sums[i] += other.words_[i];
  return *this = ExactAccumulator(sums);
}

template <class Real>
Real ExactAccumulator::Round() const {
  const int64 infinity = words_[kPlusInfinity] - words_[kMinusInfinity];
  if (words_[kNan] != 0 || (infinity == 0 && words_[kPlusInfinity] != 0))
    return std::numeric_limits<Real>::quiet_NaN();
  if (infinity != 0) return static_cast<Real>(infinity) * portable::kInfinity<Real>;
  if (words_[kDigits - 1] >= 0) return RoundMagnitude<Real>(words_);
  Words negated = words_;
  for (int64& digit : negated) digit = -digit;
  Carry(0, kDigits, &negated);
  return -RoundMagnitude<Real>(negated);
}
template float ExactAccumulator::Round() const;
template double ExactAccumulator::Round() const;

void ExactAccumulator::Write(std::ostream& os, bool binary) const {
  WriteToken(os, binary, "<ExactAccumulator>");
  WriteField(os, binary, "<Version>", kAccumulatorVersion);
  WriteIntegerVector(os, binary, std::vector<int64>(words_.begin(), words_.end()));
  WriteLastToken(os, binary, "</ExactAccumulator>");
}

void ExactAccumulator::Read(std::istream& is, bool binary) {
  ExpectToken(is, binary, "<ExactAccumulator>");
  ExpectVersion(is, binary, "the exact sum", kAccumulatorVersion);
  std::vector<int64> found;
  ReadIntegerVector(is, binary, &found);
  ExpectToken(is, binary, "</ExactAccumulator>");
  if (found.size() != kWords)
    CUMATRIX_THROW << "an exact sum has " << int{kWords} << " words, not " << found.size();
  Words words;
  std::copy(found.begin(), found.end(), words.begin());
  const ExactAccumulator read(words);
  if (read.words_ != words) CUMATRIX_THROW << "the exact sum is damaged: a word is out of range";
  *this = read;
}

}  // namespace kaldi
