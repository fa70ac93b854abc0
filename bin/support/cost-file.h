// A file of assign-multiframe's costs, of which a rank takes only its own part.
#pragma once

#include "bin/support/files.h"
#include "cudamatrix/comm/stripes.h"
#include "cudamatrix/cu-dense-matrix.h"
#include "util/array-in-parts.h"

namespace kaldi::tool {

class CostFile {
 public:
  CostFile(const std::string& rxfilename, const ArrayReadOptions& options);

  const std::string& Name() const { return file_.Name(); }
  const std::vector<int64>& Shape() const { return shape_; }
  bool IsDouble() const { return file_.IsDouble(); }

  /// Checks the shape, and gives it to a matrix if `is_stacked`.
  void ExpectAxes(size_t axes, bool is_stacked, const char* wanted);

  /// That stripe of the first axis, with N columns, on the selected device. It can be taken once.
  template <class Real>
  CuMatrix<Real> Take(Stripe stripe);

 private:
  ArrayInParts file_;
  std::vector<int64> shape_;
};

}  // namespace kaldi::tool
