#pragma once

#include <memory>

#include "bin/support/tool.h"
#include "cudamatrix/comm/stripes.h"
#include "cudamatrix/dot/exact-dot.h"
#include "util/array-in-parts.h"

namespace kaldi::tool {

/// In seconds.
struct DotTimes {
  double fetching = 0, multiplying = 0;
};

/// The two vectors of vector-dot, which are fetched a chunk at a time.
class DotOperands {
 public:
  DotOperands(const std::string& a, const std::string& b, const ArrayReadOptions& options);
  /// The first two fills of normals by a Philox generator.
  DotOperands(int64 length, uint64 seed, bool is_double)
      : length_(length), seed_(seed), is_double_(is_double) {}

  int64 Length() const { return length_; }
  bool IsDouble() const { return is_double_; }

  /// The dot product of a stripe, on the selected device. It adds to the times.
  ExactAccumulator Multiply(Stripe stripe, bool is_exact, DotTimes* times) const;

 private:
  template <class Real>
  ExactAccumulator MultiplyAs(Stripe stripe, bool is_exact, DotTimes* times) const;
  template <class Real>
  void Fetch(int64 first, CuVectorBase<Real>* a, CuVectorBase<Real>* b) const;

  std::shared_ptr<ArrayInParts> a_, b_;  ///< Null for random ones.
  int64 length_;
  uint64 seed_ = 0;
  bool is_double_;
};

}  // namespace kaldi::tool
