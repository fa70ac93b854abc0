// The words of a formula, and errors that point into it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kaldi::internal::fusion {

constexpr size_t kMostFormulaBytes = 65536;

enum class TextKind {
  kFormula,
  /// Every statement that defines nothing is made of comparisons, and those are the results.
  kConstraints
};

struct Token {
  enum Kind { kNumber, kName, kSymbol, kEnd };

  Kind kind;
  /// A line's end, outside brackets, is the symbol ";".
  std::string_view text;
  size_t offset;
  double number = 0;
};

/// The last is kEnd.
std::vector<Token> TokensOf(std::string_view formula, TextKind kind);

/// Such as "character 5 of the formula, at 'x + <HERE>* y'".
std::string PlaceIn(std::string_view formula, TextKind kind, size_t offset);

}  // namespace kaldi::internal::fusion
