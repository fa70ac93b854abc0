#include "matrix/random/rule-checks.h"

#include "base/kaldi-error.h"
#include "base/number-text.h"

namespace kaldi::internal {
namespace {

std::string DescribeDomain(Domain domain, bool is_float) {
  const std::string count = is_float ? "2^24" : "2^53";
  switch (domain) {
    case Domain::kFinite:
      return "finite";
    case Domain::kNotNegative:
      return "finite and 0 or more";
    case Domain::kPositive:
      return "finite and above 0";
    case Domain::kProbability:
      return "from 0 to 1";
    case Domain::kCount:
      return "a whole number from 0 to " + count;
    case Domain::kPoissonMean:
      return is_float ? "from 0 to 1.6e7" : "from 0 to 9e15";
    case Domain::kInteger:
      return "a whole number from -" + count + " to " + count;
    case Domain::kLowerBound:
      return "finite or -inf";
    case Domain::kUpperBound:
      return "finite or inf";
    case Domain::kChanceAboveZero:
      return "above 0 and at most 1";
    case Domain::kChanceBelowOne:
      return "0 or more and below 1";
    case Domain::kAboveOne:
      return "finite and above 1";
    case Domain::kAngle:
      return "from -" + count + " to " + count;
    case Domain::kFlag:
      return "0 or 1";
    case Domain::kAnything:
      break;
  }
  return "anything";
}

}  // namespace

std::string ParameterText(long double value) {
  if (std::abs(value) < 0x1p63L && std::floor(value) == value)
    return NumberText(static_cast<int64>(value));
  const auto as_float = static_cast<float>(value);
  return as_float == value ? NumberText(as_float) : NumberText(static_cast<double>(value));
}

template <class Real>
std::string Objection(Domain domain, long double value, const std::string& way_to_double) {
  const bool blames_float = portable::kIsFloat<Real> && Suits<double>(domain, value);
  return "must be " + DescribeDomain(domain, portable::kIsFloat<Real>) +
         (blames_float ? " in float" : "") + ", not " + ParameterText(value) +
         (blames_float ? "; use " + way_to_double : "");
}
template std::string Objection<float>(Domain, long double, const std::string&);
template std::string Objection<double>(Domain, long double, const std::string&);

std::string OutOfOrder(const Rule& low_rule, long double low, const Rule& high_rule,
                       long double high) {
  return high_rule.name + (" (" + ParameterText(high)) + ") is below " + low_rule.name + " (" +
         ParameterText(low) + ')';
}

void CheckCanChoose(const char* call, int64 wanted, int64 items, bool replace) {
  if (items < 0 || (items == 0 && wanted > 0))
    CUMATRIX_THROW << call << ": there must be an item to choose, and their number is " << items;
  if (replace) return;
  if (items > INT32_MAX)
    CUMATRIX_THROW << call << ": without replacement there may be at most 2^31 - 1 items, not "
                   << items;
  if (wanted > items)
    CUMATRIX_THROW << call << ": " << wanted << " cannot be chosen from " << items
                   << " without replacement";
}

}  // namespace kaldi::internal
