#include "bin/support/swarm-variables.h"

#include <numeric>

#include "base/number-text.h"
#include "cudamatrix/expr/text/syntax.h"
#include "util/array-files.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

/// "time (s)" becomes time_s.
std::string NameInFormulas(const std::string& header) {
  std::string name;
  bool has_gap = false;
  for (const char c : header) {
    const bool is_kept = IsDigit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
    if (is_kept && (name.empty() ? IsDigit(c) : has_gap)) name += '_';
    if (is_kept) name += c;
    has_gap = !is_kept;
  }
  return name;
}

std::vector<std::string> NamesUsedBy(const std::string& formula, const std::string& constraints) {
  std::vector<std::string> used = fusion::Parse(constraints, fusion::TextKind::kConstraints).names;
  if (!formula.empty()) std::ranges::move(fusion::Parse(formula).names, std::back_inserter(used));
  return used;
}

}  // namespace

NamedVariables::NamedVariables(const std::string& text) {
  if (Trimmed(text).empty()) return;
  const bool has_bounds = text.find('=') != std::string::npos;
  for (const std::string_view item : Split(text, ',')) {
    const std::vector<std::string_view> sides = Split(item, '='), ends = Split(sides.back(), ':');
    const bool is_range = sides.size() == 2 && ends.size() <= 2 &&
                          ParseNumber<double>(ends.front()) && ParseNumber<double>(ends.back());
    if (sides[0].empty() || (has_bounds ? !is_range : ends.size() > 1)) {
      CUMATRIX_THROW << "--variables has " << Quoted(item, 40)
                     << " where a name and its bounds should be, as in a=0:1,b=-5:5";
    }
    if (std::ranges::count(names, sides[0]) > 0)
      CUMATRIX_THROW << "--variables has " << Quoted(sides[0], 40) << " twice";
    names.emplace_back(sides[0]);
    if (!has_bounds) continue;
    const double low = ParseNumber<double>(ends.front()).value_or(0),
                 high = ParseNumber<double>(ends.back()).value_or(0);
    if (!std::isfinite(low) || !std::isfinite(high) || low > high) {
      CUMATRIX_THROW << "--variables has " << Quoted(item, 40) << ", whose bounds "
                     << (low > high ? "are reversed" : "must be finite");
    }
    lower.append(lower.empty() ? "" : ",").append(ends.front());
    upper.append(upper.empty() ? "" : ",").append(ends.back());
  }
}

std::vector<int32> NamedVariables::Among(const std::string& list, int32 dim) const {
  std::vector<int32> found;
  if (Trimmed(list).empty()) return found;
  for (const std::string_view item : Split(list, ',')) {
    if (!names.empty()) {
      const auto place = std::ranges::find(names, item);
      if (place == names.end())
        CUMATRIX_THROW << "--integers has " << Quoted(item, 40) << ", which --variables lacks";
      found.push_back(static_cast<int32>(place - names.begin()));
    } else if (item == "x") {
      found.resize(dim);
      std::iota(found.begin(), found.end(), 0);
    } else {
      const bool is_element = item.starts_with("x[") && item.ends_with(']');
      const auto index = ParseNumber<int32>(is_element ? item.substr(2, item.size() - 3) : "");
      if (!index || *index < 0 || *index >= dim) {
        CUMATRIX_THROW << "--integers has " << Quoted(item, 40)
                       << "; with no --variables it takes x for all, or x[0] to x[" << dim - 1
                       << ']';
      }
      found.push_back(*index);
    }
  }
  return found;
}

DataColumns::DataColumns(const std::string& rxfilename, ArrayReadOptions options,
                         const std::string& formula, const std::string& constraints) {
  if (rxfilename.empty()) return;
  const std::vector<std::string> used = NamesUsedBy(formula, constraints);
  const auto is_used = [&](const std::string& name) { return std::ranges::count(used, name) > 0; };
  // The others are named too, so that an error can suggest one.
  options.wants_column = [&](const std::string& header) {
    named_.emplace(NameInFormulas(header), expr::Expr());
    return is_used(NameInFormulas(header));
  };
  StoredArray array = ReadArray(rxfilename, options);
  if (array.NumRows() == 0 || array.shape.size() > 2)
    CUMATRIX_THROW << "--data must be a table, and " << Quoted(rxfilename) << " is "
                   << array.ShapeText();
  rows_ = Matrix<double>(array.As<double>(), array.shape.size() < 2 ? kNoTrans : kTrans);
  std::vector<std::string> names;
  for (int32 c = 0; c < rows_.NumRows(); ++c) {
    const std::string name = array.column_names.empty() ? 'c' + NumberText(c + 1)
                                                        : NameInFormulas(array.column_names[c]);
    if (is_used(name) && std::ranges::count(names, name) > 0)
      CUMATRIX_THROW << Quoted(rxfilename) << " has two columns called " << Quoted(name, 40);
    named_.insert_or_assign(names.emplace_back(name), expr::Expr(rows_.Row(c)));
  }
  if (std::ranges::any_of(names, is_used)) return;
  std::vector<std::string_view> shown(names.begin(), names.end());
  shown.resize(std::min<size_t>(shown.size(), 10));
  CUMATRIX_THROW << "no formula uses a column of " << Quoted(rxfilename) << ", such as "
                 << Alternatives(shown);
}

}  // namespace kaldi::tool
