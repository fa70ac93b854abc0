// Every tiling gives the same bits, so the choice among them follows the card and the shape.
#include "cudamatrix/gpu/ordered-product.h"

#include <span>

#include "cudamatrix/gpu/launch.cuh"
#include "kernels/cuda/product.cuh"
#include "matrix/device.h"

namespace kaldi::internal::gpu {
namespace {

template <class Real>
struct Choice {
  void (*kernel)(TiledProduct<Real>, TileGrid);
  int rows, cols, threads, shared_bytes, blocks_at_once;
  /// Nanoseconds for one step of the inner index, fitted on an H200: for each tile that a
  /// multiprocessor has, and once more.
  double of_tile, once;

  /// A tile that is wider than it is high also serves few columns, by turning the product over.
  bool Turns(const TiledProduct<Real>& p) const {
    return rows < cols && p.b.lines < std::min(cols, p.a.lines) && !p.is_lower_triangle;
  }
  TileGrid GridFor(const TiledProduct<Real>& p) const {
    return {LowWord(DivideRoundingUp(Turns(p) ? p.b.lines : p.a.lines, rows)),
            LowWord(DivideRoundingUp(Turns(p) ? p.a.lines : p.b.lines, cols))};
  }

  double Nanoseconds(const TiledProduct<Real>& p, int64 parts, int64 depth, int processors) const {
    constexpr int kStepsOfEnds = 16;
    const TileGrid grid = GridFor(p);
    const int64 across = p.is_lower_triangle ? grid.across / 2 + 1 : grid.across;
    int64 each = DivideRoundingUp(grid.down * across * parts, processors);
    if (blocks_at_once == 2 && each > 2) each = RoundUp(each, 2);
    return of_tile * each * (depth + kStepsOfEnds) + once * depth;
  }

  void Run(TiledProduct<Real> p, int64 parts) const {
    const TileGrid grid = GridFor(p);
    if (Turns(p)) {
      std::swap(p.a, p.b);
      std::swap(p.row_stride, p.col_stride);
      p.is_turned = true;
    }
    if (shared_bytes > 48 << 10) Card::Current().AllowSharedBytes(AddressOf(kernel), shared_bytes);
    Launch(kernel, int64{grid.down} * grid.across * parts, BlockShape(threads, shared_bytes), p,
           grid);
  }
};

template <class Tile, int kSlices, int kStages, int kBlocks>
Choice<typename Tile::Real> ChoiceOf(double of_tile, double once) {
  using Plan = Tiling<Tile, kSlices, kStages, kBlocks>;
  return {ProductKernel<Plan>, Tile::kRows, Tile::kCols, Tile::kThreads,
          Plan::kSharedBytes,  kBlocks,     of_tile,     once};
}

std::span<const Choice<float>> ChoicesFor(float /*precision*/) {
  static const Choice<float> kChoices[] = {
      ChoiceOf<PlainTile<float, 16, 16, 8, 8>, 1, 4, 2>(86.9, 5.8),
      ChoiceOf<PlainTile<float, 16, 8, 8, 8>, 2, 3, 3>(45.4, 5.5),
      ChoiceOf<PlainTile<float, 8, 16, 8, 4>, 2, 3, 4>(25.1, 5.5),
      ChoiceOf<PlainTile<float, 8, 16, 4, 4>, 4, 3, 4>(16.9, 0.6),
      ChoiceOf<PlainTile<float, 16, 8, 2, 4>, 4, 4, 4>(11.9, 0.6),
      ChoiceOf<PlainTile<float, 8, 16, 2, 2>, 4, 4, 4>(8.8, 0.5),
      ChoiceOf<PlainTile<float, 4, 32, 4, 4>, 2, 4, 4>(20.7, 3.2)};
  return kChoices;
}

std::span<const Choice<double>> ChoicesFor(double /*precision*/) {
  static const Choice<double> kPlain[] = {
      ChoiceOf<PlainTile<double, 8, 16, 8, 4>, 1, 4, 3>(45.9, 7.7),
      ChoiceOf<PlainTile<double, 8, 16, 2, 2>, 2, 4, 4>(13.3, 2.7)};
  static const Choice<double> kHoppers[] = {ChoiceOf<TensorTile<2, 4, 4, 2>, 2, 4, 1>(81.2, 0),
                                            ChoiceOf<TensorTile<2, 2, 4, 2>, 2, 3, 2>(44.7, 0),
                                            ChoiceOf<TensorTile<2, 2, 2, 2>, 2, 4, 3>(26.9, 0.6),
                                            ChoiceOf<TensorTile<2, 2, 1, 2>, 2, 4, 4>(18.4, 1.7),
                                            ChoiceOf<TensorTile<2, 2, 1, 1>, 4, 4, 3>(11.4, 0),
                                            ChoiceOf<TensorTile<1, 4, 1, 1>, 2, 4, 4>(13.5, 2.8),
                                            ChoiceOf<TensorTile<1, 2, 1, 1>, 4, 4, 4>(8.9, 1.4)};
  if (Card::Current().Architecture() == 90 && ArchitectureOf(kHoppers[0].kernel) == 90)
    return kHoppers;
  return kPlain;
}

/// Gives each block of the inner index tiles of its own, and then adds them up.
template <class Real>
void RunSplit(const Choice<Real>& choice, const TiledProduct<Real>& whole, int64 blocks) {
  const int64 size = int64{whole.a.lines} * whole.b.lines;
  const Buffer sums("a matrix product", ActiveDevice(), {blocks, size}, sizeof(Real));
  choice.Run({whole.a, whole.b, whole.depth, 1, 0, sums.As<Real>(), LowWord(whole.b.lines), 1,
              whole.is_lower_triangle, size},
             blocks);
  constexpr int kThreads = 128;
  Launch(JoinBlocksKernel<Real>, DivideRoundingUp(size, kThreads), kThreads, whole,
         sums.As<Real>());
}

template <class Real>
Factor<Real> FactorOf(const Span<Real>& x, bool has_lines_in_rows) {
  const auto stride = static_cast<uint32>(x.stride);
  return has_lines_in_rows ? Factor<Real>{x.data, x.rows, stride, 1}
                           : Factor<Real>{x.data, x.cols, 1, stride};
}

}  // namespace

template <class Real>
void MultiplyInOrder(const Product<Real>& product, ProductPart part, Real* const* batch,
                     int32 count) {
  const TiledProduct<Real> p{FactorOf(product.a, product.a_trans == kNoTrans),
                             FactorOf(product.b, product.b_trans == kTrans),
                             product.InnerDim(),
                             product.alpha,
                             product.beta,
                             product.c.data,
                             static_cast<uint32>(product.c.stride),
                             1,
                             part == ProductPart::kLowerTriangle,
                             0,
                             batch};
  constexpr double kMostSplitBytes = 128 << 20, kLaunchNanoseconds = 2000,
                   kBytesInNanosecond = 2000;
  const int64 blocks = DivideRoundingUp(p.depth, kProductBlock);
  const double split_bytes = static_cast<double>(product.c.Size()) * blocks * sizeof(Real);
  const bool can_split = blocks > 1 && batch == nullptr && split_bytes <= kMostSplitBytes;
  const int processors = Card::Current().Multiprocessors();

  const Choice<Real>* best = nullptr;
  bool splits = false;
  double least = portable::kInfinity<double>;
  for (const Choice<Real>& choice : ChoicesFor(Real{})) {
    const double whole = choice.Nanoseconds(p, count, p.depth, processors);
    const double split = !can_split ? whole
                                    : choice.Nanoseconds(p, blocks, kProductBlock, processors) +
                                          kLaunchNanoseconds + split_bytes / kBytesInNanosecond;
    if (std::min(whole, split) >= least) continue;
    least = std::min(whole, split);
    best = &choice;
    splits = split < whole;
  }
  splits ? RunSplit(*best, p, blocks) : best->Run(p, count);
}

template void MultiplyInOrder(const Product<float>&, ProductPart, float* const*, int32);
template void MultiplyInOrder(const Product<double>&, ProductPart, double* const*, int32);

}  // namespace kaldi::internal::gpu
