#include "matrix/random/rule-checks.h"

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
      break;
  }
  return "finite or inf";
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

}  // namespace kaldi::internal
