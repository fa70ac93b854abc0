// A formula that has been read: a list of items, each a number, a name, or a call on earlier items.
#pragma once

#include <string>
#include <vector>

#include "cudamatrix/expr/text/builtins.h"
#include "cudamatrix/expr/text/tokens.h"

namespace kaldi::internal::fusion {

constexpr int kMostNesting = 100;

struct Item {
  /// Null for a number or a name.
  const Builtin* builtin = nullptr;
  /// An item for each of its parameters, or -1 where none was given.
  std::array<int32, kMostParameters> arguments{};
  /// An index in Syntax::names, or -1.
  int32 name = -1;
  double number = 0;
  bool is_truth = false;
  size_t offset = 0;
};

/// A statement such as d = x - 1.
struct Definition {
  std::string name;
  int32 item;
  size_t offset;
  /// By a later statement, or as the result.
  bool is_used = false;
};

struct Syntax {
  std::string PlaceAt(size_t offset) const { return PlaceIn(text, kind, offset); }

  std::string text;
  TextKind kind = TextKind::kFormula;
  std::vector<Item> items;
  std::vector<int32> results;
  std::vector<std::string> names;
  std::vector<Definition> definitions;
};

Syntax Parse(std::string_view text, TextKind kind = TextKind::kFormula);

/// Whether a formula can call a value that.
bool IsName(std::string_view text);

}  // namespace kaldi::internal::fusion
