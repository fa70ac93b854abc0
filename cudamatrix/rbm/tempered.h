#pragma once

#include "cudamatrix/rbm/layers.h"

namespace kaldi::internal::rbm {

/// The distributions between a base, at beta = 0, and a model, at beta = 1. The base has
/// independent units: the visible ones with the biases `base`, and the hidden ones with none. These
/// are the steps for states that PackedChains cannot hold.
struct Tempered {
  const Rbm& model;
  const Biases& base;
  const Biases& zeros;  ///< One for each hidden unit.

  /// gains(r) = log weight of row r at `to` - that at `from` + keep * gains(r)
  void AddGains(const States& visible, const States& hidden_inputs, Betas from, Betas to,
                double keep, CuVectorBase<double>* gains) const {
    AddRowTotals(gains, 1, keep, op::VisibleGain{}, visible, Reading(model.VisibleBias()),
                 Reading(base), from, to);
    AddRowTotals(gains, 1, 1, op::HiddenGain{model.HiddenUnits() == RbmUnits::kGaussian},
                 hidden_inputs, Reading(model.HiddenBias()), from, to);
  }

  /// The rest of a Gibbs sweep, once `hidden` has its inputs.
  void FinishSweep(Betas betas, CuRand<float>* rand, States* hidden, States* visible) const {
    Change(hidden, op::Temper{}, Reading(model.HiddenBias()), Reading(zeros), betas);
    InputsToSamples(model.HiddenUnits(), zeros, rand, hidden);
    InputsOf("a tempered sweep", model, Layer::kVisible, *hidden, visible);
    Change(visible, op::Temper{}, Reading(model.VisibleBias()), Reading(base), betas);
    InputsToSamples(model.VisibleUnits(), base, rand, visible);
  }
};

}  // namespace kaldi::internal::rbm
