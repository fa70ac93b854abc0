#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi {

/// # Config lines
///
/// These are in `util/config-line.h`. They read the lines that describe a network, such as
/// `component name=a input=Append(x, y) dim=40`.

/// Whether `name` is a letter or `_`, followed by any letters, digits, `_`, `-` and `.`.
bool IsValidName(const std::string& name);

/// A line with an optional first word, and then `key=value` pairs. A value runs up to the next key,
/// so it needs quotes, single or double, only if it holds a `=`. A repeated key keeps its first
/// value.
class ConfigLine {
 public:
  /// Parses a line, which must not have a comment. It returns false if the line is blank or
  /// malformed.
  bool ParseLine(const std::string& line);

  /// Returns whether the key is there with a value of that type. If so, it stores the value and
  /// marks the key as used.
  bool GetValue(const std::string& key, std::string* value);
  bool GetValue(const std::string& key, float* value);
  bool GetValue(const std::string& key, double* value);
  bool GetValue(const std::string& key, int32* value);
  /// The same for integers with `:` or `,` between them, such as `1,2:3`. The list is emptied
  /// first, even if the key is absent.
  bool GetValue(const std::string& key, std::vector<int32>* value);
  /// The same for a bool. Only the first letter counts: T, t, F or f.
  bool GetValue(const std::string& key, bool* value);

  /// Reports the pairs that no GetValue has taken, such as those with a misspelt key. The text is
  /// like "a=1 b=2", sorted by key.
  bool HasUnusedValues() const { return !UnusedValues().empty(); }
  std::string UnusedValues() const;

  /// The first word, which is empty if the line starts with a pair.
  const std::string& FirstToken() const { return first_token_; }
  /// The line as it was given.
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

/// # Reading many config lines

/// Appends a stream's lines, trimmed and without their `#` comments. Lines that are then blank are
/// left out.
void ReadConfigLines(std::istream& is, std::vector<std::string>* lines);

/// Parses each line into `config_lines`, which it replaces. For a malformed line, it throws an
/// error that says what is wrong.
void ParseConfigLines(const std::vector<std::string>& lines, std::vector<ConfigLine>* config_lines);

}  // namespace kaldi
