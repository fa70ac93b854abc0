// Where the Places of an evaluation are.
#pragma once

#include "cudamatrix/expr/ops/access.h"
#include "cudamatrix/expr/plan.h"

namespace kaldi::internal::fusion {

class Arrays {
 public:
  /// Only the temporaries that `needs_memory` marks get any. The others point nowhere.
  Arrays(const Plan& plan, const Graph& graph, const Device& device,
         const std::vector<bool>& needs_memory);

  Access operator[](const Place& place) const;
  /// A temporary, whose axes are shorter than 2^31.
  template <class Real>
  Span<Real> SpanAt(const Place& place) const {
    const auto [rows, cols] = plan_.temporaries[place.index].extent;
    return {static_cast<Real*>((*this)[place].data), static_cast<int32>(rows),
            static_cast<int32>(cols), static_cast<int32>(cols), memory_.Owner()};
  }

 private:
  const Plan& plan_;
  const Graph& graph_;
  Buffer memory_;
  std::vector<char*> temporaries_;
};

Extent ExtentOf(const Place& place, const Plan& plan, const Graph& graph);
Type TypeOf(const Place& place, const Graph& graph);

}  // namespace kaldi::internal::fusion
