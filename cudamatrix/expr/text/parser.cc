// Python's grammar for expressions, by recursive descent, with ^ as another name for **.
#include <bit>
#include <map>
#include <set>

#include "base/number-text.h"
#include "cudamatrix/expr/text/syntax.h"
#include "cudamatrix/expr/text/tokens.h"
#include "util/words.h"

namespace kaldi::internal::fusion {
namespace {

using Symbols = std::initializer_list<std::string_view>;

/// From the loosest to the tightest, between comparisons and signs.
constexpr std::array<std::array<std::string_view, 4>, 4> kOperators{
    {{"|"}, {"&"}, {"+", "-"}, {"*", "/", "//", "%"}}};

bool IsReserved(std::string_view name) {
  const Symbols words{"and", "or", "not", "if", "else", "True", "False", "None"};
  return std::ranges::count(words, name) > 0;
}

class Parser {
 public:
  Parser(std::string_view text, TextKind kind) : text_(text), tokens_(TokensOf(text, kind)) {
    syntax.text = text;
    syntax.kind = kind;
    while (Take({";"})) continue;
    if (Next().kind == Token::kEnd && kind == TextKind::kFormula)
      CUMATRIX_THROW << "the formula is empty";
    while (Next().kind != Token::kEnd) Statement();
  }

  Syntax syntax;

 private:
  const Token& Next(size_t ahead = 0) const {
    return tokens_[std::min(place_ + ahead, tokens_.size() - 1)];
  }
  /// Null, and nothing is taken, unless the next token is one of these.
  template <class List = Symbols>
  const Token* Take(const List& wanted) {
    const bool is_wanted =
        Next().kind != Token::kEnd && std::ranges::count(wanted, Next().text) > 0;
    return is_wanted ? &tokens_[place_++] : nullptr;
  }
  bool TakeAll(Symbols sequence) {
    size_t ahead = 0;
    for (const std::string_view text : sequence) {
      if (Next(ahead++).text != text) return false;
    }
    place_ += ahead;
    return true;
  }

  [[noreturn]] void Fail(const Token& at, const std::string& why) const {
    CUMATRIX_THROW << syntax.PlaceAt(at.offset) << ": " << why;
  }
  [[noreturn]] void Unexpected(const std::string& wanted) const {
    const Token& found = Next();
    if (found.text == "if") Fail(found, "for a choice, write where(condition, x, y)");
    const bool is_line_end = found.text == ";" && text_[found.offset] != ';';
    Fail(found, "expected " + wanted + ", not " +
                    (found.kind == Token::kEnd ? "the end"
                     : is_line_end             ? "the end of the line"
                                               : Quoted(found.text, 40)) +
                    (found.text == "=" ? "; to compare, write ==" : ""));
  }
  void Close(std::string_view bracket) {
    if (!Take({bracket})) Unexpected("an operator or " + Quoted(bracket));
  }

  /// What is written twice is one item, unless it draws.
  int32 Add(const Item& item) {
    const auto index = static_cast<int32>(syntax.items.size());
    if (item.builtin == nullptr || item.builtin->kind != Builtin::kDraw) {
      const Key key{item.builtin, item.arguments, item.name, std::bit_cast<uint64>(item.number),
                    item.is_truth};
      if (const auto [known, is_new] = known_.emplace(key, index); !is_new) return known->second;
    }
    syntax.items.push_back(item);
    return index;
  }
  int32 Call(std::string_view name, const Token& at, std::initializer_list<int32> arguments) {
    Item item{.builtin = BuiltinNamed(name), .offset = at.offset};
    item.arguments.fill(-1);
    std::ranges::copy(arguments, item.arguments.begin());
    return Add(item);
  }

  void Statement() {
    const Token& first = Next();
    const bool defines = first.kind == Token::kName && Next(1).text == "=";
    if (defines && IsReserved(first.text)) Fail(first, Quoted(first.text) + " cannot be a name");
    place_ += defines ? 2 : 0;
    const bool is_formula = syntax.kind == TextKind::kFormula;
    if (is_formula) syntax.results.clear();
    do {
      const Token& start = Next();
      const int32 item = Expression();
      if (defines) Define(first, item);
      if (is_formula) syntax.results.push_back(item);
      if (!is_formula && !defines && Next().text != "=") AddComparisons(start, item);
    } while (!defines && Take({","}));
    if (!is_formula && defines && Next().text == ",")
      Fail(first, "this gives a name to a value; to compare, write ==");
    if (Next().kind != Token::kEnd && Next().text != ";") Unexpected("an operator");
    while (Take({";"})) continue;
    if (is_formula && defines && Next().kind == Token::kEnd)
      syntax.definitions.back().is_used = true;
    if (is_formula && !defines && Next().kind != Token::kEnd) {
      Fail(first,
           "this has no name, so it would be lost; only the last statement gives results, "
           "and a long one needs parentheses to span lines");
    }
  }

  void Define(const Token& name, int32 item) {
    defined_[name.text] = syntax.definitions.size();
    syntax.definitions.push_back({std::string(name.text), item, name.offset});
  }

  /// Each comparison that `all` joins is a result, once.
  void AddComparisons(const Token& start, int32 all) {
    for (std::vector<int32> pending{all}; !pending.empty();) {
      const int32 index = pending.back();
      pending.pop_back();
      if (!required_.insert(index).second) continue;
      const Item& item = syntax.items[index];
      const auto is = [&](Symbols names) {
        return item.builtin != nullptr && std::ranges::count(names, item.builtin->name) > 0;
      };
      if (is({"logical_and", "&"})) {
        pending.insert(pending.end(), {item.arguments[1], item.arguments[0]});
      } else if (is({"<", "<=", ">", ">=", "=="})) {
        syntax.results.push_back(index);
      } else if (is({"logical_or", "|"})) {
        Fail(start, "every constraint must hold; for f <= 0 or g <= 0, write minimum(f, g) <= 0");
      } else if (is({"!="})) {
        Fail(start, "!= cannot be a constraint; to keep a and b apart, write abs(a - b) >= gap");
      } else {
        Fail(start, "a constraint is a comparison with <=, >=, <, > or ==, such as a + b <= 1");
      }
    }
  }

  template <class Read>
  int32 Nested(const Read& read) {
    if (nesting_++ > kMostNesting)
      Fail(Next(), "a formula may be nested at most " + std::to_string(kMostNesting) + " deep");
    const int32 item = read();
    --nesting_;
    return item;
  }

  int32 Expression() {
    return Nested([this] {
      int32 either = Conjunction();
      while (const Token* word = Take({"or"}))
        either = Call("logical_or", *word, {either, Conjunction()});
      return either;
    });
  }

  int32 Conjunction() {
    int32 both = Negation();
    while (const Token* word = Take({"and"})) both = Call("logical_and", *word, {both, Negation()});
    return both;
  }

  int32 Negation() {
    const Token* word = Take({"not"});
    return word == nullptr ? Comparison()
                           : Call("logical_not", *word, {Nested([this] { return Negation(); })});
  }

  /// a < b < c means a < b and b < c.
  int32 Comparison() {
    int32 left = Arithmetic(0), all = -1;
    while (const Token* symbol = Take({"<", "<=", ">", ">=", "==", "!="})) {
      const int32 right = Arithmetic(0), holds = Call(symbol->text, *symbol, {left, right});
      all = all < 0 ? holds : Call("logical_and", *symbol, {all, holds});
      left = right;
    }
    return all < 0 ? left : all;
  }

  int32 Arithmetic(size_t level) {
    if (level == kOperators.size()) return Signed();
    int32 left = Arithmetic(level + 1);
    while (const Token* symbol = Take(kOperators[level]))
      left = Call(symbol->text, *symbol, {left, Arithmetic(level + 1)});
    return left;
  }

  int32 Signed() {
    const auto operand = [this] { return Nested([this] { return Signed(); }); };
    if (Take({"+"})) return operand();
    if (const Token* sign = Take({"-", "~"}))
      return Call(sign->text == "-" ? "negative" : "~", *sign, {operand()});
    const int32 base = WithSuffixes(Atom());
    const Token* symbol = Take({"**", "^"});
    return symbol == nullptr ? base : Call("**", *symbol, {base, operand()});
  }

  int32 Atom() {
    if (const Token* bracket = Take({"("})) return InParentheses(*bracket);
    if (TakeAll({"np", "."}) || TakeAll({"numpy", "."})) TakeAll({"random", "."});
    const Token& token = Next();
    if (Take({"None"})) return Call(".None", token, {});
    if (Take({"True", "False"}))
      return Add({.number = token.text == "True" ? 1.0 : 0.0, .is_truth = true});
    if (token.kind != Token::kNumber && (token.kind != Token::kName || IsReserved(token.text)))
      Unexpected("a value");
    ++place_;
    if (token.kind == Token::kNumber) return Add({.number = token.number});
    if (Take({"("})) return WithArguments(token, {});
    if (const auto found = defined_.find(token.text); found != defined_.end()) {
      syntax.definitions[found->second].is_used = true;
      return syntax.definitions[found->second].item;
    }
    if (const auto found = free_.find(token.text); found != free_.end()) return found->second;
    const auto name = static_cast<int32>(syntax.names.size());
    syntax.names.emplace_back(token.text);
    return free_[token.text] = Add({.name = name, .offset = token.offset});
  }

  int32 InParentheses(const Token& bracket) {
    const int32 first = Expression();
    if (TakeAll({",", ")"})) return Call(".tuple1", bracket, {first});
    const int32 item = Take({","}) ? Call(".tuple2", bracket, {first, Expression()}) : first;
    if (Next().text == ",") Fail(Next(), "a shape has at most two axes");
    Close(")");
    return item;
  }

  int32 WithSuffixes(int32 item) {
    while (const Token* symbol = Take({".", "["}))
      item = symbol->text == "." ? Attribute(item) : Subscript(*symbol, item);
    return item;
  }

  int32 Attribute(int32 object) {
    const Token& name = Next();
    if (Take({"T"})) return Call("transpose", name, {object});
    if (Take({"shape"})) return Call(".shape", name, {object});
    if (Take({"size"})) return Call(".size", name, {object});
    if (name.kind != Token::kName || Next(1).text != "(")
      Unexpected("T, shape, size or a call such as sum()");
    place_ += 2;
    return WithArguments(name, {object});
  }

  int32 Subscript(const Token& bracket, int32 object) {
    if (TakeAll({":", ",", "None", "]"}) || TakeAll({":", ",", "np", ".", "newaxis", "]"}))
      return Call(".[:, None]", bracket, {object});
    if (TakeAll({"None", ",", ":", "]"}) || TakeAll({"None", "]"}) ||
        TakeAll({"np", ".", "newaxis", ",", ":", "]"})) {
      return Call(".[None, :]", bracket, {object});
    }
    const auto bound = [this] {
      return Next().text == ":" || Next().text == "]" ? -1 : Expression();
    };
    const int32 first = Next().text == ":" ? -1 : Expression();
    const bool is_shape = syntax.items[object].builtin == BuiltinNamed(".shape");
    const int32 picked =
        Take({":"})
            ? Call(".[slice]", bracket, {object, first, bound(), Take({":"}) ? bound() : -1})
            : Call(is_shape ? ".[i]" : ".[index]", bracket, {object, first});
    if (Next().text == ",")
      Fail(Next(), "elements can be picked only from a vector, so there is one index or slice");
    Close("]");
    return picked;
  }

  const Builtin& FunctionNamed(const Token& name) const {
    if (const Builtin* builtin = BuiltinNamed(name.text)) return *builtin;
    std::vector<std::string_view> known;
    for (const Builtin& builtin : Builtins()) {
      if (builtin.name[0] >= 'a' && builtin.name[0] <= 'z') known.push_back(builtin.name);
    }
    const std::string_view likely =
        name.text == "ln" ? "log" : Likeliest(Lowercase(name.text), known);
    Fail(name, "there is no function " + Quoted(name.text, 40) +
                   (likely.empty() ? "" : "; did you mean " + Quoted(likely) + "?"));
  }

  int32 WithArguments(const Token& name, std::optional<int32> object) {
    const Builtin& builtin = FunctionNamed(name);
    const std::string function(builtin.name);
    const std::vector<std::string_view>& parameters = builtin.parameters;
    Item item{.builtin = &builtin, .offset = name.offset};
    item.arguments.fill(-1);
    if (object && (parameters.empty() || builtin.kind == Builtin::kDraw))
      Fail(name, function + " is not a method");
    item.arguments[0] = object.value_or(-1);
    size_t placed = object ? 1 : 0;
    bool has_keyword = false;
    while (!Take({")"})) {
      const Token& start = Next();
      size_t which = placed++;
      if (start.kind == Token::kName && Next(1).text == "=") {
        which = std::ranges::find(parameters, start.text) - parameters.begin();
        has_keyword = true;
        place_ += 2;
        if (which == parameters.size()) {
          Fail(start, function + " has no parameter " + Quoted(start.text, 40) +
                          (parameters.empty() ? "" : "; it has " + Alternatives(parameters)));
        }
      } else if (start.kind != Token::kEnd) {
        CheckGoesByPlace(builtin, start, which, has_keyword, object.has_value());
      }
      const int32 argument = Expression();
      if (std::exchange(item.arguments[which], argument) >= 0)
        Fail(start, function + " is given " + Quoted(parameters[which]) + " twice");
      if (Next().text != ")" && !Take({","})) Unexpected("an operator, ',' or ')'");
    }
    for (size_t p = 0; p < builtin.required; ++p) {
      if (item.arguments[p] < 0) Fail(name, function + " needs " + Quoted(parameters[p]));
    }
    return Add(item);
  }

  void CheckGoesByPlace(const Builtin& builtin, const Token& at, size_t which, bool follows_keyword,
                        bool is_method) const {
    const std::string function(builtin.name);
    if (follows_keyword) Fail(at, "an argument with no name cannot follow one that has a name");
    if (which >= builtin.parameters.size()) {
      Fail(at, function + " takes at most " +
                   Counted(static_cast<int64>(builtin.parameters.size()), "argument"));
    }
    if (builtin.kind != Builtin::kTotal || which == 0) return;
    if (which > 1) Fail(at, "after the axis, the arguments of " + function + " need their names");
    if (!is_method && (function == "min" || function == "max")) {
      Fail(at, "this could mean two things; write " + function +
                   "imum(x, y) for each element, or " + function + "(x, axis=0) along an axis");
    }
  }

  using Key = std::tuple<const Builtin*, decltype(Item::arguments), int32, uint64, bool>;

  const std::string_view text_;
  const std::vector<Token> tokens_;
  size_t place_ = 0;
  int nesting_ = 0;
  std::map<std::string_view, size_t> defined_;
  std::map<std::string_view, int32> free_;
  std::set<int32> required_;
  std::map<Key, int32> known_;
};

}  // namespace

Syntax Parse(std::string_view text, TextKind kind) { return Parser(text, kind).syntax; }

bool IsName(std::string_view text) {
  const auto tokens = UnlessRefused([&] { return TokensOf(text, TextKind::kFormula); });
  return tokens && tokens->front().kind == Token::kName && tokens->front().text == text &&
         !IsReserved(text);
}

}  // namespace kaldi::internal::fusion
