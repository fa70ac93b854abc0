// Runs each step of a pass as a launch of its own, over stretches of a few million positions.
#include "cudamatrix/expr/fills.h"
#include "cudamatrix/expr/gpu/folds.h"
#include "cudamatrix/expr/gpu/run.h"
#include "cudamatrix/expr/ops/steps.h"
#include "cudamatrix/expr/sources.h"
#include "cudamatrix/gpu/patterns.h"
#include "cudamatrix/gpu/runtime.h"
#include "kernels/ops/elementwise.h"

namespace kaldi::internal::fusion {
namespace {

template <class Real>
class PassRunner {
 public:
  PassRunner(const Pass& pass, const Graph& graph, const Arrays& arrays,
             const RandomSource* sources)
      : pass_(pass),
        graph_(graph),
        arrays_(arrays),
        sources_(sources),
        room_(RoundUp(std::min(SizeOf(pass.extent), MostPositions(pass)), kSegment)),
        slots_("Evaluate", gpu::ActiveDevice(), {pass.slots, room_}, sizeof(Real)) {}

  void Run() const {
    if (pass_.totals.empty()) return RunRange(0, SizeOf(pass_.extent), [](const Stretch&) {});
    const Lanes lanes(pass_);
    const bool is_down = pass_.over == Over::kEachColumn;
    const int64 at_once =
        is_down ? lanes.bands : std::clamp<int64>(room_ / lanes.band_length, 1, lanes.bands);
    const int64 each = at_once * (lanes.period + (is_down ? 0 : lanes.Segments()));
    const Buffer buffer("Evaluate", gpu::ActiveDevice(), {std::ssize(pass_.totals), each},
                        sizeof(double));
    const auto partials = [&](size_t t) { return buffer.As<double>() + t * each; };
    for (int64 band = 0; band < lanes.bands; band += at_once) {
      const int64 bands = std::min(at_once, lanes.bands - band), begin = band * lanes.band_length;
      for (size_t t = 0; t < pass_.totals.size(); ++t) {
        const double identity =
            WithMerger(pass_.totals[t].reducer, [](auto how) { return how.kIdentity; });
        Gpu::Map({1, each}, op::Set<double>{identity}, Out<double>(partials(t), 0));
      }
      RunRange(begin, std::min(SizeOf(pass_.extent), begin + bands * lanes.band_length),
               [&](const Stretch& stretch) {
                 for (size_t t = 0; t < pass_.totals.size(); ++t) {
                   const Total& total = pass_.totals[t];
                   Launch(stretch, MergeStep<Real>{stretch.first - begin, stretch.count,
                                                   ValuesOf(total.step), total.reducer,
                                                   Divisor(lanes.band_length),
                                                   Divisor(lanes.period), partials(t)});
                 }
               });
      for (size_t t = 0; t < pass_.totals.size(); ++t) {
        const Total& total = pass_.totals[t];
        if (is_down) {
          DeliverColumns(total, lanes, pass_.extent, partials(t), arrays_);
        } else {
          double* segments = partials(t) + at_once * lanes.period;
          FoldSegments(total.reducer, lanes, bands, partials(t), segments);
          DeliverRows(total, lanes, band, bands, segments, arrays_);
        }
      }
    }
  }

 private:
  /// The slots then take at most 256 MiB of floats.
  static int64 MostPositions(const Pass& pass) {
    return (int64{1} << 26) / std::max(pass.slots, 16);
  }

  template <class Functor>
  static void Launch(const Stretch& stretch, const Functor& functor) {
    Gpu::Map({1, stretch.count}, functor, SingleCoordinates{});
  }

  Real* SlotOf(const Step& step) const { return slots_.As<Real>() + step.slot * room_; }

  InOrScalar<Real> ValuesOf(int32 index) const {
    const Step& step = pass_.steps[index];
    if (step.op == Op::kNumber)
      return InOrScalar<Real>(static_cast<Real>(graph_.numbers[step.source]));
    return InOrScalar<Real>(VectorSpan(SlotOf(step), static_cast<int32>(room_), nullptr));
  }

  /// A stretch that starts in the middle of Tausworthe's states ends with them.
  int64 MostFrom(int64 first) const {
    int64 most = room_;
    for (const Step& step : pass_.steps) {
      if (step.op != Op::kDraw || !pass_.follows_states) continue;
      const int64 states = sources_[step.source].table.size;
      most = std::min(most, first % states != 0 || states > room_ ? states - first % states
                                                                  : room_ - room_ % states);
    }
    return most;
  }

  template <class Use>
  void RunRange(int64 begin, int64 end, const Use& use) const {
    for (Stretch stretch{begin, 0, Divisor(pass_.extent.cols)}; stretch.first < end;
         stretch.first += stretch.count) {
      stretch.count = std::min(end - stretch.first, MostFrom(stretch.first));
      for (const Step& step : pass_.steps) RunStep(step, stretch);
      for (const Store& store : pass_.stores)
        Launch(stretch, StoreStep<Real>{stretch, ValuesOf(store.step), arrays_[store.place]});
      use(stretch);
    }
  }

  void RunStep(const Step& step, const Stretch& stretch) const {
    std::vector<InOrScalar<Real>> values(kMostArguments, InOrScalar<Real>(Real{0}));
    for (int i = 0; i < step.arity; ++i) values[i] = ValuesOf(step.arguments[i]);
    Real* slot = SlotOf(step);
    if (step.op == Op::kFunction) {
      Launch(stretch, FunctionStep<Real>{step.function, values[0], values[1], values[2], slot});
    } else if (step.op == Op::kArray) {
      Launch(stretch, LoadStep<Real>{stretch, arrays_[step.place], slot});
    } else if (step.op == Op::kDraw) {
      DrawElements<Gpu, Real>({}, step.distribution,
                              SourceFrom(sources_[step.source], step.distribution, stretch.first),
                              {1, stretch.count}, values, {slot, stretch.count});
    } else if (step.op != Op::kNumber) {
      Launch(stretch, IndexStep<Real>{stretch, step.op == Op::kRowIndex, slot});
    }
  }

  const Pass& pass_;
  const Graph& graph_;
  const Arrays& arrays_;
  const RandomSource* sources_;
  const int64 room_;
  const Buffer slots_;
};

}  // namespace

void RunStepwise(const Plan& plan, const Graph& graph, Generator* generator) {
  const Device& device = gpu::ActiveDevice();
  const bool is_double = graph.structure.setting.is_double;
  const Arrays arrays(plan, graph, device, std::vector<bool>(plan.temporaries.size(), true));
  WithSources(plan, is_double, device, generator, [&](const RandomSource* sources) {
    for (const Pass& pass : plan.passes) {
      if (pass.draws_apart) {
        DrawApart(Gpu{}, pass, graph, arrays, sources[pass.steps.back().source]);
      } else if (is_double) {
        PassRunner<double>(pass, graph, arrays, sources).Run();
      } else {
        PassRunner<float>(pass, graph, arrays, sources).Run();
      }
    }
  });
}

}  // namespace kaldi::internal::fusion
