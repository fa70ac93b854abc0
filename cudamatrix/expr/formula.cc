#include "cudamatrix/expr/formula.h"

#include <numbers>

#include "base/number-text.h"
#include "cudamatrix/expr/node.h"
#include "cudamatrix/expr/text/syntax.h"
#include "util/words.h"

namespace kaldi::expr {

using namespace internal;
using namespace internal::fusion;

namespace {

constexpr std::pair<std::string_view, double> kConstants[] = {
    {"pi", std::numbers::pi}, {"e", std::numbers::e}, {"inf", HUGE_VAL}, {"nan", NAN}};

Expr Named(const std::string& name, const Bindings& names) {
  if (const auto found = names.find(name); found != names.end()) return found->second;
  for (const auto& [constant, value] : kConstants) {
    if (name == constant) return value;
  }
  if (BuiltinNamed(name) != nullptr)
    CUMATRIX_THROW << Quoted(name) << " has no value; the function is written " << name << "(...)";
  std::vector<std::string_view> known;
  for (const auto& [given, value] : names) known.push_back(given);
  const std::string_view likely = Likeliest(name, known);
  CUMATRIX_THROW << Quoted(name, 40) << " has no value"
                 << (likely.empty() ? "" : "; did you mean " + Quoted(likely, 40) + "?");
}

Meaning MeaningOf(const Item& item, const Syntax& syntax, const std::vector<Meaning>& earlier,
                  const Bindings& names) {
  if (item.name >= 0) return Named(syntax.names[item.name], names);
  if (item.builtin == nullptr) return Filled(item.number, {}, item.is_truth);
  Passed given{};
  for (size_t p = 0; p < kMostParameters; ++p) {
    if (item.arguments[p] >= 0) given[p] = &earlier[item.arguments[p]];
  }
  Meaning meaning = item.builtin->make(given);
  if (item.builtin->kind != Builtin::kDraw) return meaning;
  return InTurn(meaning.AsExpr(), static_cast<int32>(earlier.size()));
}

}  // namespace

Formula::Formula(std::string_view text) : Formula(Parse(text)) {}

Formula::Formula(Syntax syntax) : syntax_(std::make_shared<Syntax>(std::move(syntax))) {}

Expr Formula::operator()(const Bindings& names) const {
  if (NumResults() != 1)
    CUMATRIX_THROW << "the formula has " << NumResults() << " results, so call Results()";
  return Results(names)[0];
}

std::vector<Expr> Formula::Results(const Bindings& names) const {
  const Syntax& syntax = *syntax_;
  const auto at = [&](const Item& item, const auto& work) {
    return WithContext([&] { return syntax.PlaceAt(item.offset); }, work);
  };
  std::vector<Meaning> meanings;
  meanings.reserve(syntax.items.size());
  for (const Item& item : syntax.items)
    meanings.push_back(at(item, [&] { return MeaningOf(item, syntax, meanings, names); }));
  std::vector<Expr> results;
  results.reserve(syntax.results.size());
  for (const int32 result : syntax.results)
    results.push_back(at(syntax.items[result], [&] { return meanings[result].AsExpr(); }));
  return results;
}

size_t Formula::NumResults() const { return syntax_->results.size(); }
const std::vector<std::string>& Formula::FreeNames() const { return syntax_->names; }

}  // namespace kaldi::expr
