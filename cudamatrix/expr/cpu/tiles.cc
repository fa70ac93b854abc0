#include "cudamatrix/expr/cpu/tiles.h"

#include <optional>

#include "cudamatrix/expr/cpu/compiled.h"

namespace kaldi::internal::fusion::cpu {
namespace {

constexpr size_t kTypes = static_cast<size_t>(Type::kDouble) + 1;

/// The distance between the tile's elements, if it is always the same.
std::optional<int64> EvenStep(const Access& access, const Tile& tile) {
  const int64 width = tile.right - tile.left;
  if (tile.count == 1) return 1;
  if (width == 1) return access.row_step;
  if (tile.start.col + tile.count <= tile.right || access.row_step == width * access.col_step)
    return access.col_step;
  return std::nullopt;
}

/// It may write 7 more, which spares a short run a loop for its end.
template <class Real>
void Repeat(Real value, int64 count, Real* to) {
  for (int64 done = 0; done < count; done += 8) std::fill_n(to + done, 8, value);
}

template <class Real, class T>
void LoadRun(const Held<T>* from, int64 step, int64 count, Real* __restrict to) {
  if (step == 0) return Repeat(ValueOf<Real, T>(*from), count, to);
  if (step == 1) {
    for (int64 i = 0; i < count; ++i) to[i] = ValueOf<Real, T>(from[i]);
  } else {
    for (int64 i = 0; i < count; ++i) to[i] = ValueOf<Real, T>(from[i * step]);
  }
}

template <class Real, class T>
void LoadAs(const Access& access, const Tile& tile, Real* slot) {
  const auto* first = static_cast<const Held<T>*>(access.data);
  const int64 width = tile.right - tile.left;
  if (const std::optional<int64> step = EvenStep(access, tile)) {
    LoadRun<Real, T>(first + access.OffsetOf(tile.start), *step, tile.count, slot);
  } else if (access.row_step == 1 && access.col_step > 1 && tile.start.col == tile.left &&
             tile.count % width == 0) {
    // A transposed operand, whose cache lines lie down the columns.
    first += access.OffsetOf(tile.start);
    for (int64 col = 0, rows = tile.count / width; col < width; ++col, first += access.col_step) {
      for (int64 row = 0; row < rows; ++row) slot[row * width + col] = ValueOf<Real, T>(first[row]);
    }
  } else {
    const int64 count = tile.count;
    const Tile unique{tile.start, access.row_step == 0 ? std::min(count, width) : count, tile.left,
                      tile.right};
    unique.ForEachRun([&](Position p, int64 place, int64 length) {
      LoadRun<Real, T>(first + access.OffsetOf(p), access.col_step, length, slot + place);
    });
    for (int64 done = unique.count; done < count; done *= 2)
      std::copy_n(slot, std::min(done, count - done), slot + done);
  }
}

template <class Real, class T>
void StoreRun(const Real* from, int64 step, int64 count, T* __restrict to) {
  if (step == 1) {
#pragma GCC unroll 4
    for (int64 i = 0; i < count; ++i) to[i] = portable::Narrowed<T>(from[i]);
  } else {
    for (int64 i = 0; i < count; ++i) to[i * step] = portable::Narrowed<T>(from[i]);
  }
}

template <class Real, class T>
void StoreAs(const Real* values, const Access& access, const Tile& tile) {
  T* first = static_cast<T*>(access.data);
  if (const std::optional<int64> step = EvenStep(access, tile))
    return StoreRun(values, *step, tile.count, first + access.OffsetOf(tile.start));
  tile.ForEachRun([&](Position p, int64 place, int64 length) {
    StoreRun(values + place, access.col_step, length, first + access.OffsetOf(p));
  });
}

template <class Real>
void NumberPlaces(bool of_rows, const Tile& tile, Real* slot) {
  const auto count_from = [slot](int64 first, int64 place, int64 length) {
    for (int32 i = 0; i < static_cast<int32>(length); ++i)
      slot[place + i] = static_cast<Real>(first) + static_cast<Real>(i);
  };
  if (of_rows && tile.right == 1) return count_from(tile.start.row, 0, tile.count);
  tile.ForEachRun([&](Position p, int64 place, int64 length) {
    of_rows ? Repeat(static_cast<Real>(p.row), length, slot + place)
            : count_from(p.col, place, length);
  });
}

/// make(a value of the C++ type) for each Type.
template <class Make>
auto ForEachType(const Make& make) {
  std::array<decltype(make(bool{})), kTypes> all{};
  for (size_t type = 0; type < kTypes; ++type) all[type] = WithType(static_cast<Type>(type), make);
  return all;
}

}  // namespace

template <class Real>
void Load(const Access& access, const Tile& tile, Real* slot, Values<Real>* values) {
  static const auto loaders = ForEachType([]<class T>(T) { return ForThisCpu<LoadAs<Real, T>>(); });
  const auto load = loaders[static_cast<size_t>(access.type)];
  const int64 step = EvenStep(access, tile).value_or(-1);
  if (step == 1 && access.type == expr::TypeOf<Real>()) {
    const Real* first = static_cast<const Real*>(access.data) + access.OffsetOf(tile.start);
    const int64 last = (tile.count - 1) / kBlock * kBlock;
    *values = {first, kBlock, first + last};
    if (tile.count - last == kBlock) return;
    std::fill_n(slot, kBlock, Real{0});
    std::copy(first + last, first + tile.count, slot);
    values->last_block = slot;
  } else if (step == 0) {
    load(access, {tile.start, 1, tile.left, tile.right}, slot);
    Repeat(slot[0], kBlock, slot);
    *values = {slot, 0, slot};
  } else {
    load(access, tile, slot);
    *values = Padded(slot, tile.count);
  }
}

template <class Real>
Values<Real> LoadIndexes(bool of_rows, const Tile& tile, Real* slot) {
  ForThisCpu<NumberPlaces<Real>>()(of_rows, tile, slot);
  return Padded(slot, tile.count);
}

template <class Real>
void StoreTile(const Real* values, const Access& access, const Tile& tile) {
  static const auto storers =
      ForEachType([]<class T>(T) { return ForThisCpu<StoreAs<Real, T>>(); });
  storers[static_cast<size_t>(access.type)](values, access, tile);
}

#define CUMATRIX_INSTANTIATE(Real)                                      \
  template void Load(const Access&, const Tile&, Real*, Values<Real>*); \
  template Values<Real> LoadIndexes(bool, const Tile&, Real*);          \
  template void StoreTile(const Real*, const Access&, const Tile&);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi::internal::fusion::cpu
