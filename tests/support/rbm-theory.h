// Small RBMs by brute force: every joint state's energy, in double.
#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "cudamatrix/rbm/rbm-lib.h"
#include "tests/support/support.h"

namespace kaldi::test {

inline Rbm RandomRbm(RbmLayer visible, RbmLayer hidden, float size, uint32 seed) {
  Rbm model(std::move(visible), std::move(hidden));
  CuRand<float> rand(seed);
  rand.AddGaussNoise(&model.Weights(), size);
  rand.AddGaussNoise(&model.VisibleBias(), size);
  rand.AddGaussNoise(&model.HiddenBias(), size);
  return model;
}

inline Rbm RandomRbm(int32 visible, int32 hidden, float size, uint32 seed,
                     RbmUnits visible_units = RbmUnits::kBernoulli,
                     RbmUnits hidden_units = RbmUnits::kBernoulli) {
  return RandomRbm(RbmLayer(visible, visible_units), RbmLayer(hidden, hidden_units), size, seed);
}

using Units = std::vector<double>;

/// Every state of a layer, with its volume. Real units have the points of a grid. State i of
/// Bernoulli units has the bits of i.
struct LayerStates {
  std::vector<Units> states = {{}};
  double volume = 1;

  explicit LayerStates(const RbmLayer& layer) {
    for (const int32 count : layer.NumStates()) {
      std::vector<Units> one_hots(count, Units(count));
      for (int32 state = 0; state < count; ++state) one_hots[state][state] = 1;
      Extend(one_hots);
    }
    for (int32 unit = 0; unit < layer.Dim() && layer.NumStates().empty(); ++unit) {
      if (layer.Units() == RbmUnits::kBernoulli || layer.Units() == RbmUnits::kSpin) {
        Extend({{layer.Units() == RbmUnits::kSpin ? -1.0 : 0.0}, {1}});
        continue;
      }
      // A kink needs a fine grid, with 0 between two of its points.
      const double step = layer.Units() == RbmUnits::kGaussian ? 0.5 : 0.02;
      std::vector<Units> grid(std::lround(24 / step));
      for (size_t i = 0; i < grid.size(); ++i)
        grid[i] = {(static_cast<double>(i) + 0.5) * step - 12};
      Extend(grid);
      volume *= step;
    }
  }

  void Extend(const std::vector<Units>& endings) {
    std::vector<Units> longer;
    for (const Units& ending : endings) {
      for (Units state : states) {
        state.insert(state.end(), ending.begin(), ending.end());
        longer.push_back(state);
      }
    }
    states = longer;
  }

  Matrix<float> Rows() const {
    Matrix<float> rows(static_cast<int32>(states.size()), static_cast<int32>(states[0].size()));
    for (int32 r = 0; r < rows.NumRows(); ++r)
      std::copy(states[r].begin(), states[r].end(), rows.RowData(r));
    return rows;
  }
};

class RbmTheory {
 public:
  explicit RbmTheory(const Rbm& model)
      : visible(model.VisibleLayer()),
        hidden(model.HiddenLayer()),
        weights(model.Weights()),
        visible_bias(model.VisibleBias()),
        hidden_bias(model.HiddenBias()),
        visible_shapes(model.VisibleLayer().Shapes()),
        hidden_shapes(model.HiddenLayer().Shapes()),
        visible_units_(model.VisibleUnits()),
        hidden_units_(model.HiddenUnits()) {}

  double Weight(const Units& v, const Units& h) const {
    double energy = OwnEnergy(v, visible_bias, visible_shapes, visible_units_) +
                    OwnEnergy(h, hidden_bias, hidden_shapes, hidden_units_);
    for (int32 j = 0; j < weights.NumRows(); ++j) {
      for (int32 i = 0; i < weights.NumCols(); ++i) energy -= h[j] * weights(j, i) * v[i];
    }
    return std::exp(-energy);
  }

  double Weight(const Units& v) const {
    double sum = 0;
    for (const Units& h : hidden.states) sum += Weight(v, h) * hidden.volume;
    return sum;
  }

  double LogZ() const {
    double sum = 0;
    for (const Units& v : visible.states) sum += Weight(v) * visible.volume;
    return std::log(sum);
  }

  /// Of each visible state.
  std::vector<double> Chances() const {
    std::vector<double> chances;
    const double z = std::exp(LogZ());
    chances.reserve(visible.states.size());
    for (const Units& v : visible.states) chances.push_back(Weight(v) * visible.volume / z);
    return chances;
  }

  double HiddenMean(const Units& v, int32 unit) const {
    double sum = 0;
    for (const Units& h : hidden.states) sum += h[unit] * Weight(v, h) * hidden.volume;
    return sum / Weight(v);
  }

  LayerStates visible, hidden;
  Matrix<double> weights;
  Vector<double> visible_bias, hidden_bias;
  Matrix<double> visible_shapes, hidden_shapes;

 private:
  static double OwnEnergy(const Units& x, const Vector<double>& bias, const Matrix<double>& shapes,
                          RbmUnits units) {
    double energy = 0;
    for (int32 i = 0; i < bias.Dim(); ++i) {
      energy += units == RbmUnits::kGaussian
                    ? shapes(0, i) * std::pow(x[i] - bias(i) / shapes(0, i), 2) / 2
                    : -bias(i) * x[i];
      if (units == RbmUnits::kDrelu)
        energy += shapes(x[i] > 0 ? 0 : 1, i) * x[i] * x[i] / 2 - shapes(2, i) * std::abs(x[i]);
    }
    return energy;
  }

  RbmUnits visible_units_, hidden_units_;
};

/// How often each binary state is among the rows.
inline std::vector<double> CountStates(const Matrix<float>& rows) {
  std::vector<double> counts(size_t{1} << rows.NumCols());
  for (int32 r = 0; r < rows.NumRows(); ++r) {
    size_t state = 0;
    for (int32 c = 0; c < rows.NumCols(); ++c) state |= static_cast<size_t>(rows(r, c)) << c;
    ++counts.at(state);
  }
  return counts;
}

/// Exact draws of a binary visible layer.
inline Matrix<float> DrawRows(const RbmTheory& theory, int32 count) {
  std::mt19937 random(1);
  const std::vector<double> chances = theory.Chances();
  std::discrete_distribution<int32> pick(chances.begin(), chances.end());
  const Matrix<float> all = theory.visible.Rows();
  Matrix<float> rows(count, all.NumCols());
  for (int32 r = 0; r < count; ++r) rows.Row(r).CopyFromVec(all.Row(pick(random)));
  return rows;
}

template <class Object>
std::string BytesOf(const Object& object, bool binary = true) {
  std::ostringstream stream;
  object.Write(stream, binary);
  return stream.str();
}

template <class Object>
void ReadBytes(const std::string& bytes, Object* object, bool binary = true) {
  std::istringstream stream(bytes);
  object->Read(stream, binary);
}

inline void ExpectNear(const Rbm& actual, const Rbm& expected, float tolerance) {
  const auto compare = [&](const char* name, const auto& a, const auto& b) {
    const std::vector<float> ours = ValuesOf(a), theirs = ValuesOf(b);
    ASSERT_EQ(ours.size(), theirs.size());
    for (size_t i = 0; i < ours.size(); ++i)
      EXPECT_NEAR(ours[i], theirs[i], tolerance) << name << i;
  };
  compare("weight ", actual.Weights(), expected.Weights());
  compare("visible bias ", actual.VisibleBias(), expected.VisibleBias());
  compare("hidden bias ", actual.HiddenBias(), expected.HiddenBias());
}

}  // namespace kaldi::test
