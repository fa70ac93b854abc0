#include "cudamatrix/expr/cpu/draws.h"

#include "kernels/ops/draws.h"
#include "kernels/ops/samples.h"
#include "kernels/random/continuous.h"
#include "matrix/cpu/engines.h"
#include "matrix/cpu/tasks.h"
#include "matrix/patterns.h"

namespace kaldi::internal::fusion::cpu {
namespace {

/// Steps the states as a fill of `elements` would.
void SkipFill(const TauswortheTable& table, int64 elements, int words_each) {
  constexpr int64 kBatch = 1024;
  const int64 drawn = DrawnCount(elements);
  const int64 batches = DivideRoundingUp(std::min(drawn, table.size), kBatch);
  internal::cpu::ForEachTask(elements, batches, [&](int64 batch) {
    std::array<uint32, 2 * kBatch> words;
    const int64 state = batch * kBatch;
    for (int64 first = state; first < drawn; first += table.size) {
      const int64 count = std::min({kBatch, table.size - state, drawn - first});
      internal::cpu::DrawTauswortheWords(table, state, count, words_each, words.data());
    }
  });
}

class Sources {
 public:
  Sources(const Plan& plan, bool is_double) : plan_(plan), is_double_(is_double) {
    all.resize(plan.draws.size());
  }

  /// With `lends`, the last draw of the fill works on the generator's own states.
  void Take(int32 fill, const RandomSource& source, bool lends) {
    const auto [law, extent] = plan_.fills[fill];
    const bool has_states = source.engine == RandEngine::kTausworthe;
    const int64 states =
        TakesEngineWords(law) ? std::min(DrawnCount(SizeOf(extent)), source.table.size) : 1;
    bool is_lent = false;
    for (size_t d = all.size(); d-- > 0;) {
      if (plan_.draws[d] != fill) continue;
      all[d] = source;
      if (has_states && !(lends && !std::exchange(is_lent, true)))
        all[d].table = CopyOf(source.table, states);
    }
    if (!has_states || is_lent) return;
    if (!TakesEngineWords(law)) return op::StepFirstState{source.table}({});
    SkipFill(source.table, SizeOf(extent), is_double_ && law < Law::kBernoulli ? 2 : 1);
  }

  std::vector<RandomSource> all;

 private:
  TauswortheTable CopyOf(const TauswortheTable& table, int64 states) {
    copies_.emplace_back("Evaluate", CpuDevice(), Extent{4, states}, sizeof(uint32));
    auto* words = copies_.back().As<uint32>();
    for (int64 row = 0; row < 4; ++row)
      std::copy_n(table.words + row * table.size, states, words + row * states);
    return {words, states};
  }

  const Plan& plan_;
  const bool is_double_;
  std::vector<Buffer> copies_;
};

template <class Real>
InOrScalar<Real> AsOperand(const Values<Real>& values, int64 count) {
  if (values.block_step == 0) return InOrScalar<Real>(values.data[0]);
  return InOrScalar<Real>(HostSpan(values.data, static_cast<int32>(count)));
}

}  // namespace

void WithSources(const Plan& plan, bool is_double, Generator* generator,
                 const std::function<void(const std::vector<RandomSource>&)>& run) {
  Sources sources(plan, is_double);
  bool has_run = false;
  for (int32 fill = 0; fill < std::ssize(plan.fills); ++fill) {
    const bool takes_words = TakesEngineWords(plan.fills[fill].law);
    const int64 size = SizeOf(plan.fills[fill].extent);
    generator->Next(&CpuDevice(), takes_words ? size : std::min<int64>(size, 1),
                    [&](const RandomSource& source) {
                      // The generator's states are ours only during this call.
                      has_run = takes_words && fill + 1 == std::ssize(plan.fills);
                      sources.Take(fill, source, has_run);
                      if (has_run) run(sources.all);
                    });
  }
  if (!has_run) run(sources.all);
}

template <class Real>
void DrawTile(Law law, RandomSource source, int64 first, int64 count,
              const Values<Real>* parameters, Real* results) {
  if (TakesEngineWords(law) && source.engine == RandEngine::kTausworthe) {
    source.table.words += first % source.table.size;
  } else {
    source.first_element += first;
  }
  const Extent extent{1, count};
  const Out<Real> out(results, count);
  const auto p = [&](int i) { return AsOperand(parameters[i], count); };
  switch (law) {
    case Law::kUniform:
      return Cpu::Draw(source, extent, op::DrawUniform<Real>{}, out);
    case Law::kNormal:
      return Cpu::Draw(source, extent, op::DrawNormal<Real>{}, out);
    case Law::kExponential:
      return Cpu::Draw(source, extent, op::DrawExponential<Real>{}, out, p(0));
    case Law::kLogNormal:
      return Cpu::Draw(source, extent, op::DrawLogNormal<Real>{}, out, p(0), p(1));
    case Law::kBernoulli:
      if (p(0).data == nullptr) std::fill_n(results, count, p(0).scalar);
      return Cpu::Draw(source, extent, op::Binarize<Real>{}, out,
                       In<Real>(p(0).data == nullptr ? results : p(0).data, count));
    case Law::kDropoutMask:
      return Cpu::Draw(source, extent, op::DrawDropoutMask<Real>{}, out, p(0));
    case Law::kBinomial:
      return Cpu::Sample<BinomialLaw<Real>>(source, extent, out, p(0), p(1));
    case Law::kSurvivors:
      if constexpr (portable::kIsFloat<Real>)
        Cpu::Sample<SurvivorLaw<Real>>(source, extent, out, p(0), p(1));
      return;
    case Law::kPoisson:
      return Cpu::Sample<PoissonLaw<Real>>(source, extent, out, p(0));
    case Law::kInteger:
      return Cpu::Sample<IntegerLaw>(source, extent, out, p(0), p(1));
    case Law::kGamma:
      return Cpu::Sample<GammaLaw<Real>>(source, extent, out, p(0), p(1));
    case Law::kBeta:
      return Cpu::Sample<BetaLaw<Real>>(source, extent, out, p(0), p(1));
    case Law::kTruncatedNormal:
      return Cpu::Sample<TruncatedNormalLaw>(source, extent, out, p(0), p(1), p(2), p(3));
    case Law::kCategorical:
    case Law::kMultinomial:
    case Law::kPermutation:
      return;
  }
}

template <class Real>
void DrawRows(Law law, const RandomSource& source, const std::vector<Span<Real>>& parameters,
              const Span<Real>& results) {
  const Out<Real> out(results);
  if (law == Law::kPermutation) {
    Cpu::Map({results.rows, DivideRoundingUp(results.cols, op::PermuteRow<Real>::kPiece)},
             op::PermuteRow<Real>{source, out, results.cols}, SingleCoordinates{});
  } else if (law == Law::kMultinomial) {
    const Span<Real>& n = parameters[1];
    const InOrScalar<Real> trials =
        n.rows == 1 ? InOrScalar<Real>(*n.data) : InOrScalar<Real>(HostSpan(n.data, n.rows));
    Cpu::Map({1, results.rows},
             op::DealRow<Real>{source, trials, In<Real>(parameters[0]), out, results.cols},
             SingleCoordinates{});
  } else {
    const Buffer picks("Evaluate", CpuDevice(), results.Shape(), sizeof(int32));
    Cpu::SearchEachRow({results.Size(), parameters[0].cols},
                       op::PickInRow<Real>{source, picks.As<int32>()}, In<Real>(parameters[0]));
    std::copy_n(picks.As<int32>(), results.Size(), results.data);
  }
}

#define CUMATRIX_INSTANTIATE(Real)                                                     \
  template void DrawTile(Law, RandomSource, int64, int64, const Values<Real>*, Real*); \
  template void DrawRows(Law, const RandomSource&, const std::vector<Span<Real>>&,     \
                         const Span<Real>&);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi::internal::fusion::cpu
