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

/// What a swarm minimises. A value that is not finite never becomes a best.
///
/// | Objective | Where it runs | What it suits |
/// | --- | --- | --- |
/// | A `Host` function | On the host, in the calling thread | Any code |
/// | A `Batch` function | Once in each iteration | Matrix operations |
/// | FusedObjective | Inside the swarm's loop | The most speed |
/// | BuiltInObjective | Likewise, if it has no rotation | Tests |
template <class Real>
class SwarmObjective {
 public:
  /// A function that sets `values(r)` from row r of the points. Both are on the swarm's device.
  using Batch = std::function<void(const CuMatrixBase<Real>& points, CuVectorBase<Real>* values)>;
  /// A function of one point.
  using Host = std::function<Real(const VectorBase<Real>& point)>;

  /// Takes anything that converts to a Batch or a Host. What it throws reaches the caller.
  template <class Function, std::enable_if_t<std::is_convertible_v<Function, Batch>, int> = 0>
  SwarmObjective(Function function) : batch_(std::move(function)) {}
  template <class Function, std::enable_if_t<std::is_convertible_v<Function, Host>, bool> = true>
  SwarmObjective(Function function) : batch_(OverRows(std::move(function))), is_host_(true) {}

  explicit SwarmObjective(std::shared_ptr<const internal::swarm::FusedWork<Real>> fused)
      : fused_(std::move(fused)) {}

  /// Sets `values(r)` to the objective at row r. A value that a Batch does not set is NaN.
  void Evaluate(const CuMatrixBase<Real>& points, CuVectorBase<Real>* values) const;

  /// Whether it is a Host function, which takes points from any device.
  bool RunsOnHost() const { return is_host_; }
  // Null unless it is a functor.
  const internal::swarm::FusedWork<Real>* Fused() const { return fused_.get(); }

 private:
  static Batch OverRows(Host function);

  Batch batch_;
  bool is_host_ = false;
  std::shared_ptr<const internal::swarm::FusedWork<Real>> fused_;
};

}  // namespace kaldi
