#include "cudamatrix/rbm/rbm-weights.h"

#include <array>
#include <atomic>
#include <cfloat>
#include <cmath>
#include <vector>

#include "base/interruption.h"
#include "base/number-text.h"
#include "cudamatrix/on-device.h"
#include "cudamatrix/rbm/gpu/neighbours.h"
#include "matrix/cpu/tasks.h"
#include "matrix/staging.h"

namespace kaldi {

using namespace internal;

namespace {

using rbm::NeighbourSearch;

constexpr const char* kWeightsCall = "SequenceWeights";
constexpr int32 kTileRows = NeighbourSearch::kTileRows;
using TileCounts = std::array<int32, kTileRows>;

void AddTileCounts(const NeighbourSearch& search, int32 tile, const TileCounts& counts) {
  for (int32 row = 0; row < search.RowsOf(tile); ++row) {
    if (counts[row] == 0) continue;
    std::atomic_ref(search.counts[tile * kTileRows + row])
        .fetch_add(counts[row], std::memory_order_relaxed);
  }
}

void CompareTiles(const NeighbourSearch& search, int32 own_tile, int32 other_tile) {
  TileCounts own_counts{}, other_counts{};
  const int32 others = search.RowsOf(other_tile), most = search.most_differences;
  for (int32 row = 0; row < search.RowsOf(own_tile); ++row) {
    int32 differences[1][kTileRows] = {}, count = 0;
    search.Compare(own_tile, row, other_tile, 0, differences);
    for (int32 j = 0; j < others; ++j) {
      const int32 is_near = differences[0][j] <= most ? 1 : 0;
      count += is_near;
      other_counts[j] += is_near;
    }
    own_counts[row] = count;
  }
  AddTileCounts(search, own_tile, own_counts);
  if (other_tile != own_tile) AddTileCounts(search, other_tile, other_counts);
}

void CountNeighbours(Cpu /*backend*/, const NeighbourSearch& search) {
  constexpr int32 kTaskTiles = 16;
  const int64 own_tiles = search.end_tile - search.first_tile;
  const int64 later_tiles = search.tiles - search.first_tile;
  const int64 cost = own_tiles * later_tiles * kTileRows * kTileRows * search.words;
  cpu::ForEachTask(cost, own_tiles * DivideRoundingUp(later_tiles, kTaskTiles), [&](int64 task) {
    const auto own = static_cast<int32>(search.first_tile + task % own_tiles);
    const auto first = static_cast<int32>(own + task / own_tiles * kTaskTiles);
    for (int32 other = first; other < std::min(first + kTaskTiles, search.tiles); ++other)
      CompareTiles(search, own, other);
  });
}

Storage<uint32> PackedInTiles(const MatrixBase<float>& indexes, const NeighbourSearch& search) {
  CheckLength(kWeightsCall, search.PlaceOf(1, 0));
  Storage<uint32> packed(kWeightsCall, CpuDevice(), search.tiles,
                         static_cast<int32>(search.PlaceOf(1, 0)));
  std::fill_n(packed.span.data, packed.span.Size(), 0);
  for (int32 row = 0; row < indexes.NumRows(); ++row) {
    for (int32 col = 0; col < indexes.NumCols(); ++col) {
      const float index = indexes.RowData(row)[col];
      if (!(index >= 0 && index <= 255 && index == std::floor(index))) {
        CUMATRIX_THROW << kWeightsCall << ": row " << row + 1 << ", column " << col + 1 << " is "
                       << NumberText(index) << ", not a whole number from 0 to 255";
      }
      packed.span.data[search.PlaceOf(row / kTileRows, col / 4) + row % kTileRows] |=
          static_cast<uint32>(index) << col % 4 * 8;
    }
  }
  return packed;
}

/// The margin keeps 0.8 of 10 at 8, even if the share has been through a float.
int32 FewestAgreements(double identity, int32 columns) {
  const double exact = identity * columns;
  return static_cast<int32>(std::ceil(exact - std::min(exact * FLT_EPSILON, 0.5)));
}

}  // namespace

Vector<float> SequenceWeights(const MatrixBase<float>& indexes, double identity,
                              const std::function<void(double)>& progress) {
  if (!(identity >= 0 && identity <= 1))
    CUMATRIX_THROW << kWeightsCall << ": the identity must be from 0 to 1, not " << identity;
  if (indexes.NumRows() == 0) return {};
  NeighbourSearch search{};
  search.rows = indexes.NumRows();
  search.tiles = static_cast<int32>(DivideRoundingUp(search.rows, kTileRows));
  search.words = static_cast<int32>(DivideRoundingUp(indexes.NumCols(), 4));
  search.most_differences = indexes.NumCols() - FewestAgreements(identity, indexes.NumCols());

  const Device& device = CuTraits::DeviceForNewObjects();
  Storage<uint32> packed = PackedInTiles(indexes, search);
  if (device.IsGpu()) packed = CopyOnDevice(kWeightsCall, device, packed.span);
  const Storage<int32> counts(kWeightsCall, device, 1, search.rows);
  device.SetZero(counts.span.data, search.rows * sizeof(int32));
  search.packed = packed.span.data;
  search.counts = counts.span.data;

  // A piece compares about this many pairs of words, which takes some hundredths of a second.
  const int64 piece_words = int64{1} << (device.IsGpu() ? 34 : 28);
  for (; search.first_tile < search.tiles; search.first_tile = search.end_tile) {
    ThrowIfInterrupted();
    const int64 later_tiles = search.tiles - search.first_tile;
    const int64 own_tiles = piece_words / (kTileRows * kTileRows) / search.words / later_tiles;
    search.end_tile =
        search.first_tile + static_cast<int32>(std::clamp<int64>(own_tiles, 1, later_tiles));
    OnDevice(
        {counts.span, kWeightsCall}, [&] { CountNeighbours(Cpu{}, search); },
        [&] { rbm::CountNeighbours(Gpu{}, search); });
    const double left = static_cast<double>(search.tiles - search.end_tile) / search.tiles;
    if (progress) progress(1 - left * left);
  }

  const Storage<int32> found = CopyOnDevice(kWeightsCall, CpuDevice(), counts.span);
  Vector<float> weights(search.rows, kUndefined);
  for (int32 row = 0; row < search.rows; ++row)
    weights(row) = 1 / static_cast<float>(found.span.data[row]);
  return weights;
}

}  // namespace kaldi
