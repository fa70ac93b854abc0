// What the tools that read or write arrays share.
#pragma once

#include <functional>
#include <string>

#include "base/number-text.h"
#include "bin/support/tool.h"
#include "util/array-tables.h"

namespace kaldi::tool {

struct FileOptions {
  explicit FileOptions(ArrayReadOptions::Wanted wanted,
                       Precision precision = Precision::kLossless) {
    read.wanted = wanted;
    read.precision = precision;
  }
  /// For a tool whose output is the same kind of thing as its inputs, and so may replace one.
  static FileOptions ForRewriting(ArrayReadOptions::Wanted wanted) {
    FileOptions files(wanted);
    files.read.may_be_replaced = true;
    return files;
  }

  void RegisterReading(ParseOptions* options);
  void RegisterWriting(ParseOptions* options);
  void Register(ParseOptions* options) {
    RegisterReading(options);
    RegisterWriting(options);
  }

  ArrayReadOptions ReadingFor(const ArrayWriter& writer) const;

  // Operands are read whole, and then all become doubles if one needs it.
  ArrayReadOptions ReadingOperands() const;
  bool NeedsDouble(const StoredArray& operand, const ArrayWriter& writer) const;

  ArrayReadOptions read;
  ArrayWriteOptions write;
  bool use_double = false;

 private:
  bool AsksForFloat() const {
    return !use_double && options_ != nullptr && options_->WasSet("double");
  }

  const ParseOptions* options_ = nullptr;
};

using ArrayVisitor = std::function<void(const std::string& key, StoredArray* array)>;

/// ForEachArray, with progress. Throws TooFewItems if there is none.
int64 VisitArrays(const std::string& input, const ArrayReadOptions& options,
                  const ArrayVisitor& visit, int64 most = INT64_MAX);

using PairVisitor =
    std::function<void(const std::string& key, const StoredArray& a, const StoredArray& b)>;

/// The name whose keys VisitPairs follows: the first, unless only the second is a table.
const std::string& LeadingName(const std::string& a, const std::string& b);

/// VisitArrays over two inputs. Two tables are matched by key, and a file goes with every entry.
int64 VisitPairs(const std::string& a, const std::string& b, const ArrayReadOptions& options,
                 const PairVisitor& visit);

/// For an input of ForRewriting options that the output is no new version of.
void KeepFromOutputs(const std::string& input);

void CheckSameKind(const std::string& input, const std::string& output);

/// Reads each array of `input`, has `change` work on it, and writes it to `output`. Returns their
/// number.
int64 TransformArrays(const FileOptions& files, const std::string& input, const std::string& output,
                      const ArrayVisitor& change);

/// Calls use(the values as a Matrix<Real>), which are a copy only if they have the other precision.
template <class Real, class Use>
void WithValuesAs(const StoredArray& array, const Use& use) {
  const auto* same = std::get_if<Matrix<Real>>(&array.values);
  use(same != nullptr ? *same : StoredArray(array).As<Real>());
}

/// Such as "entry 'a': " before a message. A single file's key gives nothing.
std::string EntryPrefix(const std::string& key);

}  // namespace kaldi::tool
