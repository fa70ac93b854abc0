// The LSTM nonlinearity and its derivative, for one cell of one frame. cudamatrix/cu-math.h has the
// layouts.
#pragma once

#include "base/portable-math.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal::op {

/// The five nonlinearities, in the order of their statistics. The first four also number the blocks
/// of the input, whose last block is the previous cell state.
enum LstmPart { kInputGate, kForgetGate, kCandidate, kOutputGate, kCell, kLstmParts };

/// Block k of a matrix's columns.
template <class Real>
In<Real> BlockOf(const In<Real>& matrix, int k, int64 width) {
  return {matrix.data + k * width, matrix.stride};
}

template <class Real>
struct LstmCells {
  struct State {
    Real previous, cell;
    Real value[kLstmParts];
    Real input_mask, forget_mask, output_mask;
    Real input_peephole, forget_peephole, output_peephole;
  };

  In<Real> input, params;
  int64 count;
  bool has_masks;

  /// Returns use(an operand for each block). As operands, those of several cells are loaded
  /// together.
  template <class Use>
  auto WithBlocks(const Use& use) const {
    const auto block = [&](int k) { return BlockOf(input, k, count); };
    return use(block(kInputGate), block(kForgetGate), block(kCandidate), block(kOutputGate),
               block(kCell));
  }

  CUMATRIX_HOST_DEVICE State At(Position p, const Real (&parts)[kLstmParts]) const {
    const auto mask = [&](int k) {
      return has_masks ? input.At(p.row, kLstmParts * count + k) : 1;
    };
    State s{parts[kCell],
            0,
            {},
            mask(0),
            mask(1),
            mask(2),
            params.At(0, p.col),
            params.At(1, p.col),
            params.At(2, p.col)};
    s.value[kInputGate] = portable::Sigmoid(parts[kInputGate] + s.input_peephole * s.previous);
    s.value[kForgetGate] = portable::Sigmoid(parts[kForgetGate] + s.forget_peephole * s.previous);
    s.value[kCandidate] = portable::Tanh(parts[kCandidate]);
    s.cell = s.forget_mask * s.value[kForgetGate] * s.previous +
             s.input_mask * s.value[kInputGate] * s.value[kCandidate];
    s.value[kOutputGate] = portable::Sigmoid(parts[kOutputGate] + s.output_peephole * s.cell);
    s.value[kCell] = portable::Tanh(s.cell);
    return s;
  }
};

template <class Real>
struct LstmForward {
  LstmCells<Real> cells;

  template <class... Parts>
  CUMATRIX_HOST_DEVICE void operator()(Real& cell, Real& output, Position p, Parts... parts) const {
    const auto s = cells.At(p, {parts...});
    cell = s.cell;
    output = s.output_mask * s.value[kOutputGate] * s.value[kCell];
  }
};

/// Pulls a unit towards its middle if its mean slope so far is below a threshold.
template <class Real>
struct LstmSelfRepair {
  In<double> slope_sums;
  const Real* config;  ///< Five thresholds, then five strengths.
  double frames;

  CUMATRIX_HOST_DEVICE bool IsOn(int part, int64 cell) const {
    return slope_sums.At(part, cell) / frames < config[part];
  }
  /// As a functor for Map, it gives the strength for a part and a cell.
  CUMATRIX_HOST_DEVICE void operator()(Real& strength, Position p) const {
    strength = IsOn(static_cast<int>(p.row), p.col) ? config[kLstmParts + p.row] : 0;
  }
};

struct LstmTotals {
  double peephole[3], value[kLstmParts], slope[kLstmParts];
};

/// A reducer down each cell's column, which also writes the input's derivative as it goes.
template <class Real>
struct LstmBackward {
  using Total = LstmTotals;

  LstmCells<Real> cells;
  In<Real> repair_strengths;
  In<Real> input_diff;  ///< It may be null.

  CUMATRIX_HOST_DEVICE static Total Start() { return {}; }

  template <class... Parts>
  CUMATRIX_HOST_DEVICE Total Add(Total total, Position p, Real cell_diff, Real output_diff,
                                 Parts... parts) const {
    const auto s = cells.At(p, {parts...});
    // From the derivative with respect to a nonlinearity's value to that of its argument.
    const auto back = [&](int part, Real diff) {
      const bool is_tanh = part == kCandidate || part == kCell;
      const Real value = s.value[part];
      const Real slope = is_tanh ? 1 - value * value : value * (1 - value);
      total.value[part] += value;
      total.slope[part] += slope;
      return slope * diff - (is_tanh ? value : 2 * value - 1) * repair_strengths.At(part, p.col);
    };
    const Real gated = s.output_mask * output_diff;
    Real diff[kLstmParts];
    diff[kOutputGate] = back(kOutputGate, gated * s.value[kCell]);
    const Real cell = back(kCell, gated * s.value[kOutputGate]) + cell_diff +
                      s.output_peephole * diff[kOutputGate];
    diff[kInputGate] = back(kInputGate, cell * s.input_mask * s.value[kCandidate]);
    diff[kForgetGate] = back(kForgetGate, cell * s.forget_mask * s.previous);
    diff[kCandidate] = back(kCandidate, cell * s.input_mask * s.value[kInputGate]);
    diff[kCell] = s.input_peephole * diff[kInputGate] + s.forget_peephole * diff[kForgetGate] +
                  cell * s.forget_mask * s.value[kForgetGate];

    total.peephole[0] += s.previous * diff[kInputGate];
    total.peephole[1] += s.previous * diff[kForgetGate];
    total.peephole[2] += s.cell * diff[kOutputGate];
    if (input_diff.data == nullptr) return total;
    CUMATRIX_UNROLL
    for (int k = 0; k < kLstmParts; ++k) input_diff.At(p.row, k * cells.count + p.col) = diff[k];
    return total;
  }

  CUMATRIX_HOST_DEVICE static Total Merge(Total a, const Total& b) {
    for (int k = 0; k < 3; ++k) a.peephole[k] += b.peephole[k];
    for (int k = 0; k < kLstmParts; ++k) {
      a.value[k] += b.value[k];
      a.slope[k] += b.slope[k];
    }
    return a;
  }
};

/// Each output may be null.
template <class Real>
struct StoreLstmTotals {
  LstmSelfRepair<Real> repair;
  Real rows;
  In<Real> params_diff, repair_counts;
  In<double> value_sums, slope_sums;

  CUMATRIX_HOST_DEVICE void operator()(int64 cell, const LstmTotals& total) const {
    for (int k = 0; k < 3; ++k) {
      if (params_diff.data != nullptr)
        params_diff.At(k, cell) = static_cast<Real>(total.peephole[k]);
    }
    for (int k = 0; k < kLstmParts; ++k) {
      // First, because slope_sums may be what the repair reads.
      if (repair_counts.data != nullptr)
        repair_counts.At(k, cell) = repair.IsOn(k, cell) ? rows : 0;
      if (value_sums.data != nullptr) value_sums.At(k, cell) += total.value[k];
      if (slope_sums.data != nullptr) slope_sums.At(k, cell) += total.slope[k];
    }
  }
};

}  // namespace kaldi::internal::op
