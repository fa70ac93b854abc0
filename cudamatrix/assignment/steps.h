// The steps that the public calls and the solvers share. Callers have checked the shapes.
#pragma once

#include "base/interruption.h"
#include "cudamatrix/assignment/workspace.h"

namespace kaldi::internal::assign {

/// A GPU's calls return early. This waits for it after each long piece of work, so that an
/// interruption finds little in the queue.
class Pacer {
 public:
  static constexpr double kTermsInPiece = 0x1p34;

  explicit Pacer(const Device& device) : device_(device) {}

  void Queued(double terms) {
    terms_ += terms;
    if (terms_ < kTermsInPiece) return;
    terms_ = 0;
    device_.Synchronize();
    ThrowIfInterrupted();
  }

 private:
  const Device& device_;
  double terms_ = 0;
};

template <class Real>
void Match(const Device& device, int32 count, const MatchEach<Real>& problems);

/// Operations on `slices` cubes of one side. An axis is 0, 1 or 2.
template <class Real>
struct CubeSteps {
  const Device* device;
  int32 slices, side;
  Cubes<Real> cubes;

  CubeSteps operator[](Selection chosen) const {
    return {device, chosen.count, side, cubes[chosen]};
  }

  // These reduce the cubes plus the addend. One without data is zero.
  void SoftMin(int axis, Real temperature, const Cubes<Real>& addend, Stack<Real> results) const;
  void Min(int axis, Stack<Real> results) const { SoftMin(axis, 0, {}, results); }
  void ArgMin(int axis, const Cubes<Real>& addend, Stack<int32> results) const;
  void MinOverIInDouble(const Cubes<double>& addend, Stack<double> results) const;

  /// Adds sign * matrices, repeated along the axis.
  void Shift(int axis, Real sign, Stack<Real> matrices) const;

  // The classic steps. `links` matrices of slacks are one for each cube, and at the end of a
  // problem one more.
  void Transfer(Stack<Real> slacks, int32 links) const;
  /// Between each even cube, or each odd one, and the next.
  void UpdateMultipliers(int32 parity) const;
  void Reduce(Stack<Real> slacks, int32 links) const;
};

/// Centres the optimal duals of `count` square matrices.
template <class Real>
void Centre(const Device& device, int32 count, int32 side, Stack<Real> costs,
            const Matchings& duals);

}  // namespace kaldi::internal::assign
