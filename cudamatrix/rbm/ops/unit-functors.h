// What a layer does with its inputs, for each kind of unit. A unit's shape comes as three floats.
#pragma once

#include "cudamatrix/rbm/ops/units.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal::op {

template <class Kind>
struct UnitMean {
  static constexpr bool kIsCostly = true;
  template <class... Floats>
  CUMATRIX_HOST_DEVICE void operator()(float& input, float bias, Floats... shape) const {
    input = Kind::Mean(input + bias, {shape...});
  }
};

template <class Kind>
struct UnitDraw {
  static constexpr bool kIsCostly = true;
  template <class... Floats>
  CUMATRIX_HOST_DEVICE void operator()(float& input, float noise, float bias,
                                       Floats... shape) const {
    input = Kind::Draw(noise, input + bias, {shape...});
  }
};

/// What a unit of known value adds to minus the free energy, apart from its connections.
template <class Kind>
struct OwnLogWeight {
  template <class... Floats>
  CUMATRIX_HOST_DEVICE double operator()(double value, double bias, Floats... shape) const {
    return value * bias + Kind::Curve(value, {shape...}) + Kind::Offset(bias, {shape...});
  }
};

/// What a unit that is summed out adds to minus the free energy.
template <class Kind>
struct SummedLogWeight {
  template <class... Floats>
  CUMATRIX_HOST_DEVICE float operator()(float input, float bias, Floats... shape) const {
    return Kind::LogMass(input + bias, {shape...}) +
           static_cast<float>(Kind::Offset(bias, {shape...}));
  }
};

/// For the functors of categorical units, whose columns are sites.
struct Sites {
  static constexpr bool kHasLongLoop = true;
  In<float> inputs;
  const float* biases;
  const int32* starts;  ///< The first unit of each site, and then the number of units.

  CUMATRIX_HOST_DEVICE float* InputsAt(Position p) const {
    return &inputs.At(p.row, starts[p.col]);
  }
  CUMATRIX_HOST_DEVICE const float* BiasesAt(Position p) const { return biases + starts[p.col]; }
  CUMATRIX_HOST_DEVICE int32 CountAt(Position p) const { return starts[p.col + 1] - starts[p.col]; }
};

struct SiteMeans : Sites {
  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    float* const units = InputsAt(p);
    const int32 count = CountAt(p);
    const float share = 1 / rbm::Categorical::Weigh(units, BiasesAt(p), count);
    for (int32 i = 0; i < count; ++i) units[i] *= share;
  }
};

struct SiteDraw : Sites {
  In<float> uniforms;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    float* const units = InputsAt(p);
    const int32 count = CountAt(p);
    const float total = rbm::Categorical::Weigh(units, BiasesAt(p), count);
    const int32 state = rbm::Categorical::Pick(units, count, total * uniforms.At(p.row, p.col));
    for (int32 i = 0; i < count; ++i) units[i] = i == state ? 1 : 0;
  }
};

struct SiteLogMass : Sites {
  CUMATRIX_HOST_DEVICE float operator()(Position p) const {
    return rbm::Categorical::LogMass(InputsAt(p), BiasesAt(p), CountAt(p));
  }
};

/// Row r is state first + r of a layer, whose unit or site i is a digit of that number.
struct EnumerateStates {
  struct Digit {
    int32 place, radix;
    int32 state;        ///< That of a categorical unit, or -1.
    float first, step;  ///< The value of any other unit.
  };
  int32 first;
  const Digit* digits;

  CUMATRIX_HOST_DEVICE void operator()(float& unit, Position p) const {
    const Digit digit = digits[p.col];
    const int32 value = (first + static_cast<int32>(p.row)) / digit.place % digit.radix;
    unit = digit.state < 0 ? portable::Fma(static_cast<float>(value), digit.step, digit.first)
                           : (value == digit.state ? 1.0F : 0.0F);
  }
};

}  // namespace kaldi::internal::op
