// Programs for RowWise. Each runs once per row; row.h says what it can do with it.
#pragma once

#include "kernels/ops/activations.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/reductions.h"

namespace kaldi::internal::op {

template <class Real, bool kMayUseGpusExp = false>
struct SoftMax {
  template <class Row>
  CUMATRIX_HOST_DEVICE void operator()(const Row& row) const {
    const auto exps = row.Through(ExpBelow<Real, kMayUseGpusExp>{row.Total(Max<Real>{})});
    exps.Write(CopyScaled<Real>{1 / static_cast<Real>(exps.Total(Sum{}))});
  }
};

template <class Real, bool kMayUseGpusExp = false>
struct LogSoftMax {
  template <class Row>
  CUMATRIX_HOST_DEVICE void operator()(const Row& row) const {
    const Real max = row.Total(Max<Real>{});
    const auto sum = static_cast<Real>(row.Total(SumOf<ExpBelow<Real, kMayUseGpusExp>>{{}, {max}}));
    row.Write(SubtractBoth<Real>{max, portable::Log(sum)});
  }
};

/// The inputs are the softmax and the derivative with respect to it.
template <class Real>
struct DiffSoftMax {
  struct Gradient {
    Real dot;
    CUMATRIX_HOST_DEVICE void operator()(Real& y, Real value, Real diff) const {
      y = value * (diff - dot);
    }
  };

  template <class Row>
  CUMATRIX_HOST_DEVICE void operator()(const Row& row) const {
    row.Write(Gradient{static_cast<Real>(row.Total(Dot{}))});
  }
};

template <class Real>
struct DiffLogSoftMax {
  struct Diff {
    CUMATRIX_HOST_DEVICE Real operator()(Real /*value*/, Real diff) const { return diff; }
  };
  struct Gradient {
    Real sum;
    CUMATRIX_HOST_DEVICE void operator()(Real& y, Real value, Real diff) const {
      y = portable::Fma(-sum, portable::Exp(value), diff);
    }
  };

  template <class Row>
  CUMATRIX_HOST_DEVICE void operator()(const Row& row) const {
    row.Write(Gradient{static_cast<Real>(row.Total(SumOf<Diff>{}))});
  }
};

/// What normalisation knows of a row's length and target.
struct RmsTarget {
  static constexpr double kFloor = 0x1p-66;  ///< Of the squared ratio, so that zeros stay zeros.
  double rms, cols;
  double per_squares = 1 / (cols * rms * rms);

  CUMATRIX_HOST_DEVICE bool IsFloored(double squares) const {
    return squares * per_squares <= kFloor;
  }
  /// The factor that takes a row with this sum of squares to the target.
  CUMATRIX_HOST_DEVICE double Factor(double squares) const {
    return 1 / ::sqrt(IsFloored(squares) ? kFloor : squares * per_squares);
  }
};

template <class Real>
struct Normalize {
  RmsTarget target;
  In<Real> log_rms;  ///< A column for the logarithm of each row's old RMS, or null.

  template <class Row>
  CUMATRIX_HOST_DEVICE void operator()(const Row& row) const {
    const double factor = target.Factor(row.Total(SumOfSquares{}));
    row.Write(CopyScaled<Real>{static_cast<Real>(factor)});
    if (log_rms.data != nullptr && row.is_leader) {
      log_rms.At(row.index, 0) = static_cast<Real>(portable::Log(target.rms / factor));
    }
  }
};

/// The inputs are those of Normalize and the derivative with respect to its output.
template <class Real>
struct DiffNormalize {
  struct SquaredValue {
    CUMATRIX_HOST_DEVICE double operator()(double x, Real /*diff*/) const { return x * x; }
  };
  struct AddGradient {
    Real per_value, per_diff;
    CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x, Real diff) const {
      y += portable::Fma(per_value, x, per_diff * diff);
    }
  };

  RmsTarget target;
  In<Real> log_rms_diff;  ///< A column, or null.

  template <class Row>
  CUMATRIX_HOST_DEVICE void operator()(const Row& row) const {
    const double squares = row.Total(SumOf<SquaredValue>{});
    const double dot = row.Total(Dot{});
    const double factor = target.Factor(squares);
    double per_value = target.IsFloored(squares) ? 0 : -factor * dot / squares;
    if (log_rms_diff.data != nullptr) {
      per_value += log_rms_diff.At(row.index, 0) / ::fmax(squares, target.cols * RmsTarget::kFloor);
    }
    row.Write(AddGradient{static_cast<Real>(per_value), static_cast<Real>(factor)});
  }
};

}  // namespace kaldi::internal::op
