#include "cudamatrix/swarm/formula-derivatives.h"

#include <numeric>

#include "cudamatrix/swarm/formula-partials.h"
#include "matrix/cpu/tasks.h"

namespace kaldi::internal::swarm {
namespace {

/// What has no effect has none through an infinite slope either, as in where() or at sqrt(0).
double Chained(double adjoint, double partial) {
  return (adjoint == 0) | (partial == 0) ? 0 : adjoint * partial;
}

}  // namespace

/// The work at one point. A step's adjoint is the derivative by it of what the sweep started from.
class FormulaDerivatives::Sweeper {
 public:
  Sweeper(const FormulaDerivatives& owner, const Span<double>& point)
      : owner_(owner), program_(owner.program_), point_(point), dim_(point.cols) {
    owner.formula_.Start(point, &room_);
    tile_adjoints_.Reserve(static_cast<int32>(owner.partials_.size()));
  }

  /// Of a step of one value.
  void SetGradient(int32 of, double* gradient) {
    std::fill_n(gradient, dim_, 0.0);
    adjoints.assign(owner_.partials_.size(), 0);
    adjoints[of] = 1;
    for (size_t p = owner_.schedule_.size(); p-- > 0;) {
      const FormulaPass& pass = owner_.schedule_[p];
      pass.length == 1 ? SweepSingles(pass, gradient)
                       : SweepTotals(pass, owner_.with_partials_[p], gradient);
    }
  }

  /// Calls visit(k, the gradient of element k).
  template <class Visit>
  void ForEachGradient(int32 of, const Visit& visit) {
    std::vector<double> row(dim_);
    if (program_[of].length == 1) {
      SetGradient(of, row.data());
      return visit(0, row.data());
    }
    const FormulaPass pass = program_.PassFor(program_[of].length, {of});
    const FormulaPass with_partials = owner_.WithPartials(pass);
    std::vector<int32> variables;
    std::vector<std::pair<int32, std::vector<double>>> spread_gradients;
    for (const int32 s : pass.steps) {
      if (program_[s].kind == FormulaStep::kVariable) variables.push_back(s);
      if (program_[s].kind != FormulaStep::kSpread) continue;
      if (program_[program_[s].arguments[0]].kind == FormulaStep::kVariable) {
        variables.push_back(s);
      } else {
        SetGradient(program_[s].arguments[0], row.data());
        spread_gradients.emplace_back(s, row);
      }
    }
    ForEachFormulaTile(1, pass.length, [&](FormulaTile tile) {
      SweepTile(pass, with_partials, tile,
                [&] { std::fill_n(tile_adjoints_.TileOf(of), tile.count, 1.0); });
      for (int32 j = 0; j < tile.count; ++j) {
        std::ranges::fill(row, 0.0);
        for (const int32 s : variables)
          row[PlaceOf(s, tile.first + j)] += tile_adjoints_.TileOf(s)[j];
        for (const auto& [s, gradient] : spread_gradients) {
          const double adjoint = tile_adjoints_.TileOf(s)[j];
          for (int32 i = 0; i < dim_; ++i) row[i] += Chained(adjoint, gradient[i]);
        }
        visit(tile.first + j, row.data());
      }
    });
  }

  /// Those of the steps of one value, from the last SetGradient().
  std::vector<double> adjoints;

 private:
  /// The coordinate that element k is, of variables or of one that is spread.
  int32 PlaceOf(int32 s, int32 k) const {
    const FormulaStep& step = program_[s];
    return step.kind == FormulaStep::kSpread ? program_[step.arguments[0]].place
                                             : step.place + k * step.spacing;
  }

  void SweepSingles(const FormulaPass& pass, double* gradient) {
    for (size_t place = pass.steps.size(); place-- > 0;) {
      const int32 s = pass.steps[place];
      const FormulaStep& step = program_[s];
      if (adjoints[s] == 0) continue;
      if (step.kind == FormulaStep::kVariable) gradient[step.place] += adjoints[s];
      for (int a = 0; a < 3; ++a) {
        if (const int32 partial = owner_.partials_[s][a]; partial != kNoStep)
          adjoints[step.arguments[a]] += Chained(adjoints[s], room_.At(partial, 0));
      }
    }
  }

  void SweepTotals(const FormulaPass& pass, const FormulaPass& with_partials, double* gradient) {
    if (std::ranges::all_of(pass.totals, [&](int32 total) { return adjoints[total] == 0; })) return;
    ForEachFormulaTile(1, pass.length, [&](FormulaTile tile) {
      SweepTile(pass, with_partials, tile, [&] {
        for (const int32 total : pass.totals) {
          std::fill_n(tile_adjoints_.TileOf(total), tile.count, adjoints[total]);
          PassDown(total, tile.count);
        }
      });
      for (const int32 s : pass.steps) {
        const FormulaStep& step = program_[s];
        const double* own = tile_adjoints_.TileOf(s);
        if (step.kind == FormulaStep::kVariable) {
          for (int32 j = 0; j < tile.count; ++j) gradient[PlaceOf(s, tile.first + j)] += own[j];
        } else if (step.kind == FormulaStep::kSpread) {
          adjoints[step.arguments[0]] += std::accumulate(own, own + tile.count, 0.0);
        }
      }
    });
  }

  /// Finds the adjoints of all of a pass's steps, from those that `seed` sets.
  template <class Seed>
  void SweepTile(const FormulaPass& pass, const FormulaPass& with_partials, FormulaTile tile,
                 const Seed& seed) {
    owner_.formula_.Run(with_partials, point_, tile, &room_);
    for (const int32 s : pass.steps) std::fill_n(tile_adjoints_.TileOf(s), tile.count, 0.0);
    seed();
    for (size_t place = pass.steps.size(); place-- > 0;) PassDown(pass.steps[place], tile.count);
  }

  void PassDown(int32 s, int32 count) {
    for (int a = 0; a < 3; ++a) {
      const int32 partial = owner_.partials_[s][a];
      if (partial == kNoStep) continue;
      const double* from = tile_adjoints_.TileOf(s);
      double* into = tile_adjoints_.TileOf(program_[s].arguments[a]);
      const fusion::cpu::Values<double> slopes = room_.values[partial];
      cpu::RunSerially([=] {
        if (slopes.block_step == 0) {
          const double slope = slopes.data[0];
          for (int32 j = 0; j < count; ++j) into[j] += Chained(from[j], slope);
        } else {
          for (int32 j = 0; j < count; ++j) into[j] += Chained(from[j], slopes.data[j]);
        }
      });
    }
  }

  const FormulaDerivatives& owner_;
  const FormulaProgram& program_;
  const Span<double> point_;
  const int32 dim_;
  FormulaRoom<double> room_, tile_adjoints_;
};

FormulaDerivatives::FormulaDerivatives(FormulaProgram program)
    : program_(std::move(program)),
      schedule_(program_.Schedule()),
      partials_(AddPartials(&program_)),
      formula_(program_) {
  for (const FormulaPass& pass : schedule_) with_partials_.push_back(WithPartials(pass));
}

std::vector<FormulaDerivatives::Partials> FormulaDerivatives::AddPartials(FormulaProgram* program) {
  std::vector<Partials> all(program->NumSteps(), {kNoStep, kNoStep, kNoStep});
  const int32 zero = program->Number(0);
  for (int32 s = 0; s < std::ssize(all); ++s) {
    const FormulaStep step = (*program)[s];
    for (int a = 0; a < 3 && step.kind != FormulaStep::kSpread; ++a) {
      if (step.arguments[a] == kNoStep || (*program)[step.arguments[a]].IsConstant()) continue;
      if (const int32 partial = AddPartial(s, a, program); partial != zero) all[s][a] = partial;
    }
  }
  return all;
}

FormulaPass FormulaDerivatives::WithPartials(const FormulaPass& pass) const {
  std::vector<int32> needed = pass.steps;
  for (const std::vector<int32>* steps : {&pass.steps, &pass.totals}) {
    for (const int32 s : *steps)
      needed.insert(needed.end(), partials_[s].begin(), partials_[s].end());
  }
  return program_.PassFor(pass.length, needed);
}

void FormulaDerivatives::Jacobian(const Span<double>& point, const Span<double>& rows) const {
  Sweeper sweeper(*this, point);
  int64 first = 0;
  for (const int32 result : program_.results) {
    sweeper.ForEachGradient(result, [&](int32 k, const double* gradient) {
      std::copy_n(gradient, point.cols, rows.Row(first + k));
    });
    first += program_[result].length;
  }
}

void FormulaDerivatives::GradientAndCurvature(const Span<double>& point,
                                              const SumOfSquares& squares, double* gradient,
                                              const Span<double>& curvature) const {
  Sweeper sweeper(*this, point);
  sweeper.SetGradient(program_.results[0], gradient);
  // At an exact fit a root or a logarithm is infinitely steep, and any scale gives a step of 0.
  const double slope = sweeper.adjoints[squares.step], scale = std::isfinite(slope) ? 2 * slope : 2;
  const int32 dim = point.cols;
  for (int32 i = 0; i < dim; ++i) std::fill_n(curvature.Row(i), dim, 0.0);
  for (const SumOfSquares::Squares& part : squares.parts) {
    sweeper.ForEachGradient(part.residual, [&](int32 k, const double* row) {
      const double weight = part.weights[part.weights.size() == 1 ? 0 : k];
      for (int32 i = 0; i < dim && weight != 0; ++i) {
        if (row[i] == 0) continue;
        const double factor = weight * row[i];
        double* into = curvature.Row(i);
        for (int32 j = 0; j <= i; ++j) into[j] += factor * row[j];
      }
    });
  }
  for (int32 i = 0; i < dim; ++i) {
    for (int32 j = 0; j <= i; ++j) curvature.Row(j)[i] = curvature.Row(i)[j] *= scale;
  }
}

}  // namespace kaldi::internal::swarm
