// Draw on the CPU: values and then a Map, in batches short enough that stores overlap the next
// draws.
#include <algorithm>
#include <array>

#include "matrix/catalog/draws.h"
#include "matrix/cpu/engines.h"
#include "matrix/cpu/map.h"
#include "matrix/cpu/tasks.h"
#include "matrix/patterns.h"

namespace kaldi::internal {
namespace {

constexpr int64 kBatchWords = 4 * cpu::kCountersAtOnce;
template <class Variate>
constexpr int64 kBatchOf = kBatchWords / Variate::kWords;

using BatchWords = std::array<uint32, kBatchWords>;
template <class Variate>
using BatchValues = std::array<typename Variate::Value, kBatchOf<Variate>>;

// An InOrScalar within one run, without the branch that keeps a long loop from being vectorised.
template <class T>
struct InRun : OperandOf<T> {
  const T* values;
  int64 first_col;

  template <int N>
  Pack<T, N> Load(Position p) const {
    return LoadPack<N>(values + (p.col - first_col));
  }
};

// Each operand's form for the runs of a batch.
template <class Operand>
struct BatchOperand {
  Operand operand;

  BatchOperand(const Operand& given, int64 /*count*/) : operand(given) {}
  Operand ForRun(Position /*start*/) const { return operand; }
};

template <class T>
struct BatchOperand<InOrScalar<T>> {
  InOrScalar<T> operand;
  std::array<T, kBatchWords> copies;

  BatchOperand(const InOrScalar<T>& given, int64 count) : operand(given) {
    if (given.data == nullptr) std::fill_n(copies.begin(), count, given.scalar);
  }
  InRun<T> ForRun(Position start) const {
    return {{}, operand.data != nullptr ? operand.Address(start) : copies.data(), start.col};
  }
};

template <class Variate>
void ConvertWords(const uint32* words, int64 count, typename Variate::Value* values) {
  cpu::RunSerially([=] {
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 pair = 0; pair < count / 2; ++pair)
      Variate::ConvertPair(words + 2 * pair * Variate::kWords, values + 2 * pair);
  });
}

// These two are compiled once for each variate, and not again for each functor.
template <class Variate>
[[gnu::noinline]] void TauswortheValues(TauswortheTable table, int64 first, int64 count,
                                        typename Variate::Value* values) {
  if constexpr (std::is_same_v<Variate, NormalVariate<float>> ||
                std::is_same_v<Variate, NormalVariate<double>>) {
    alignas(64) BatchWords words;
    cpu::DrawTauswortheWords(table, first, count, Variate::kWords, words.data());
    ConvertWords<Variate>(words.data(), count, values);
  } else {
    // A value that needs only its own words takes them from the registers, with no shuffles.
    cpu::RunSerially([=] {
      const TauswortheTable states = table;
      CUMATRIX_INDEPENDENT_ITERATIONS
      for (int64 i = 0; i < count; ++i) {
        TauswortheState state = states.Load(first + i);
        uint32 words[Variate::kWords];
        for (uint32& word : words) word = state.Next();
        states.Store(first + i, state);
        values[i] = Variate::Convert(words);
      }
    });
  }
}

template <class Variate>
[[gnu::noinline]] void PhiloxValues(const RandomSource& source, int64 first, int64 count,
                                    typename Variate::Value* values) {
  alignas(64) BatchWords words;
  cpu::DrawPhiloxWords(source.seed, source.call, first / 4 * Variate::kWords,
                       count / 4 * Variate::kWords, words.data());
  ConvertWords<Variate>(words.data(), count, values);
}

// `values` belong to the elements [first, first + count), of which some may lie outside the extent.
template <class Functor, class... Operands>
void ApplyBatch(const typename Functor::Variate::Value* values, int64 first, int64 count,
                Extent extent, Functor functor, const BatchOperand<Operands>&... operands) {
  const int64 begin = std::max<int64>(first, 0);
  const int64 end = std::min(first + count, extent.rows * extent.cols);
  const auto* next = values + (begin - first);
  cpu::ForEachRun(extent, begin, end, [&](Position start, int64 length) {
    const auto with_value = [=](Position p, auto&... elements) {
      functor(next[p.col - start.col], elements...);
    };
    cpu::MapRun(start, length, with_value, Coordinates{}, operands.ForRun(start)...);
    next += length;
  });
}

// The CPU does not foresee the jump to the next tile of a target.
template <class Target, class... Others>
void PrefetchBatch(Extent extent, int64 first, int64 count, const Target& target,
                   const Others&... /*others*/) {
  constexpr int64 kLine = 64 / sizeof(*target.data);
  if (extent.rows > 1 || first + count > extent.cols) return;
  for (int64 i = 0; i < count; i += kLine) __builtin_prefetch(target.data + first + i, 1, 2);
}

// Each task owns some of the states, and takes them through every tile of the target.
template <class Variate, class Apply>
void DrawTausworthe(const TauswortheTable& table, int64 elements, const Apply& apply) {
  constexpr int64 kStatesOfTask = 1024;
  const int64 drawn = DrawnCount(elements);
  const int64 tasks = DivideRoundingUp(std::min(drawn, table.size), kStatesOfTask);
  cpu::ForEachTask(elements, tasks, [&](int64 task) {
    alignas(64) BatchValues<Variate> values;
    const int64 begin = task * kStatesOfTask;
    for (int64 tile = 0; tile + begin < drawn; tile += table.size) {
      const int64 end = std::min({begin + kStatesOfTask, table.size, drawn - tile});
      for (int64 state = begin; state < end; state += kBatchOf<Variate>) {
        const int64 count = std::min(kBatchOf<Variate>, end - state);
        TauswortheValues<Variate>(table, state, count, values.data());
        apply(values.data(), tile + state, count, table.size);
      }
    }
  });
}

template <class Variate, class Apply>
void DrawPhilox(const RandomSource& source, int64 elements, const Apply& apply) {
  const int64 lead = source.first_element % kElementsPerGroup;  // A shard may start inside a group.
  cpu::ForEachChunk(DrawnCount(lead + elements), [&](int64 begin, int64 end) {
    alignas(64) BatchValues<Variate> values;
    for (int64 first = begin; first < end; first += kBatchOf<Variate>) {
      const int64 count = std::min(kBatchOf<Variate>, end - first);
      PhiloxValues<Variate>(source, source.first_element - lead + first, count, values.data());
      apply(values.data(), first - lead, count, 4 * kBatchWords);
    }
  });
}

}  // namespace

template <class Functor, class... Operands>
void Cpu::Draw(const RandomSource& source, Extent extent, Functor functor, Operands... operands) {
  const Extent flat = Flattened(extent, operands...);
  const auto apply = [&](const auto* values, int64 first, int64 count, int64 to_later_batch) {
    ApplyBatch(values, first, count, flat, functor, BatchOperand<Operands>(operands, count)...);
    PrefetchBatch(flat, first + to_later_batch, count, operands...);
  };
  if (source.engine == RandEngine::kTausworthe) {
    DrawTausworthe<typename Functor::Variate>(source.table, flat.rows * flat.cols, apply);
  } else {
    DrawPhilox<typename Functor::Variate>(source, flat.rows * flat.cols, apply);
  }
}

#define CUMATRIX_COMPILE_DRAW(...) \
  template void Cpu::Draw(const RandomSource&, Extent, __VA_ARGS__);
CUMATRIX_COMPILE_DRAWS

}  // namespace kaldi::internal
