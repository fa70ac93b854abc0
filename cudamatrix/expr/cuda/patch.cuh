// A thread's share of one of the Patches. It holds K packs of one row, a group's width apart.
#pragma once

#include "cudamatrix/expr/cuda/segments.cuh"

namespace kaldi::internal::fusion {

/// Length is int32 unless the shapes are vast. With kIsPacked, every array has whole packs.
template <class Real, class Length, PatchKind kKind, bool kIsPacked, int kRoomBytes>
class Patch {
  static constexpr bool kIsWide = kKind == PatchKind::kPartOfRow;

 public:
  static constexpr int N = kPackLength<Real>, K = kSegment / (kWarpSize * N), kPacks = K;
  template <class T>
  using Of = Values<T, K, N>;

  __device__ __forceinline__ explicit Patch(const Patches& patches)
      : patches_(patches), segments_(patches), log2_group_(kIsWide ? 5 : patches.log2_group) {
    const int lane = threadIdx.x % kWarpSize, height = kWarpSize >> log2_group_;
    const Length warp = Length(blockIdx.x) * (blockDim.x / kWarpSize) + threadIdx.x / kWarpSize;
    Spot<Length> patch{warp, 0};
    if constexpr (kIsWide) {
      patch = SplitBy(patches.across, warp);
      segments_.Open();
    } else if constexpr (kKind == PatchKind::kTile) {
      patch = SplitBy(patches.across, warp >> patches.log2_stack);
      patch.row = (patch.row << patches.log2_stack) + (warp & ((1 << patches.log2_stack) - 1));
    }
    segment_ = static_cast<int>(patch.col);
    corner_ = {patch.row * height, patch.col * Offset(K)};
    rows_ = min(static_cast<Length>(patches.extent.rows) - corner_.row, Length{height});
    cols_ = min(static_cast<Length>(patches.extent.cols) - corner_.col, Length{Offset(K)});
    line_ = lane >> log2_group_;
    own_ = (lane - (line_ << log2_group_)) * N;
    left_ = line_ < rows_ ? cols_ - own_ : 0;
  }

  __device__ __forceinline__ bool WarpHas(int k) const { return k == 0 || Offset(k) < cols_; }
  __device__ __forceinline__ bool Has(int k, int i) const {
    return (kIsPacked ? 0 : i) < left_ - Offset(k);
  }
  __device__ __forceinline__ Length Row(int /*k*/ = 0, int /*i*/ = 0) const {
    return corner_.row + line_;
  }
  __device__ __forceinline__ Length Column(int k, int i) const {
    return corner_.col + own_ + Offset(k) + i;
  }
  __device__ __forceinline__ int64 Index(int k) const {
    return Row() * patches_.extent.cols + Column(k, 0);
  }

  template <class T, Lie kLie>
  __device__ __forceinline__ Pack<Held<T>, N> Load(const Array& array, int k) const {
    // Many threads have places beyond the row. As a divisor, a 0 there would be a rare case.
    if constexpr (kIsPacked && kLie == Lie::kOneRow)
      return LoadPack<N>(At<Held<T>>(array.data) + (Has(k, 0) ? Column(k, 0) : 0));
    Held<T>* first = PackAt<Held<T>, kLie>(array, k);
    const auto spare = portable::Narrowed<Held<T>>(1.0F);
    if (kLie != Lie::kTurned && (kIsPacked || (kKind == PatchKind::kTile && array.has_whole_packs)))
      return LoadPackIf<N>(Has(k, 0), first, spare);
    Pack<Held<T>, N> pack;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      pack.at[i] =
          LoadIf(Has(k, i),
                 kLie == Lie::kTurned ? At<Held<T>>(Stepped<Length>(At<char>(first), i, array.step))
                                      : first + i,
                 spare);
    }
    return pack;
  }

  /// Asks for what a later block will load, so that memory is busy while this one works.
  template <class T>
  __device__ __forceinline__ void Prefetch(const Array& array) const {
    if (Row() >= static_cast<Length>(patches_.rows_to_prefetch)) return;
    const T* first = At<T>(At<char>(PackAt<T, Lie::kUpright>(array, 0)) + array.bytes_ahead);
#pragma unroll
    for (int k = 0; k < K; ++k) PrefetchIf(Has(k, 0), first + Offset(k));
  }

  template <class T>
  __device__ __forceinline__ Real LoadOfRow(const Array& array) const {
    return ValueOf<Real, T>(LoadIf(line_ < rows_, At<Held<T>>(array, Spot<Length>{Row(), 0})));
  }

  template <class T>
  __device__ __forceinline__ void Store(const Array& array, const Of<Real>& values) const {
    T* const first = PackAt<T, Lie::kUpright>(array, 0);
    if (kIsPacked || (kKind == PatchKind::kTile && array.has_whole_packs)) {
#pragma unroll
      for (int k = 0; k < K; ++k) {
        if (Has(k, 0)) StorePack(first + Offset(k), NarrowedPack<T>(values.packs[k]));
      }
    } else {
      StoreThroughRoom<T>(array, values);
    }
    if (!array.has_gaps || own_ != 0 || left_ <= 0) return;
    CompleteSector<1>(first, corner_.col == 0, false);
    CompleteSector<1>(first + cols_ - 1, false, corner_.col + cols_ == patches_.extent.cols);
  }

  template <class T, class Value>
  __device__ __forceinline__ void StoreOfRow(const Array& array, Value value) const {
    if (Column(0, 0) == 0 && line_ < rows_)
      *At<T>(array, Spot<Length>{Row(), 0}) = portable::Narrowed<T>(value);
  }

  __device__ __forceinline__ void Meet() const { segments_.Meet(); }

  /// Of the whole row, for all of its threads.
  template <Reducer kWhich>
  __device__ __forceinline__ auto Total(const Of<Real>& values) {
    using How = Merger<kWhich>;
    using Value = TotalOf<How, Real>;
    const auto whole = [&](int k, int i) -> Value { return values(k, i); };
    const auto masked = [&](int k, int i) -> Value {
      return Masked<How>(*this, k, values.packs[k]).at[i];
    };
    const Pack<Value, N> own =
        kIsWide && cols_ == kSegment ? FoldPacks<How, K, N>(whole) : FoldPacks<How, K, N>(masked);
    Value total = FoldAcrossThreads<How>(own, 1 << log2_group_ >> 1);
    if constexpr (kIsWide) total = segments_.Fold<How>(segment_, total);
    if constexpr (kWhich == Reducer::kMean) total = MeanOf(total);
    return total;
  }

 private:
  __device__ __forceinline__ int Offset(int k) const { return k * N << log2_group_; }

  template <class T, Lie kLie>
  __device__ __forceinline__ T* PackAt(const Array& array, int k) const {
    if constexpr (kLie == Lie::kOneRow) return At<T>(array.data) + Column(0, 0) + Offset(k);
    char* row = Stepped(array.data, Row(), array.row_step);
    if constexpr (kLie == Lie::kTurned) return At<T>(Stepped(row, Column(k, 0), array.step));
    return Pinned(At<T>(row) + Column(0, 0)) + Offset(k);
  }

  template <class T>
  __device__ __forceinline__ void StoreThroughRoom(const Array& array,
                                                   const Of<Real>& values) const {
    T* room = RoomOfWarp<T, kRoomBytes>();
    __syncwarp();
#pragma unroll
    for (int k = 0; k < K; ++k) {
      const Pack<T, N> pack = NarrowedPack<T>(values.packs[k]);
      T* first = room + line_ * cols_ + own_ + Offset(k);
      if constexpr (kIsWide) {
        *At<Pack<T, N>>(first) = pack;
      } else {
#pragma unroll
        for (int i = 0; i < N; ++i) {
          if (Has(k, i)) first[i] = pack.at[i];
        }
      }
    }
    __syncwarp();
    char* corner = At<char>(array, corner_);
    const int lane = threadIdx.x % kWarpSize, count = rows_ > 0 ? rows_ * cols_ : 0;
    if (kIsWide || (kKind == PatchKind::kWholeRows && array.gap == 0 && array.step == sizeof(T))) {
      const int own = lane + ElementsToSector(At<T>(corner));
#pragma unroll
      for (int turn = 0; turn < kSegment; turn += kWarpSize) {
        const int place = turn + kWarpSize < kSegment ? own + turn : (own + turn) & (kSegment - 1);
        if (place < count) At<T>(corner)[place] = room[place];
      }
    } else if (count > 0) {
      const SmallDivisor cols(cols_);
#pragma unroll 4
      for (int place = lane; place < count; place += kWarpSize) {
        const int row = cols.Quotient(place);
        *At<T>(Array{corner, array.step, array.row_step}, Spot<Length>{row, place - row * cols_}) =
            room[place];
      }
    }
  }

  /// The correctly rounded quotient. A sum of floats is far from the ends of a double's range.
  __device__ __forceinline__ double MeanOf(double sum) const {
    if constexpr (!portable::kIsFloat<Real>) return sum / patches_.cols;
    const double quotient = CorrectedQuotient(sum, patches_.cols, patches_.reciprocal_of_cols);
    return quotient == quotient ? quotient : sum;
  }

  const Patches& patches_;
  Segments segments_;
  /// Of the threads that share a row of the patch.
  const int log2_group_;
  // Of the warp's patch.
  Spot<Length> corner_;
  int rows_, cols_, segment_;
  // Of the thread: its row and first column in the patch, and the columns from there on.
  int line_, own_, left_;
};

}  // namespace kaldi::internal::fusion
