#include <algorithm>
#include <cmath>

#include "cudamatrix/comm/collectives.h"
#include "cudamatrix/rbm/kinds.h"
#include "cudamatrix/rbm/layers.h"
#include "cudamatrix/rbm/ops/unit-functors.h"
#include "cudamatrix/rbm/rbm-log-z.h"
#include "cudamatrix/rbm/rbm-sample.h"
#include "matrix/tp-matrix.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace {

/// The states of a layer, or points on a grid for it.
struct Enumeration {
  std::vector<op::EnumerateStates::Digit> digits;
  int32 count = 1;
  double log_volume = 0;

  void AddUnit(int32 values, float first, float step) {
    digits.push_back({count, values, -1, first, step});
    count *= values;
  }
  void AddSite(int32 states) {
    for (int32 state = 0; state < states; ++state) digits.push_back({count, states, state, 0, 0});
    count *= states;
  }
};

/// log(e^first + e^second)
double LogOfSum(double first, double second) {
  if (first == second) return first + portable::kLn2High<double>;
  return std::max(first, second) + portable::SoftPlus(-std::abs(first - second));
}

double SumOverVisible(const Rbm& model, const Enumeration& all, const RbmProgress& progress,
                      const Communicator& ranks) {
  const CuArray<op::EnumerateStates::Digit> digits(all.digits);
  // The pieces set the order of the sum, so they are the same on each device.
  const int32 rows =
      std::clamp((1 << 23) / std::max(model.NumVisible(), model.NumHidden()), 1, all.count);
  CuMatrix<float> state_room(rows, model.NumVisible(), kUndefined);
  CuVector<double> energy_room(rows, kUndefined);
  const auto sum_piece = [&](int32 first) {
    const int32 used = std::min(rows, all.count - first);
    CuSubMatrix<float> states = state_room.RowRange(0, used);
    CuSubVector<double> energies = energy_room.Range(0, used);
    MapOver<CuTraits>(SpanOf(states), op::EnumerateStates{first, digits.Data()},
                      Out<float>(SpanOf(states)), Coordinates{});
    model.FreeEnergy(states, &energies);
    energies.Scale(-1);
    const CuRepeatable repeatable;
    return energies.LogSumExp();
  };
  const int64 pieces = DivideRoundingUp(all.count, rows);
  const int64 turns = DivideRoundingUp(pieces, ranks.Size());
  const Stripe own = ranks.OwnStripe(pieces);
  std::vector<double> sums;
  for (int64 turn = 0; turn < turns; ++turn) {
    if (turn < own.count) sums.push_back(sum_piece(static_cast<int32>((own.first + turn) * rows)));
    if (progress) progress(static_cast<double>(turn + 1) / static_cast<double>(turns));
  }
  double log_z = -portable::kInfinity<double>;
  for (const double sum : comm::Joined(ranks, std::move(sums))) log_z = LogOfSum(log_z, sum);
  return log_z + all.log_volume;
}

int32 BitsOf(const RbmLayer& layer) {
  if (AreReal(layer.Units())) return INT32_MAX;
  if (layer.NumStates().empty()) return layer.Dim();
  double log_states = 0;
  for (const int32 states : layer.NumStates()) log_states += portable::Log<double>(states);
  return std::max(1, static_cast<int32>(std::ceil(log_states / portable::kLn2High<double> - 1e-9)));
}

Enumeration StatesOf(const RbmLayer& layer) {
  Enumeration all;
  for (const int32 states : layer.NumStates()) all.AddSite(states);
  WithKind(layer.Units(), [&]<class Kind>(Kind) {
    if constexpr (requires { Kind::kOff; }) {
      for (int32 i = 0; i < layer.Dim(); ++i) all.AddUnit(2, Kind::kOff, 1 - Kind::kOff);
    }
  });
  return all;
}

/// It reaches past any mean that hidden values of up to `reach` can give.
Enumeration GridFor(const Rbm& model, float reach) {
  const RbmLayer& layer = model.VisibleLayer();
  const Matrix<float> shapes(layer.Shapes());
  const Vector<float> bias(layer.Bias());
  Matrix<float> sizes(model.Weights(), kTrans);
  sizes.ApplyPowAbs(1);
  const int32 points = 1 << std::min(16, 24 / layer.Dim());
  const bool is_smooth = layer.Units() == RbmUnits::kGaussian;
  Enumeration grid;
  for (int32 i = 0; i < layer.Dim(); ++i) {
    const auto [low, high] = std::minmax({shapes(0, i), shapes(is_smooth ? 0 : 1, i)});
    const float pull = std::abs(bias(i)) + std::abs(shapes(2, i)) + reach * sizes.Row(i).Sum();
    const float step = 2 * (pull / low + 7 / std::sqrt(low)) / static_cast<float>(points);
    if (!(step * std::sqrt(high) <= (is_smooth ? 1 : 0.25F))) {
      CUMATRIX_THROW << "the real units spread too far for the grid of an exact log Z, so use "
                        "annealing";
    }
    grid.AddUnit(points, step * static_cast<float>(1 - points) / 2, step);
    grid.log_volume += portable::Log<double>(step);
  }
  return grid;
}

double IntegralOverVisible(const Rbm& model, const RbmProgress& progress,
                           const Communicator& ranks) {
  const CuRepeatable repeatable;
  double log_z = SumOverVisible(model, GridFor(model, 1), progress, ranks);
  // Real hidden units have no bound, so the grid widens until that adds nothing.
  for (float reach = 3; AreReal(model.HiddenUnits()); reach *= 3) {
    const double narrower =
        std::exchange(log_z, SumOverVisible(model, GridFor(model, reach), progress, ranks));
    if (std::abs(log_z - narrower) < 1e-4) break;
  }
  return log_z;
}

bool AreBothGaussian(const Rbm& model) {
  return model.VisibleUnits() == RbmUnits::kGaussian && model.HiddenUnits() == RbmUnits::kGaussian;
}

/// With the hidden layer integrated out, the visible one is a multivariate normal.
double LogZOfGaussians(const Rbm& model) {
  if (const std::string fault = WhyImproper(model); !fault.empty()) throw RbmImproperError(fault);
  const CuRepeatable repeatable;
  const int32 size = model.NumVisible();
  const Matrix<double> weights(model.Weights());
  Vector<double> variances(model.HiddenLayer().Precisions()), pull(model.VisibleBias());
  variances.InvertElements();
  Matrix<double> scaled(weights), precision(size, size);
  scaled.MulRowsVec(variances);
  precision.CopyDiagFromVec(Vector<double>(model.VisibleLayer().Precisions()));
  precision.AddMatMat(-1, weights, kTrans, scaled, kNoTrans, 1);
  pull.AddMatVec(1, scaled, kTrans, Vector<double>(model.HiddenBias()), 1);
  TpMatrix<double> root(size);
  root.Cholesky(SpMatrix<double>(precision, kTakeLower));
  pull.Solve(root, kNoTrans);
  CuVector<double> energy_of_zero(1);
  model.FreeEnergy(CuMatrix<float>(1, size), &energy_of_zero);
  double log_z = VecVec(pull, pull) / 2 - energy_of_zero(0);
  for (int32 i = 0; i < size; ++i) log_z += portable::Log(std::sqrt(M_2PI) / root(i, i));
  return log_z;
}

double FindExactLogZ(const Rbm& model, const RbmProgress& progress, const Communicator& ranks) {
  const RbmLayer &visible = model.VisibleLayer(), &hidden = model.HiddenLayer();
  if (AreBothGaussian(model))
    return LogZOfGaussians(visible.Dim() <= hidden.Dim() ? model : model.Transposed());
  if (const int32 bits = NumUnitsToEnumerate(model); bits > 0 && bits <= kMaxEnumeratedUnits) {
    return BitsOf(visible) == bits
               ? SumOverVisible(model, StatesOf(visible), progress, ranks)
               : SumOverVisible(model.Transposed(), StatesOf(hidden), progress, ranks);
  }
  const auto real_units = [](const RbmLayer& layer) {
    return AreReal(layer.Units()) && layer.Dim() > 0 ? layer.Dim() : INT32_MAX;
  };
  if (std::min(real_units(visible), real_units(hidden)) <= kMaxIntegratedUnits) {
    return IntegralOverVisible(
        real_units(visible) <= real_units(hidden) ? model : model.Transposed(), progress, ranks);
  }
  CUMATRIX_THROW << "the exact log Z needs a discrete layer with the states of "
                 << kMaxEnumeratedUnits << " units at most, or a real one of "
                 << kMaxIntegratedUnits << ", and this model has " << visible.Dim() << ' '
                 << RbmUnitsName(visible.Units()) << " visible and " << hidden.Dim() << ' '
                 << RbmUnitsName(hidden.Units()) << " hidden";
}

}  // namespace

int32 NumUnitsToEnumerate(const Rbm& model) {
  const int32 bits = std::min(BitsOf(model.VisibleLayer()), BitsOf(model.HiddenLayer()));
  return bits == INT32_MAX ? 0 : bits;
}

bool rbm::IsQuickToSum(const Rbm& model, int32 most_units) {
  const int32 bits = NumUnitsToEnumerate(model);
  return AreBothGaussian(model) || (bits > 0 && bits <= most_units);
}

double ExactLogZ(const Rbm& model, const RbmProgress& progress, const Communicator& ranks) {
  return comm::Together(ranks, [&] { return FindExactLogZ(model, progress, ranks); });
}

}  // namespace kaldi
