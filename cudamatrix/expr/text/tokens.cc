#include "cudamatrix/expr/text/tokens.h"

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/words.h"

namespace kaldi::internal::fusion {
namespace {

constexpr std::string_view kSymbols[] = {"**", "//", "<=", ">=", "==", "!=", "+", "-", "*",
                                         "/",  "%",  "^",  "<",  ">",  "&",  "|", "~", "=",
                                         "(",  ")",  "[",  "]",  ",",  ":",  ";", "."};

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool ContinuesCharacter(char c) { return (c & 0xc0) == 0x80; }

/// A number takes in the letters after it, so that 2x is an error and not two tokens.
size_t WordLength(std::string_view text, bool is_number) {
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool is_in_exponent = (c == '+' || c == '-') && (text[length - 1] | 0x20) == 'e';
    if (!IsLetter(c) && !IsDigit(c) && !(is_number && (c == '.' || is_in_exponent))) break;
  }
  return length;
}

double NumberOf(std::string_view word) {
  std::string digits(word);
  std::erase(digits, '_');
  if (const std::optional<double> number = ParseNumber<double>(digits)) return *number;
  CUMATRIX_THROW << Quoted(word, 40) << " is not a number that a double can hold"
                 << (IsLetter(word.back()) ? "; a product needs its *" : "");
}

Token TokenAt(std::string_view rest, size_t offset) {
  if (IsDigit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && IsDigit(rest[1]))) {
    const std::string_view word = rest.substr(0, WordLength(rest, true));
    return {Token::kNumber, word, offset, NumberOf(word)};
  }
  if (IsLetter(rest[0])) return {Token::kName, rest.substr(0, WordLength(rest, false)), offset};
  if (rest.starts_with("&&") || rest.starts_with("||") ||
      (rest[0] == '!' && !rest.starts_with("!=")))
    CUMATRIX_THROW << "for &&, || and ! write and, or and not";
  for (const std::string_view symbol : kSymbols) {
    if (rest.starts_with(symbol)) return {Token::kSymbol, symbol, offset};
  }
  if (rest[0] == '@') CUMATRIX_THROW << "a formula has no matrix products";
  CUMATRIX_THROW << Quoted(rest.substr(0, std::max<size_t>(1, CharacterBytes(rest))))
                 << " has no meaning in a formula"
                 << ((rest[0] & 0x80) != 0 ? ", which is written in ASCII" : "");
}

}  // namespace

std::vector<Token> TokensOf(std::string_view formula, TextKind kind) {
  if (formula.size() > kMostFormulaBytes) {
    CUMATRIX_THROW << (kind == TextKind::kFormula ? "a formula" : "the constraints")
                   << " may have at most " << kMostFormulaBytes << " bytes, not " << formula.size();
  }
  std::vector<Token> tokens;
  int64 open_brackets = 0;
  for (size_t offset = formula.starts_with("\xef\xbb\xbf") ? 3 : 0; offset < formula.size();) {
    const char c = formula[offset];
    if (c == '#') {
      offset = formula.find_first_of("\r\n", offset);
    } else if (IsSpace(c)) {
      if ((c == '\n' || c == '\r') && open_brackets == 0)
        tokens.push_back({Token::kSymbol, ";", offset});
      ++offset;
    } else {
      tokens.push_back(WithContext([&] { return PlaceIn(formula, kind, offset); },
                                   [&] { return TokenAt(formula.substr(offset), offset); }));
      open_brackets += (c == '(' || c == '[' ? 1 : 0) - (c == ')' || c == ']' ? 1 : 0);
      offset += tokens.back().text.size();
    }
  }
  tokens.push_back({Token::kEnd, "", formula.size()});
  return tokens;
}

std::string PlaceIn(std::string_view formula, TextKind kind, size_t offset) {
  constexpr size_t kContext = 30;
  size_t begin = offset - std::min(offset, kContext);
  size_t end = std::min(formula.size(), offset + kContext);
  while (begin < offset && ContinuesCharacter(formula[begin])) ++begin;
  while (end > offset && end < formula.size() && ContinuesCharacter(formula[end])) --end;
  const auto characters =
      offset - std::ranges::count_if(formula.substr(0, offset), ContinuesCharacter);
  const std::string excerpt =
      (begin > 0 ? "..." : "") + std::string(formula.substr(begin, offset - begin)) + "<HERE>" +
      std::string(formula.substr(offset, end - offset)) + (end < formula.size() ? "..." : "");
  return "character " + std::to_string(characters + 1) + " of the " +
         (kind == TextKind::kFormula ? "formula" : "constraints") + ", at " + Quoted(excerpt);
}

}  // namespace kaldi::internal::fusion
