// Draw on the CPU: values and then a Map, in batches short enough that stores overlap the next
// draws.
#include <algorithm>
#include <array>

#include "matrix/catalog/draws.h"
#include "matrix/cpu/map.h"
#include "matrix/cpu/strip.h"
#include "matrix/cpu/variates.h"
#include "matrix/patterns.h"

namespace kaldi::internal {
namespace {

using cpu::kVariateBatch;

template <class T>
using BatchRow = std::array<T, kVariateBatch>;

/// The elements [begin, end) of a target.
struct Stretch {
  Extent extent;
  int64 begin, end;

  int64 Count() const { return end - begin; }

  /// Where an operand has them, if they are adjacent. Otherwise it is null.
  template <class T>
  T* AddressIn(const In<T>& operand) const {
    const Position start =
        extent.rows == 1 ? Position{0, begin} : Position{begin / extent.cols, begin % extent.cols};
    return start.col + Count() <= extent.cols ? operand.Address(start) : nullptr;
  }

  template <class T>
  void CopyFrom(const In<T>& operand, T* next) const {
    cpu::ForEachRun(extent, begin, end, [&](Position start, int64 length) {
      next = std::copy_n(operand.Address(start), length, next);
    });
  }
  template <class T>
  void CopyTo(const Out<T>& target, const T* next) const {
    cpu::ForEachRun(extent, begin, end, [&](Position start, int64 length) {
      std::copy_n(next, length, target.Address(start));
      next += length;
    });
  }
};

template <class Functor, class... Operands>
void Apply(const typename Functor::Variate::Value* values, Stretch stretch, Functor functor,
           const Operands&... operands) {
  cpu::ForEachRun(stretch.extent, stretch.begin, stretch.end, [&](Position start, int64 length) {
    const auto with_value = [=](Position p, auto&... elements) {
      functor(values[p.col - start.col], elements...);
    };
    cpu::MapRun(start, length, with_value, Coordinates{}, operands...);
    values += length;
  });
}

/// A parameter for the elements of a stretch. A plain number has the same lanes for every group.
template <class Real>
struct Groups {
  const Real* lanes;
  int64 step;

  Groups(const InOrScalar<Real>& parameter, Stretch stretch, BatchRow<Real>& copies)
      : lanes(copies.data()), step(parameter.data == nullptr ? 0 : cpu::kStripLanes) {
    if (parameter.data == nullptr) {
      std::fill_n(copies.begin(), cpu::kStripLanes, parameter.scalar);
    } else if (const Real* own = stretch.AddressIn(parameter); own != nullptr) {
      lanes = own;
    } else {
      stretch.CopyFrom(parameter, copies.data());
    }
  }
};

template <class Functor, class Value, class Real, class... Reals>
void Transform(const Value* values, int64 count, Real* results, cpu::Flag* widener,
               Groups<Reals>... parameters) {
  for (; count >= cpu::kStripLanes; count -= cpu::kStripLanes) {
    CUMATRIX_INDEPENDENT_ITERATIONS
#pragma GCC unroll 1
    for (int64 i = 0; i < cpu::kStripLanes; ++i) {
      Functor{}(values[i], results[i], parameters.lanes[i]...);
      widener[i] = 0;  // g++ takes as many elements at once as fill a vector of the narrowest type.
    }
    values += cpu::kStripLanes;
    results += cpu::kStripLanes;
    widener += cpu::kStripLanes;
    ((parameters.lanes += parameters.step), ...);
  }
  CUMATRIX_INDEPENDENT_ITERATIONS
  for (int64 i = 0; i < count; ++i) Functor{}(values[i], results[i], parameters.lanes[i]...);
}

// A sampler's maths is long, so it takes one wide loop, however short the target's rows are.
template <class Functor, class Real, class... Reals>
void Apply(const typename Functor::Variate::Value* values, Stretch stretch, Functor /*functor*/,
           const Out<Real>& target,
           const InOrScalar<Reals>&... parameters) requires(sizeof...(Reals) > 0) {
  alignas(64) BatchRow<Real> spare, copies[sizeof...(Reals)];
  BatchRow<cpu::Flag> widener;
  Real* const own = stretch.AddressIn(target);
  const auto transform = [&]<size_t... kPlaces>(std::index_sequence<kPlaces...>) {
    const auto loop = [](auto... arguments) { Transform<Functor>(arguments...); };
    cpu::RunApart(loop, values, stretch.Count(), own != nullptr ? own : spare.data(),
                  widener.data(), Groups(parameters, stretch, copies[kPlaces])...);
  };
  transform(std::index_sequence_for<Reals...>{});
  if (own == nullptr) stretch.CopyTo(target, spare.data());
}

template <class Functor, class Value = typename Functor::Variate::Value>
constexpr bool kStoresItsVariate =
    std::is_same_v<Functor, op::DrawUniform<Value>> ||
    std::is_same_v<Functor, op::DrawNormal<Value>> || std::is_same_v<Functor, op::DrawWord>;

// draw(values) gives those of the elements [first, first + count), of which some may lie outside
// the extent.
template <class Draw, class Functor, class Target, class... Others>
void FillBatch(const Draw& draw, int64 first, int64 count, Extent extent, Functor functor,
               const Target& target, const Others&... others) {
  const Stretch stretch{extent, std::max<int64>(first, 0),
                        std::min(first + count, extent.rows * extent.cols)};
  if constexpr (kStoresItsVariate<Functor>) {
    auto* own = stretch.AddressIn(target);
    if (own != nullptr && stretch.Count() == count) return draw(own);
  }
  alignas(64) BatchRow<typename Functor::Variate::Value> values;
  draw(values.data());
  Apply(&values[stretch.begin - first], stretch, functor, target, others...);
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
template <class Variate, class Fill>
void DrawTausworthe(const TauswortheTable& table, int64 elements, const Fill& fill) {
  constexpr int64 kStatesOfTask = 1024;
  const int64 drawn = DrawnCount(elements);
  const int64 tasks = DivideRoundingUp(std::min(drawn, table.size), kStatesOfTask);
  cpu::ForEachTask(elements, tasks, [&](int64 task) {
    const int64 begin = task * kStatesOfTask;
    for (int64 tile = 0; tile + begin < drawn; tile += table.size) {
      const int64 end = std::min({begin + kStatesOfTask, table.size, drawn - tile});
      for (int64 state = begin; state < end; state += kVariateBatch) {
        const int64 count = std::min(kVariateBatch, end - state);
        const auto draw = [&](typename Variate::Value* values) {
          cpu::Variates<Variate>::FromTausworthe(table, state, count, values);
        };
        fill(draw, tile + state, count, table.size);
      }
    }
  });
}

template <class Variate, class Fill>
void DrawPhilox(const RandomSource& source, int64 elements, const Fill& fill) {
  const int64 lead = source.first_element % kElementsPerGroup;  // A shard may start inside a group.
  cpu::ForEachChunk(DrawnCount(lead + elements), [&](int64 begin, int64 end) {
    for (int64 first = begin; first < end; first += kVariateBatch) {
      const int64 count = std::min(kVariateBatch, end - first);
      const auto draw = [&](typename Variate::Value* values) {
        cpu::Variates<Variate>::FromPhilox(source, source.first_element - lead + first, count,
                                           values);
      };
      fill(draw, first - lead, count, 2 * kVariateBatch);
    }
  });
}

}  // namespace

template <class Functor, class... Operands>
void Cpu::Draw(const RandomSource& source, Extent extent, Functor functor, Operands... operands) {
  const Extent flat = Flattened(extent, operands...);
  const auto fill = [&](const auto& draw, int64 first, int64 count, int64 to_later_batch) {
    FillBatch(draw, first, count, flat, functor, operands...);
    PrefetchBatch(flat, first + to_later_batch, count, operands...);
  };
  if (source.engine == RandEngine::kTausworthe) {
    DrawTausworthe<typename Functor::Variate>(source.table, flat.rows * flat.cols, fill);
  } else {
    DrawPhilox<typename Functor::Variate>(source, flat.rows * flat.cols, fill);
  }
}

#define CUMATRIX_COMPILE_DRAW(...) \
  template void Cpu::Draw(const RandomSource&, Extent, __VA_ARGS__);
CUMATRIX_COMPILE_DRAWS

}  // namespace kaldi::internal
