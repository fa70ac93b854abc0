// Draw on the CPU: words, then values, then a Map, in batches that stay in the first-level cache.
#include <algorithm>
#include <array>

#include "matrix/catalog/draws.h"
#include "matrix/cpu/engines.h"
#include "matrix/cpu/map.h"
#include "matrix/cpu/tasks.h"
#include "matrix/patterns.h"

namespace kaldi::internal {
namespace {

constexpr int64 kBatchElements = 1024;

template <class Variate>
using BatchWords = std::array<uint32, kBatchElements * Variate::kWords>;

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
  std::array<T, kBatchElements> copies;

  BatchOperand(const InOrScalar<T>& given, int64 count) : operand(given) {
    if (given.data == nullptr) std::fill_n(copies.begin(), count, given.scalar);
  }
  InRun<T> ForRun(Position start) const {
    return {{}, operand.data != nullptr ? operand.Address(start) : copies.data(), start.col};
  }
};

// `words` belong to the elements [first, first + count), of which some may lie outside the extent.
template <class Functor, class... Operands>
void ApplyBatch(const uint32* words, int64 first, int64 count, Extent extent, Functor functor,
                const BatchOperand<Operands>&... operands) {
  using Variate = typename Functor::Variate;
  using Value = typename Variate::Value;
  alignas(64) std::array<Value, kBatchElements> values;
  for (int64 pair = 0; pair < count / 2; ++pair) {
    Variate::ConvertPair(words + 2 * pair * Variate::kWords, &values[2 * pair]);
  }
  const int64 begin = std::max<int64>(first, 0);
  const int64 end = std::min(first + count, extent.rows * extent.cols);
  const Value* next = &values[begin - first];
  cpu::ForEachRun(extent, begin, end, [&](Position start, int64 length) {
    const auto with_value = [=](Position p, auto&... elements) {
      functor(next[p.col - start.col], elements...);
    };
    cpu::MapRun(start, length, with_value, Coordinates{}, operands.ForRun(start)...);
    next += length;
  });
}

// Each task owns a batch of states, and takes it through every tile of the target.
template <class Variate, class Apply>
void DrawTausworthe(const TauswortheTable& table, int64 elements, const Apply& apply) {
  const int64 drawn = DrawnCount(elements);
  const int64 batches = DivideRoundingUp(std::min(drawn, table.size), kBatchElements);
  cpu::ForEachTask(elements, batches, [&](int64 batch) {
    alignas(64) BatchWords<Variate> words;
    const int64 state = batch * kBatchElements;
    for (int64 first = state; first < drawn; first += table.size) {
      const int64 count = std::min({kBatchElements, table.size - state, drawn - first});
      cpu::DrawTauswortheWords(table, state, count, Variate::kWords, words.data());
      apply(words.data(), first, count);
    }
  });
}

template <class Variate, class Apply>
void DrawPhilox(const RandomSource& source, int64 elements, const Apply& apply) {
  const int64 lead = source.first_element % kElementsPerGroup;  // A shard may start inside a group.
  cpu::ForEachChunk(DrawnCount(lead + elements), [&](int64 begin, int64 end) {
    alignas(64) BatchWords<Variate> words;
    for (int64 first = begin; first < end; first += kBatchElements) {
      const int64 count = std::min(kBatchElements, end - first);
      cpu::DrawPhiloxWords(source.seed, source.call,
                           (source.first_element - lead + first) / 4 * Variate::kWords,
                           count / 4 * Variate::kWords, words.data());
      apply(words.data(), first - lead, count);
    }
  });
}

}  // namespace

template <class Functor, class... Operands>
void Cpu::Draw(const RandomSource& source, Extent extent, Functor functor, Operands... operands) {
  const Extent flat = Flattened(extent, operands...);
  const auto apply = [&](const uint32* words, int64 first, int64 count) {
    ApplyBatch(words, first, count, flat, functor, BatchOperand<Operands>(operands, count)...);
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
