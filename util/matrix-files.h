// The matrix arguments of tools, each of which is a single file or a table.
#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <variant>

#include "matrix/kaldi-matrix.h"
#include "util/kaldi-table.h"

namespace kaldi::internal {

/// A matrix in the precision that it was stored in.
using StoredMatrix = std::variant<Matrix<float>, Matrix<double>>;

/// Calls visit(key, matrix) on each matrix of `input`. A single
/// file's key is empty. Text, which states no precision, is float unless `all_double`.
void ForEachMatrix(const std::string& input, bool all_double,
                   const std::function<void(const std::string&, StoredMatrix&)>& visit);

class MatrixOutput {
 public:
  /// `binary` applies to a single file; a table's specifier has its own say.
  MatrixOutput(const std::string& output, bool binary);

  /// `key` is ignored for a single file.
  template <class Object>
  void Write(const std::string& key, const Object& matrix) {
    WriteWith(key, [&matrix](std::ostream& os, bool binary) { matrix.Write(os, binary); });
  }
  void Close();

 private:
  void WriteWith(const std::string& key, const std::function<void(std::ostream&, bool)>& write);

  std::string name_;
  bool binary_;
  std::optional<ArchiveWriter> table_;
  std::optional<Output> file_;
};

}  // namespace kaldi::internal
