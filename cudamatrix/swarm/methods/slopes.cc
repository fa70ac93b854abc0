#include "cudamatrix/swarm/methods/slopes.h"

namespace kaldi::internal::swarm {
namespace {

constexpr int32 kMostCoordinatesAtOnce = 1 << 22;

/// The values that variable i takes for its difference, which are within its bounds.
Numbers Neighbours(const Space& space, int32 i, double x, bool is_central) {
  if (space.IsInteger(i)) return {};
  const double root = std::sqrt(space.epsilon), share = is_central ? 40 * root : root;
  const double size = std::abs(x) + 1e-2 * space.Width(i);
  const double step = std::max(share * std::min(size, space.Width(i)), 4 * space.epsilon * size);
  const double up = space.Allowed(i, x + step), down = space.Allowed(i, x - step);
  if (is_central && up > x && down < x) return {up, down};
  return {up - x >= (x - down) / 2 ? up : down};
}

Derivatives Differences(const Point& point, bool is_central, Ledger* ledger) {
  const Space& space = ledger->Variables();
  const int32 dim = space.Dim(), at_once = std::max(1, kMostCoordinatesAtOnce / dim);
  Derivatives found{Numbers(dim), {point.constraints.size(), Numbers(dim)}, {}};
  for (int32 first = 0; first < dim; first += at_once) {
    std::vector<Numbers> points;
    std::vector<int32> moved;
    for (int32 i = first; i < std::min(first + at_once, dim); ++i) {
      for (const double x : Neighbours(space, i, point.x[i], is_central)) {
        points.emplace_back(point.x)[i] = x;
        moved.push_back(i);
      }
    }
    const std::vector<Point> values = ledger->Evaluate(std::move(points));
    const auto usable = [&](size_t p) -> const Point& {
      return values[p].IsFinite() ? values[p] : point;
    };
    for (size_t p = 0; p < values.size(); ++p) {
      const int32 i = moved[p];
      const Point& a = usable(p);
      const Point& b = p + 1 < values.size() && moved[p + 1] == i ? usable(++p) : point;
      const double distance = a.x[i] - b.x[i];
      found.gradient[i] = (a.value - b.value) / distance;
      for (size_t c = 0; c < point.constraints.size(); ++c)
        found.of_constraints[c][i] = (a.constraints[c] - b.constraints[c]) / distance;
    }
  }
  return found;
}

}  // namespace

Derivatives SlopesAt(const Point& point, bool takes_central_differences, Ledger* ledger) {
  const Space& space = ledger->Variables();
  Derivatives slopes = ledger->Problem().HasDerivatives()
                           ? ledger->DerivativesAt(point.x)
                           : Differences(point, takes_central_differences, ledger);
  const auto rescale = [&](Numbers* row, double factor) {
    for (int32 i = 0; i < space.Dim(); ++i) {
      const double scaled = (*row)[i] * space.Width(i) * factor;
      (*row)[i] = std::isfinite(scaled) && !space.IsInteger(i) ? scaled : 0;
    }
  };
  rescale(&slopes.gradient, 1);
  for (Numbers& row : slopes.of_constraints) rescale(&row, 1);
  for (int32 i = 0; i < std::ssize(slopes.curvature); ++i)
    rescale(&slopes.curvature[i], space.Width(i));
  return slopes;
}

}  // namespace kaldi::internal::swarm
