#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "cudamatrix/cu-dense-matrix.h"

namespace kaldi {
namespace internal::swarm {
template <class Real>
struct FusedWork;
}  // namespace internal::swarm

/// What a swarm minimises. A value that is not finite never wins. See also swarm-functions.h for
/// the built-in ones, and swarm-functor.h for a functor that is fused into the loop.
template <class Real>
class SwarmObjective {
 public:
  /// Sets values(r) from row r of the points. Both are on the swarm's device.
  using Batch = std::function<void(const CuMatrixBase<Real>& points, CuVectorBase<Real>* values)>;
  /// Gets one point at a time, on the host, in the calling thread.
  using Host = std::function<Real(const VectorBase<Real>& point)>;

  /// Takes anything that converts to a Batch or a Host. What it throws reaches the caller.
  template <class Function, std::enable_if_t<std::is_convertible_v<Function, Batch>, int> = 0>
  SwarmObjective(Function function) : batch_(std::move(function)) {}
  template <class Function, std::enable_if_t<std::is_convertible_v<Function, Host>, bool> = true>
  SwarmObjective(Function function) : batch_(OverRows(std::move(function))), is_host_(true) {}

  explicit SwarmObjective(std::shared_ptr<const internal::swarm::FusedWork<Real>> fused)
      : fused_(std::move(fused)) {}

  /// values(r) = the objective at row r. A value that a Batch does not set is NaN.
  void Evaluate(const CuMatrixBase<Real>& points, CuVectorBase<Real>* values) const;

  /// Whether it is a Host function, which takes points from any device.
  bool RunsOnHost() const { return is_host_; }
  /// Null unless it is a functor.
  const internal::swarm::FusedWork<Real>* Fused() const { return fused_.get(); }

 private:
  static Batch OverRows(Host function);

  Batch batch_;
  bool is_host_ = false;
  std::shared_ptr<const internal::swarm::FusedWork<Real>> fused_;
};

}  // namespace kaldi
