// The lines that describe a network, such as "component name=a input=Append(x, y) dim=40".
#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi {

/// Whether it is a letter or `_`, followed by any letters, digits, `_`, `-` and `.`.
bool IsValidName(const std::string& name);

/// An optional first word, and then `key=value` pairs. A value runs up to the next key, so it needs
/// quotes, single or double, only if it holds a `=`. A repeated key keeps its first value.
class ConfigLine {
 public:
  /// False if the line is blank or malformed. It may not have a comment.
  bool ParseLine(const std::string& line);

  // Each returns whether the key is there with a value of that type, and then counts it as used.
  bool GetValue(const std::string& key, std::string* value);
  bool GetValue(const std::string& key, float* value);
  bool GetValue(const std::string& key, double* value);
  bool GetValue(const std::string& key, int32* value);
  /// Integers with `:` or `,` between them. The list is emptied first, even if the key is absent.
  bool GetValue(const std::string& key, std::vector<int32>* value);
  /// Only the first letter counts: T, t, F or f.
  bool GetValue(const std::string& key, bool* value);

  bool HasUnusedValues() const { return !UnusedValues().empty(); }
  /// Such as "a=1 b=2", sorted by key.
  std::string UnusedValues() const;

  /// Empty if the line starts with a pair.
  const std::string& FirstToken() const { return first_token_; }
  const std::string& WholeLine() const { return whole_line_; }

 private:
  struct Value {
    std::string text;
    bool is_used = false;
  };

  /// Throws if the line is malformed.
  void Parse(const std::string& line);
  template <class Convert>
  bool Use(const std::string& key, const Convert& convert);

  friend void ParseConfigLines(const std::vector<std::string>& lines,
                               std::vector<ConfigLine>* config_lines);

  std::string whole_line_, first_token_;
  std::map<std::string, Value> values_;
};

/// Appends the lines that are not blank once their `#` comments are removed, trimmed.
void ReadConfigLines(std::istream& is, std::vector<std::string>* lines);

/// Replaces `config_lines` with one for each line. Throws if one is malformed.
void ParseConfigLines(const std::vector<std::string>& lines, std::vector<ConfigLine>* config_lines);

}  // namespace kaldi
