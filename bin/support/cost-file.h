// A file of assign-multiframe's costs, of which a rank takes only its own part.
#pragma once

#include <optional>

#include "bin/support/files.h"
#include "cudamatrix/comm/stripes.h"
#include "cudamatrix/cu-dense-matrix.h"
#include "util/plain-array-file.h"

namespace kaldi::tool {

class CostFile {
 public:
  CostFile(const std::string& rxfilename, const ArrayReadOptions& options);

  const std::string& Name() const { return name_; }
  const std::vector<int64>& Shape() const { return shape_; }
  bool IsDouble() const { return plain_ ? plain_->IsDouble() : whole_.IsDouble(); }

  /// Checks the shape, and gives it to a matrix if `is_stacked`.
  void ExpectAxes(size_t axes, bool is_stacked, const char* wanted);

  /// That stripe of the first axis, with N columns, on the selected device. It can be taken once.
  template <class Real>
  CuMatrix<Real> Take(Stripe stripe);

 private:
  std::string name_;
  std::optional<PlainArrayFile> plain_;
  StoredArray whole_;
  std::vector<int64> shape_;
};

}  // namespace kaldi::tool
