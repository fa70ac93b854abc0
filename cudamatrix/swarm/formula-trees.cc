#include "cudamatrix/swarm/formula-trees.h"

#include "base/number-text.h"
#include "cudamatrix/expr/evaluate.h"
#include "cudamatrix/expr/text/syntax.h"
#include "util/words.h"

namespace kaldi::internal::swarm {

using expr::Expr;

namespace {

/// So that a place in a vector, with a tile added, fits 32 bits.
constexpr int64 kMostFormulaElements = int64{1} << 30;

template <class... Parts>
[[noreturn]] void RefuseAt(const fusion::Syntax& syntax, size_t offset, const Parts&... parts) {
  std::ostringstream why;
  (why << ... << parts);
  CUMATRIX_THROW << syntax.PlaceAt(offset) << ": " << why.str();
}

bool CallsOneOf(const fusion::Item& item, std::initializer_list<std::string_view> names) {
  return item.builtin != nullptr && std::ranges::count(names, item.builtin->name) > 0;
}

std::vector<double> ElementsOnHost(const Expr& x) {
  std::vector<double> elements(x.ItsShape().Size());
  const Device* device = NodeOf(x)->device;
  const Span<double> on_host = HostSpan(elements.data(), static_cast<int32>(elements.size()));
  const Storage<double> room("a formula's data", IsOnGpu(device) ? *device : CpuDevice(),
                             IsOnGpu(device) ? 1 : 0, on_host.cols);
  expr::Evaluate(expr::View(IsOnGpu(device) ? room.span : on_host), x);
  if (IsOnGpu(device)) CopyBytes(on_host, room.span);
  return elements;
}

std::optional<int64> PlaceOfView(const expr::View& view, const std::vector<double>& whole) {
  const auto* start = static_cast<const double*>(view.Data());
  const std::less<> is_before;
  if (is_before(start, whole.data()) || !is_before(start, whole.data() + whole.size()))
    return std::nullopt;
  return start - whole.data();
}

}  // namespace

class FormulaTrees::Reader {
 public:
  Reader(const FormulaText& text, FormulaTrees* trees) : text_(text), trees_(*trees) {
    BindVariables();
    if (!Trimmed(text.objective).empty()) objective_ = fusion::Parse(text.objective);
    constraints_ = fusion::Parse(text.constraints, fusion::TextKind::kConstraints);
    CheckItems(objective_);
    CheckItems(constraints_);
    CheckDefinitions();
    BindData();
    if (!objective_.results.empty()) ReadObjective();
    ReadConstraints();
    if (trees_.objective) CheckVariablesAreUsed();
  }

 private:
  void BindVariables() {
    const std::vector<std::string>& names = text_.variables;
    const int64 dim = names.empty() ? text_.dim : std::ssize(names);
    if (text_.dim != 0 && text_.dim != dim) {
      CUMATRIX_THROW << "the problem has " << Counted(text_.dim, "dimension") << " and "
                     << Counted(dim, "named variable");
    }
    if (dim < 1 || dim > kMostFormulaElements)
      CUMATRIX_THROW << "a formula needs from 1 to 2^30 variables, not " << dim;
    trees_.point_.resize(dim);
    const Expr point = trees_.point_;
    if (names.empty()) variables_.emplace("x", point);
    for (int64 i = 0; i < std::ssize(names); ++i) {
      if (!fusion::IsName(names[i])) {
        CUMATRIX_THROW << Quoted(names[i], 40)
                       << " cannot name a variable; use letters, digits and "
                       << "_, with no digit first, and no word such as 'and' or 'if'";
      }
      if (!variables_.emplace(names[i], Element(point, i)).second)
        CUMATRIX_THROW << "two variables are called " << Quoted(names[i], 40);
    }
    for (const auto& [name, value] : text_.data) {
      if (!variables_.contains(name)) continue;
      CUMATRIX_THROW << Quoted(name, 40) << " is both a variable and data; "
                     << (names.empty() ? "the variables are the vector x unless you name them"
                                       : "give one of them another name");
    }
    bindings_ = variables_;
  }

  void CheckItems(const fusion::Syntax& syntax) {
    for (const fusion::Item& item : syntax.items) {
      if (item.builtin != nullptr && item.builtin->kind == fusion::Builtin::kDraw) {
        RefuseAt(syntax, item.offset, item.builtin->name,
                 " draws random numbers, and a point must always have the same value; draw them "
                 "first, and give them as data");
      }
      if (CallsOneOf(item, {".[:, None]", ".[None, :]"}))
        RefuseAt(syntax, item.offset, "this makes a matrix, and only numbers and vectors will do");
      expects_gaps_ |= CallsOneOf(item, {"isnan", "isinf", "isfinite", "where"});
    }
  }

  /// The objective's last definition of the name, or null.
  const fusion::Definition* Shared(const std::string& name) const {
    const auto& all = objective_.definitions;
    const auto found = std::ranges::find(all.rbegin(), all.rend(), name, &fusion::Definition::name);
    return found == all.rend() ? nullptr : &*found;
  }

  void CheckDefinitions() const {
    for (const fusion::Definition& given : objective_.definitions) {
      const std::string name = Quoted(given.name, 40);
      if (variables_.contains(given.name))
        RefuseAt(objective_, given.offset, name, " is a variable, so this needs another name");
      const bool is_shared =
          Shared(given.name) == &given && std::ranges::count(constraints_.names, given.name) > 0;
      if (!given.is_used && !is_shared)
        RefuseAt(objective_, given.offset, "nothing uses ", name, "; use it, or remove this");
    }
    for (const fusion::Definition& given : constraints_.definitions) {
      const char* fault = variables_.contains(given.name) ? " is a variable"
                          : Shared(given.name) != nullptr ? " has a value in the formula"
                          : !given.is_used                ? " is never used"
                                                          : nullptr;
      if (fault != nullptr) {
        RefuseAt(constraints_, given.offset, Quoted(given.name, 40), fault,
                 "; = gives a name to a value, so for a constraint write ==");
      }
    }
  }

  /// Data that is not used is bound too, so that a misspelling of its name is recognised.
  void BindData() {
    for (const auto& [name, value] : text_.data) {
      const bool is_used =
          std::ranges::count(objective_.names, name) > 0 ||
          (std::ranges::count(constraints_.names, name) > 0 && Shared(name) == nullptr);
      bindings_.emplace(name, is_used ? CopyOf(name, value) : Expr());
    }
  }

  Expr CopyOf(const std::string& name, const Expr& value) {
    const expr::Shape& shape = value.ItsShape();
    if (shape.rank == 2) {
      CUMATRIX_THROW << "the data " << Quoted(name, 40) << " is a matrix of the shape " << shape
                     << ", and only numbers and vectors will do; give each column a name";
    }
    if (shape.cols < 1 || shape.cols > kMostFormulaElements) {
      CUMATRIX_THROW << "the column " << Quoted(name, 40) << " must have from 1 to 2^30 rows, not "
                     << shape.cols;
    }
    const std::vector<double>& elements = trees_.data[name] = ElementsOnHost(value);
    if (shape.rank == 0) return fusion::Filled(elements[0], {}, NodeOf(value)->is_truth);
    const auto gap = std::ranges::find_if(elements, [](double x) { return !std::isfinite(x); });
    if (gap != elements.end() && !expects_gaps_) {
      CUMATRIX_THROW << "the column " << Quoted(name, 40) << " has " << NumberText(*gap)
                     << " in row " << gap - elements.begin() + 1
                     << "; remove that row, or leave it out with where(isfinite(" << name
                     << "), ..., 0)";
    }
    return NodeOf(value)->is_truth ? Expr(elements) != 0 : Expr(elements);
  }

  void ReadObjective() {
    if (objective_.results.size() != 1) {
      CUMATRIX_THROW << "the formula has " << objective_.results.size()
                     << " results, and an objective is one number";
    }
    fusion::Syntax with_shared = objective_;
    std::vector<std::string> shared;
    for (const std::string& name : constraints_.names) {
      if (Shared(name) == nullptr) continue;
      shared.push_back(name);
      with_shared.results.push_back(Shared(name)->item);
    }
    const std::vector<Expr> results = expr::Formula(std::move(with_shared)).Results(bindings_);
    for (size_t i = 0; i < shared.size(); ++i) bindings_[shared[i]] = results[i + 1];
    if (results[0].ItsShape().Size() != 1) {
      CUMATRIX_THROW << "the formula gives " << results[0].ItsShape().Size()
                     << " numbers, and an objective is one; to add them up, put it in sum(...)";
    }
    if (!trees_.SourcesOf({results[0]}).Varies())
      CUMATRIX_THROW << "the formula uses no variable, so there is nothing to minimise; "
                     << Known();
    trees_.objective = results[0];
  }

  void ReadConstraints() {
    const std::vector<Expr> comparisons = expr::Formula(constraints_).Results(bindings_);
    int64 count = 0;
    for (size_t c = 0; c < comparisons.size(); ++c) {
      const fusion::Node& node = *NodeOf(comparisons[c]);
      const size_t offset = constraints_.items[constraints_.results[c]].offset;
      if (node.shape.Size() == 0) continue;
      if (!trees_.SourcesOf({comparisons[c]}).Varies())
        RefuseAt(constraints_, offset, "this comparison uses no variable; ", Known());
      count += node.shape.Size();
      if (count > kMostConstraints) {
        RefuseAt(constraints_, offset, "there may be at most ", kMostConstraints,
                 " constraints, and this makes ", count, "; max(...) <= 0 makes one of many");
      }
      using enum fusion::Function;
      const Expr left(node.arguments[0]), right(node.arguments[1]);
      const bool is_above = node.function == kGreater || node.function == kGreaterOrEqual;
      (node.function == kEqual ? trees_.equalities : trees_.inequalities)
          .push_back(is_above ? right - left : left - right);
    }
  }

  void CheckVariablesAreUsed() const {
    std::vector<Expr> all = trees_.inequalities;
    all.insert(all.end(), trees_.equalities.begin(), trees_.equalities.end());
    all.push_back(*trees_.objective);
    const std::set<int32> used = trees_.SourcesOf(all).variables;
    for (int32 i = 0; i < std::ssize(text_.variables); ++i) {
      if (used.contains(i)) continue;
      CUMATRIX_THROW << "the variable " << Quoted(text_.variables[i], 40)
                     << " is in neither the formula nor the constraints, so any value would do";
    }
  }

  std::string Known() const {
    if (text_.variables.empty()) return "the variables are the vector x";
    return "the first is called " + Quoted(text_.variables[0], 40);
  }

  const FormulaText& text_;
  FormulaTrees& trees_;
  fusion::Syntax objective_, constraints_;
  expr::Bindings variables_, bindings_;
  bool expects_gaps_ = false;
};

FormulaTrees::FormulaTrees(const FormulaText& text) { const Reader reader(text, this); }

std::optional<int32> FormulaTrees::VariableAt(const expr::View& view) const {
  return PlaceOfView(view, point_);
}

FormulaSources FormulaTrees::SourcesOf(const std::vector<Expr>& roots) const {
  FormulaSources sources;
  std::set<const fusion::Node*> seen;
  std::vector<const fusion::Node*> pending(roots.size());
  std::ranges::transform(roots, pending.begin(), [](const Expr& x) { return NodeOf(x).get(); });
  while (!pending.empty()) {
    const fusion::Node& node = *pending.back();
    pending.pop_back();
    if (!seen.insert(&node).second) continue;
    if (node.shape.cols > kMostFormulaElements)
      CUMATRIX_THROW << "a vector may have at most 2^30 elements, not " << node.shape.cols;
    for (int i = 0; i < node.arity; ++i) pending.push_back(node.arguments[i].get());
    if (node.op != fusion::Op::kArray) continue;
    if (const std::optional<int32> first = VariableAt(node.view)) sources.variables.insert(*first);
    for (const auto& [name, elements] : data) {
      if (PlaceOfView(node.view, elements)) sources.columns.insert(name);
    }
  }
  return sources;
}

}  // namespace kaldi::internal::swarm
