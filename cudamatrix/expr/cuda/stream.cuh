// A thread's way through a Course. On each trip it has K packs, which lie either a warp's width
// apart or a period apart.
#pragma once

#include "cudamatrix/expr/cuda/values.cuh"

namespace kaldi::internal::fusion {

enum class Spread { kAcross, kAlong };

/// Length is int32 unless the shapes are vast. With kIsPacked, every array has whole packs, and no
/// band or period ends within one.
template <class Real, class Length, int K, Spread kSpread, bool kHasBands, bool kIsPacked,
          int kRoomBytes>
class Stream {
 public:
  static constexpr int N = kPackLength<Real>, kPacks = K;
  /// The packs of lanes that a thread has.
  static constexpr int kLanePacks = kSpread == Spread::kAcross ? K : 1;
  static constexpr int kStretch = kWarpSize * N;
  template <class T>
  using Of = Values<T, K, N>;

  __device__ __forceinline__ explicit Stream(const Course& course)
      : course_(course), own_(threadIdx.x % kWarpSize * N) {
    const Length warp = Length(blockIdx.x) * (blockDim.x / kWarpSize) + threadIdx.x / kWarpSize;
    const Spot<Length> place =
        kHasBands ? SplitBy(course.warps_in_band, warp) : Spot<Length>{0, warp};
    band_ = place.row;
    lane_ = place.col * (kLanePacks * kStretch) + own_;
    const auto band_length = static_cast<Length>(course.band_length);
    const Length start = band_ * band_length, rest = static_cast<Length>(course.size) - start;
    index_ = start + lane_;
    left_ = lane_ - own_ < Period() ? min(rest, band_length) - lane_ : -own_;
    spots_[0] = SplitBy(course.cols, index_);
  }

  /// Starts a trip, if the warp has one.
  __device__ __forceinline__ bool Begin() {
#pragma unroll
    for (int k = 0; k < K; ++k) {
      const Length count = kSpread == Spread::kAcross ? min(left_, Period() - lane_) - k * Step()
                                                      : min(left_ - k * Step(), Period() - lane_);
      counts_[k] = sizeof count == sizeof(int)
                       ? count
                       : max(Length{-kStretch}, min(count, Length{kStretch}));
      if (k > 0) spots_[k] = Moved(spots_[k - 1], course_.to_next_pack);
    }
    return left_ > -own_;
  }

  __device__ __forceinline__ void Advance() {
    index_ += Trip();
    left_ -= Trip();
    spots_[0] = Moved(spots_[0], course_.to_next_trip);
  }

  __device__ __forceinline__ int64 Band() const { return band_; }
  /// The thread's first.
  __device__ __forceinline__ Length Lane() const { return lane_; }
  __device__ __forceinline__ Length Period() const { return static_cast<Length>(course_.period); }
  __device__ __forceinline__ bool HasLane(int i = 0) const {
    return lane_ + i < Period() && (!kHasBands || band_ * course_.band_length < course_.size);
  }

  __device__ __forceinline__ bool Has(int k, int i) const {
    return (kIsPacked ? 0 : i) < counts_[k];
  }
  /// A fill draws whole groups of four.
  __device__ __forceinline__ bool Draws(int k) const { return -(own_ & 3) < counts_[k]; }
  __device__ __forceinline__ int64 Index(int k) const { return index_ + k * Step(); }
  __device__ __forceinline__ Length Row(int k, int i) const {
    return spots_[k].row + RowsWithin(spots_[k].col, i);
  }
  __device__ __forceinline__ Length Column(int k, int i) const {
    return spots_[k].col + i - RowsWithin(spots_[k].col, i) * Cols();
  }

  template <class T, Lie kLie>
  __device__ __forceinline__ Pack<Held<T>, N> Load(const Array& array, int k) const {
    char* first = At<char>(At<Held<T>, kLie>(array, spots_[k]));
    if (kLie != Lie::kTurned && (kIsPacked || (array.has_whole_packs && Has(k, N - 1)))) {
      const bool exists = !kIsPacked || Has(k, 0);
      return kLie == Lie::kPerRow ? Repeated<N>(LoadIf(exists, At<Held<T>>(first)))
                                  : LoadPackIf<N>(exists, At<Held<T>>(first));
    }
    Pack<Held<T>, N> pack;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      const auto step = static_cast<Length>(
          kLie == Lie::kTurned ? array.step : (kLie == Lie::kPerRow ? 0 : sizeof(T)));
      const Length gaps =
          i == 0 ? 0 : RowsWithin(spots_[k].col, i) * static_cast<Length>(array.gap);
      pack.at[i] = LoadIf(Has(k, i), At<Held<T>>(first + gaps + i * step));
    }
    return pack;
  }

  /// Asks for what the next trip will load, since there are few registers for loads in flight.
  template <class T>
  __device__ __forceinline__ void Prefetch(const Array& array) const {
#pragma unroll
    for (int k = 0; k < K; ++k) {
      PrefetchIf(left_ > 2 * Trip() && Has(k, 0), At<char>(array, spots_[k]) + array.bytes_ahead);
    }
  }

  template <class T>
  __device__ __forceinline__ void Store(const Array& array, const Of<Real>& values) const {
#pragma unroll
    for (int k = 0; k < K; ++k) {
      const Pack<T, N> pack = NarrowedPack<T>(values.packs[k]);
      if (!kIsPacked && !array.has_whole_packs) {
        StoreThroughRoom(array, k, pack);
      } else if (T* first = At<T>(array, spots_[k]); Has(k, N - 1)) {
        StorePack(first, pack);
      } else if (!kIsPacked) {
#pragma unroll
        for (int i = 0; i < N - 1; ++i) {
          if (Has(k, i)) first[i] = pack.at[i];
        }
      }
    }
    if (!array.has_gaps || !array.has_whole_packs) return;
#pragma unroll
    for (int k = 0; k < K; ++k) {
      CompleteSector<N>(At<T>(array, spots_[k]), Has(k, 0) && spots_[k].col == 0,
                        Has(k, 0) && spots_[k].col + N == Cols());
    }
  }

 private:
  __device__ __forceinline__ Length Step() const {
    return kSpread == Spread::kAcross ? kStretch : Period();
  }
  __device__ __forceinline__ Length Trip() const { return K / kLanePacks * Period(); }
  __device__ __forceinline__ Length Cols() const { return static_cast<Length>(course_.cols.value); }

  __device__ __forceinline__ Spot<Length> Moved(Spot<Length> from, Position by) const {
    const Length row = from.row + static_cast<Length>(by.row);
    const Length col = from.col + static_cast<Length>(by.col);
    return {col < Cols() ? row : row + 1, col < Cols() ? col : col - Cols()};
  }

  /// How many rows end within `offset` places from that column, for up to a warp's stretch.
  __device__ __forceinline__ int RowsWithin(Length col, int offset) const {
    const SmallDivisor& near = course_.near_cols;
    const auto rest = static_cast<uint32>(min(Cols() - col, static_cast<Length>(near.value)));
    return near.Quotient(near.value - rest + offset);
  }

  template <class T>
  __device__ __forceinline__ void StoreThroughRoom(const Array& array, int k,
                                                   const Pack<T, N>& pack) const {
    T* room = RoomOfWarp<T, kRoomBytes>();
    __syncwarp();
    *reinterpret_cast<Pack<T, N>*>(room + own_) = pack;
    __syncwarp();
    const Spot<Length> spot{__shfl_sync(~0U, spots_[k].row, 0), __shfl_sync(~0U, spots_[k].col, 0)};
    char* first = At<char>(array, spot);
    const uint32 first_place = own_ / N + ElementsToSector(At<T>(first));
#pragma unroll
    for (int i = 0; i < N; ++i) {
      const int place = (first_place + i * kWarpSize) % kStretch,
                rows = RowsWithin(spot.col, place);
      T* address =
          At<T>(Stepped<Length>(Stepped<Length>(first, place, array.step), rows, array.gap));
      if (!Has(k, place - own_)) continue;
      *address = room[place];
      const Length col = spot.col + place - rows * Cols();
      if (array.has_gaps) CompleteSector<1>(address, col == 0, col + 1 == Cols());
    }
  }

  const Course& course_;
  /// The thread's first place within its warp's stretch.
  const int own_;
  Length band_, lane_, index_;
  /// The positions from the thread's own to the end of the band.
  Length left_;
  /// For each pack: those to the end of the band or the period, and where it is.
  int counts_[K];
  Spot<Length> spots_[K];
};

/// A total for each lane of a thread.
template <Reducer kWhich, class Real, class Walk>
class LaneTotals {
  using How = Merger<kWhich>;
  using Total = TotalOf<How, Real>;
  static constexpr int N = Walk::N, kPacks = Walk::kLanePacks;

 public:
  __device__ __forceinline__ LaneTotals() {
#pragma unroll
    for (int i = 0; i < kPacks * N; ++i) totals_(i / N, i % N) = How::kIdentity;
  }

  __device__ __forceinline__ void Add(const Walk& walk, int k, const Pack<Real, N>& values) {
    const Pack<Real, N> masked = Masked<How>(walk, k, values);
#pragma unroll
    for (int i = 0; i < N; ++i)
      totals_(k % kPacks, i) = How::Merge(totals_(k % kPacks, i), Total{masked.at[i]});
  }

  template <class T>
  __device__ __forceinline__ void Deliver(const Walk& walk, const Course& course,
                                          const Array& array) const {
    const auto rows = static_cast<double>(course.cols.Split(course.size).row);
    Pack<T, N> pack;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      pack.at[i] = kWhich == Reducer::kMean ? portable::Narrowed<T>(totals_(0, i) / rows)
                                            : portable::Narrowed<T>(totals_(0, i));
    }
    char* first = array.data + walk.Lane() * array.step;
    if (array.has_whole_packs && walk.HasLane(N - 1)) return StorePack(At<T>(first), pack);
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if (walk.HasLane(i)) *At<T>(first + i * array.step) = pack.at[i];
    }
  }

  __device__ __forceinline__ void StoreLanes(const Walk& walk, const Array& partials) const {
    double* first = At<double>(partials.data) + walk.Band() * walk.Period() + walk.Lane();
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if (walk.HasLane(i)) first[i] = totals_(0, i);
    }
  }

  /// `partials` has a row for each band.
  __device__ __forceinline__ void StoreSegments(const Walk& walk, const Array& partials) const {
    constexpr int kSegmentPacks = kSegment / Walk::kStretch;
    double total;
    if constexpr (kPacks == kSegmentPacks) {
      total = FoldInGroup<How, kPacks, N>(kWarpSize, totals_);
    } else {
      __shared__ Pack<Total, N> lanes[gpu::kBlockSize];
      __syncthreads();
      lanes[threadIdx.x] = totals_.packs[0];
      __syncthreads();
      if (threadIdx.x % (kSegment / N) >= kWarpSize) return;
      total = FoldInGroup<How, kSegmentPacks, N>(
          kWarpSize, [](int k, int i) { return lanes[threadIdx.x + k * kWarpSize].at[i]; });
    }
    if (walk.Lane() % kSegment == 0 && walk.HasLane())
      At<double>(partials.data + walk.Band() * partials.row_step)[walk.Lane() / kSegment] = total;
  }

 private:
  Values<Total, kPacks, N> totals_;
};

}  // namespace kaldi::internal::fusion
