// Rows of an RBM's data, in files.
#pragma once

#include <optional>
#include <string>

#include "bin/support/files.h"
#include "cudamatrix/rbm/rbm-lib.h"
#include "util/categories.h"

namespace kaldi::tool {

/// For messages: a file, or an entry of a table.
std::string PlaceOf(const std::string& name, const std::string& key);

/// How a tool reads data.
struct RowReading {
  void Register(ParseOptions* options);

  /// Gives one array a model's order of columns and its alphabets, divides it, and checks it.
  /// If the model has no names, `names` takes the first that come, and later arrays follow those.
  void Adapt(const Rbm& model, StoredArray* array, Names* names) const;
  /// The same for a file, or for all of a table's entries.
  Matrix<float> ReadFor(const Rbm& model, const std::string& name, Names* names) const;
  /// Numbers for the columns of a model's data, as they stand.
  Matrix<float> ReadMask(const Rbm& model, const std::string& name, Names* names) const;
  /// For a new model. `held_out` may be empty.
  RbmFitData ReadToTrain(const std::string& name, const std::string& held_out,
                         std::optional<RbmUnits> units) const;

  float divide_by = 0;
  FileOptions files{ArrayReadOptions::kAny, Precision::kFloat};
};

/// --weights and --identity.
class RowWeighting {
 public:
  void Register(ParseOptions* options, const std::string& of_what);
  void Check(const ParseOptions& options) const;
  bool IsAsked() const { return !file_.empty() || identity_ != 0; }

  /// It is empty if neither was given.
  Vector<float> WeightsOf(const Matrix<float>& rows) const;
  /// The same for other rows than the file is for.
  Vector<float> ByIdentity(const Matrix<float>& rows) const;

 private:
  std::string file_;
  double identity_ = 0;
};

/// Writes rows in the form of a model's data, with its names and its symbols, where the format can
/// hold those. It opens its output at once.
class RowWriter {
 public:
  RowWriter(const std::string& name, const ArrayWriteOptions& options, RbmColumns columns);

  void WriteAndClose(const std::string& key, const Matrix<float>& rows);

 private:
  const RbmColumns columns_;
  FileFormat format_ = FileFormat::kKaldi;
  std::optional<ArrayWriter> numbers_;
  Output text_;
};

}  // namespace kaldi::tool
