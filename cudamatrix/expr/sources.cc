#include "cudamatrix/expr/sources.h"

#include "base/interruption.h"
#include "cudamatrix/on-device.h"
#include "kernels/ops/samples.h"
#include "matrix/cpu/engines.h"
#include "matrix/run.h"

namespace kaldi::internal::fusion {
namespace {

/// Steps the states as a fill of `elements` would.
void SkipFill(const Device& device, const TauswortheTable& table, int64 elements, int words_each) {
  constexpr int64 kBatch = 1024;
  const int64 drawn = DrawnCount(elements);
  if (device.IsGpu()) {
    return ForEachPosition<CuTraits>({&device, {1, std::min(drawn, table.size)}, "Evaluate"},
                                     op::SkipDraws{table, drawn, words_each});
  }
  const int64 batches = DivideRoundingUp(std::min(drawn, table.size), kBatch);
  internal::cpu::ForEachTask(elements, batches, [&](int64 batch) {
    std::array<uint32, 2 * kBatch> words;
    const int64 state = batch * kBatch;
    for (int64 first = state; first < drawn && !IsInterrupted(); first += table.size) {
      const int64 count = std::min({kBatch, table.size - state, drawn - first});
      internal::cpu::DrawTauswortheWords(table, state, count, words_each, words.data());
    }
  });
  ThrowIfInterrupted();
}

class Sources {
 public:
  Sources(const Plan& plan, bool is_double, const Device& device)
      : plan_(plan), is_double_(is_double), device_(device) {
    all_.resize(plan.draws.size());
  }

  /// With `lends`, the last draw of the fill works on the generator's own states.
  void Take(int32 fill, const RandomSource& source, bool lends) {
    const auto [distribution, extent] = plan_.fills[fill];
    const bool has_states = source.engine == RandEngine::kTausworthe;
    const int64 states = TakesEngineWords(distribution)
                             ? std::min(DrawnCount(SizeOf(extent)), source.table.size)
                             : 1;
    bool is_lent = false;
    for (size_t d = all_.size(); d-- > 0;) {
      if (plan_.draws[d] != fill) continue;
      all_[d] = source;
      if (has_states && !(lends && !std::exchange(is_lent, true)))
        all_[d].table = CopyOf(source.table, states);
    }
    if (!has_states || is_lent) return;
    if (!TakesEngineWords(distribution))
      return ForEachPosition<CuTraits>({&device_, {1, 1}, "Evaluate"},
                                       op::StepFirstState{source.table});
    SkipFill(device_, source.table, SizeOf(extent), WordsPerElement(distribution, is_double_));
  }

  /// A count on the device has passed `done` of the fills by the time that the draws read it.
  const RandomSource* After(int32 done) {
    for (size_t d = 0; d < all_.size(); ++d) {
      if (all_[d].counted != nullptr) all_[d].call += static_cast<uint64>(plan_.draws[d] - done);
    }
    return all_.data();
  }

 private:
  TauswortheTable CopyOf(const TauswortheTable& table, int64 states) {
    copies_.emplace_back("Evaluate", device_, Extent{4, states}, sizeof(uint32));
    auto* words = copies_.back().As<uint32>();
    const size_t bytes = states * sizeof(uint32);
    device_.Copy({words, bytes, table.words, table.size * sizeof(uint32), bytes, 4});
    return {words, states};
  }

  const Plan& plan_;
  const bool is_double_;
  const Device& device_;
  std::vector<RandomSource> all_;
  std::vector<Buffer> copies_;
};

}  // namespace

void WithSources(const Plan& plan, bool is_double, const Device& device, Generator* generator,
                 const std::function<void(const RandomSource*)>& run) {
  if (plan.fills.empty()) return run(nullptr);
  Sources sources(plan, is_double, device);
  bool has_run = false;
  for (int32 fill = 0; fill < std::ssize(plan.fills); ++fill) {
    const bool takes_words = TakesEngineWords(plan.fills[fill].distribution);
    const int64 size = SizeOf(plan.fills[fill].extent);
    generator->Next(&device, takes_words ? size : std::min<int64>(size, 1),
                    [&](const RandomSource& source) {
                      // The generator's states are ours only during this call.
                      has_run = takes_words && fill + 1 == std::ssize(plan.fills);
                      sources.Take(fill, source, has_run);
                      if (has_run) run(sources.After(fill));
                    });
  }
  if (!has_run) run(sources.After(static_cast<int32>(plan.fills.size())));
}

}  // namespace kaldi::internal::fusion
