// Cuts a repeatable product into pieces for the threads, and a piece into panels for the caches.
#include "matrix/cpu/ordered-product.h"

#include <atomic>

#include "matrix/cpu/product-tiles.h"
#include "matrix/cpu/scratch.h"

namespace kaldi::internal::cpu {
namespace {

/// The packed columns stay in the second-level cache while a band of rows goes by.
constexpr int64 kPackedColsBytes = int64{256} << 10;
constexpr int64 kBandRows = 128 * kTileRows;
/// A thread is woken only for this many bytes of multiply-adds.
constexpr double kWorkOfThread = 6e6;

/// A product, or a block of its result. Element (r, c) is wanted if c <= r + diagonal.
template <class Real>
struct ProductPiece {
  int64 rows, cols, depth;
  Real alpha, beta;
  FactorLines<Real> a, b;
  Real* c;
  int64 row_step, col_step, diagonal;

  static ProductPiece Of(const Product<Real>& p, ProductPart part) {
    const auto lines = [](const Span<Real>& x, bool are_rows) -> FactorLines<Real> {
      return {x.data, are_rows ? x.stride : 1, are_rows ? 1 : x.stride};
    };
    const FactorLines<Real> a = lines(p.a, p.a_trans == kNoTrans),
                            b = lines(p.b, p.b_trans == kTrans);
    const int64 rows = p.c.rows, cols = p.c.cols, depth = p.InnerDim();
    // A few columns would leave lanes idle, or not repay the packing of the rows. The transpose is
    // then computed instead, if the sums are long enough to pay for its scattered stores.
    const bool has_idle_lanes = cols < Register<Real>::kLanes && depth >= 4 * cols;
    const bool packs_in_vain =
        a.inner_step != 1 && cols <= 2 * kTileCols<Real> && depth >= 32 * cols;
    if (rows > cols && (has_idle_lanes || packs_in_vain))
      return {cols, rows, depth, p.alpha, p.beta, b, a, p.c.data, 1, p.c.stride, rows};
    const int64 diagonal = part == ProductPart::kWhole ? cols : 0;
    return {rows, cols, depth, p.alpha, p.beta, a, b, p.c.data, p.c.stride, 1, diagonal};
  }

  /// The shape is cut off at the edges.
  ProductPiece Block(Position corner, Extent shape) const {
    ProductPiece block = *this;
    block.rows = std::min(shape.rows, rows - corner.row);
    block.diagonal += corner.row - corner.col;
    block.cols = std::min({shape.cols, cols - corner.col, block.rows + block.diagonal});
    block.a = a.From(corner.row, 0);
    block.b = b.From(corner.col, 0);
    block.c += corner.row * row_step + corner.col * col_step;
    return block;
  }

  /// What the block of the inner index that starts at `first` adds.
  ProductPiece Steps(int64 first) const {
    ProductPiece steps = *this;
    steps.depth = std::min<int64>(kProductBlock, depth - first);
    steps.beta = first == 0 ? beta : 1;
    steps.a = a.From(0, first);
    steps.b = b.From(0, first);
    return steps;
  }

  /// Packing a factor costs about as much as this many lines of the other.
  double Work() const {
    constexpr int64 kLines = 8;
    return static_cast<double>((rows + kLines) * (cols + kLines)) *
           static_cast<double>((depth + kLines) * sizeof(Real));
  }

  int64 BlockDepth() const { return std::min<int64>(depth, kProductBlock); }
  int64 PackedCols() const {
    const int64 most = kPackedColsBytes / (BlockDepth() * int64{sizeof(Real)});
    return std::min(RoundUp(cols, kTileCols<Real>), most - most % kTileCols<Real>);
  }
  /// Rows that lie along memory are read where they are.
  bool PacksRows() const { return a.inner_step != 1 && rows > kTileRows; }
  /// How many Reals the panels of this piece, or of any block of it, take.
  int64 Room() const {
    const int64 packed_rows = PacksRows() ? RoundUp(std::min(rows, kBandRows), kTileRows) : 0;
    return (PackedCols() + packed_rows) * BlockDepth();
  }

  /// Adds the sums of one block of the inner index to row r.
  void AddToRow(int64 r, const Real* sums) const {
    AddRun(c + r * row_step, col_step, sums, std::min(cols, r + diagonal + 1));
  }

  void AddRun(Real* y, int64 step, const Real* sums, int64 count) const {
    const auto add = [=, scale = alpha](Real weight) {
      // Unrolled first, a tile's row would not be vectorised.
      CUMATRIX_INDEPENDENT_ITERATIONS
#pragma GCC unroll 1
      for (int64 i = 0; i < count; ++i)
        y[i * step] = AddBlockOfProduct(StartOfProduct(weight, y[i * step]), scale, sums[i]);
    };
    beta == 0 ? add(0) : add(beta);
  }
};

/// For kRows rows and one block of the inner index, with the columns in `panels`.
template <class Isa, int kRows, int kRegisters, class Real>
void AddStrip(const ProductPiece<Real> strip, const Real* panels) {
  constexpr int64 kCols = kRegisters * Register<Real>::kLanes;
  alignas(64) Real sums[kTileRows][kTileCols<Real>];
  for (int64 col = 0; col < strip.cols; col += kCols) {
    const bool is_whole =
        strip.col_step == 1 && col + kCols <= std::min(strip.cols, strip.diagonal + 1);
    Real* const corner = strip.c + col * strip.col_step;
    for (int r = 0; r < kRows && is_whole; ++r)
      __builtin_prefetch(corner + r * strip.row_step + kCols - 1, 1);
    SumTile<Isa, kRows, kRegisters>(strip.a, panels + col * strip.depth, strip.depth, sums);
    if (is_whole) {
      for (int r = 0; r < kRows; ++r) strip.AddRun(corner + r * strip.row_step, 1, sums[r], kCols);
    } else {
      const ProductPiece<Real> tile = strip.Block({0, col}, {kRows, kCols});
      for (int r = 0; r < kRows; ++r) tile.AddToRow(r, sums[r]);
    }
  }
}

/// The same for any rows. They are packed too, unless `rows` is null.
template <int kRegisters, class Real>
void AddStrips(const ProductPiece<Real>& block, const Real* rows, const Real* panels) {
  if (block.cols <= 0) return;
  const auto add = [&](int64 begin, int64 end, auto count) {
    WithQuads([&]<class Isa>(Isa /*isa*/) {
      for (int64 row = begin; row < end; row += count) {
        ProductPiece<Real> strip = block.Block({row, 0}, {count, block.cols});
        if (rows != nullptr) strip.a = {rows + row * block.depth, 1, kTileRows};
        AddStrip<Isa, decltype(count)::value, kRegisters>(strip, panels);
      }
    });
  };
  const int64 rest = block.rows % kTileRows, whole = block.rows - rest;
  add(0, whole, std::integral_constant<int, kTileRows>{});
  if (rest > 0)
    WithConstant<kTileRows - 1>(rest, [&](auto count) { add(whole, block.rows, count); });
}

/// For at most kBandRows rows and one block of the inner index.
template <class Real>
void AddBand(const ProductPiece<Real>& band, int64 packed_cols, Real* room) {
  if (band.cols <= 0) return;  // It is above the diagonal.
  Real* const rows = band.PacksRows() ? room + packed_cols * band.depth : nullptr;
  if (rows != nullptr) RunSerially([&] { PackRows(band.a, band.rows, band.depth, rows); });
  for (int64 col = 0; col < band.cols; col += packed_cols) {
    const ProductPiece<Real> block = band.Block({0, col}, {band.rows, packed_cols});
    WithQuads(
        [&]<class Isa>(Isa /*isa*/) { PackCols<Isa>(block.b, block.cols, block.depth, room); });
    // The last few columns may fit one register.
    const int64 wide = RoundUp(block.cols - Register<Real>::kLanes, kTileCols<Real>);
    AddStrips<2>(block.Block({}, {block.rows, wide}), rows, room);
    if (wide < block.cols)
      AddStrips<1>(block.Block({0, wide}, {block.rows, block.cols}), rows,
                   room + wide * block.depth);
  }
}

template <class Real>
void ComputePiece(const ProductPiece<Real>& piece, Real* room) {
  const int64 band_rows =
      RoundUp(DivideRoundingUp(piece.rows, DivideRoundingUp(piece.rows, kBandRows)), kTileRows);
  for (int64 row = 0; row < piece.rows; row += band_rows) {
    const ProductPiece<Real> band = piece.Block({row, 0}, {band_rows, piece.cols});
    for (int64 first = 0; first < piece.depth; first += kProductBlock)
      AddBand(band.Steps(first), piece.PackedCols(), room);
  }
}

/// Computes piece_of(0) to piece_of(count - 1). A task cannot throw, so their room is taken first.
template <class Real, class PieceOf>
void ComputePieces(int64 threads, int64 room, int64 count, const PieceOf& piece_of) {
  constexpr int64 kLineDoubles = 8;
  const int64 doubles = RoundUp(DivideRoundingUp(room * int64{sizeof(Real)}, 8), kLineDoubles);
  const Scratch scratch("a product", {threads, doubles});
  std::atomic<int64> next = 0;
  const auto work = [&](int64 thread) {
    for (int64 index = next++; index < count; index = next++)
      ComputePiece(piece_of(index), reinterpret_cast<Real*>(scratch.Data() + thread * doubles));
  };
  threads == 1 ? work(0) : ParallelFor(threads, work);
}

int64 ThreadsForProducts(double work) {
  return static_cast<int64>(std::clamp<double>(work / kWorkOfThread, 1, GetNumCpuThreads()));
}

template <class Real>
void ComputeAlone(const ProductPiece<Real>& whole) {
  ComputePieces<Real>(1, whole.Room(), 1, [&](int64 /*index*/) { return whole; });
}

/// A small result has too few tiles to share, so the threads take blocks of the inner index.
template <class Real>
void ShareBlocks(const ProductPiece<Real>& whole, int64 threads, int64 blocks) {
  const Storage<Real> sums("a product", CpuDevice(), static_cast<int32>(blocks),
                           static_cast<int32>(whole.rows * whole.cols));
  ComputePieces<Real>(threads, whole.Room(), blocks, [&](int64 block) {
    ProductPiece<Real> piece = whole.Steps(block * kProductBlock);
    piece.alpha = 1;
    piece.beta = 0;
    piece.c = sums.span.Row(block);
    piece.row_step = whole.cols;
    piece.col_step = 1;
    return piece;
  });
  RunSerially([&] {
    for (int64 block = 0; block < blocks; ++block) {
      const ProductPiece<Real> steps = whole.Steps(block * kProductBlock);
      for (int64 r = 0; r < whole.rows; ++r)
        steps.AddToRow(r, sums.span.Row(block) + r * whole.cols);
    }
  });
}

/// Each piece packs its own factors, so the pieces are few and nearly square.
template <class Real>
void ShareResult(const ProductPiece<Real>& whole, int64 threads) {
  // Further pieces even out the threads, where there is work enough to pay for their packing.
  const bool is_triangle = whole.diagonal < whole.cols;
  const auto spare = static_cast<int64>(whole.Work() / (kWorkOfThread * 64));
  const int64 wanted = threads * std::clamp<int64>(spare / threads, is_triangle ? 4 : 1, 4);
  const auto shape_of = [&](int64 down) {
    return Extent{RoundUp(DivideRoundingUp(whole.rows, down), kTileRows),
                  RoundUp(DivideRoundingUp(whole.cols, wanted / down), kTileCols<Real>)};
  };
  const auto cost = [&](Extent piece) {
    return whole.Block({whole.rows - std::min(whole.rows, piece.rows), 0}, piece).Work();
  };
  Extent shape = shape_of(1);
  for (int64 down = 2; down <= wanted; ++down) {
    if (wanted % down == 0 && cost(shape_of(down)) < cost(shape)) shape = shape_of(down);
  }
  const int64 down = DivideRoundingUp(whole.rows, shape.rows);
  const int64 across = DivideRoundingUp(whole.cols, shape.cols);
  ComputePieces<Real>(threads, whole.Room(), down * across, [&](int64 index) {
    return whole.Block({(down - 1 - index / across) * shape.rows, index % across * shape.cols},
                       shape);
  });
}

}  // namespace

template <class Real>
void MultiplyInOrder(const Product<Real>& product, ProductPart part) {
  constexpr int64 kSmallResult = 128 * 128;
  const auto whole = ProductPiece<Real>::Of(product, part);
  const int64 threads = ThreadsForProducts(whole.Work());
  const int64 blocks = DivideRoundingUp(whole.depth, kProductBlock);
  if (threads == 1) {
    ComputeAlone(whole);
  } else if (product.c.Size() <= kSmallResult && blocks >= 2 * threads) {
    ShareBlocks(whole, threads, blocks);
  } else {
    ShareResult(whole, threads);
  }
}

template <class Real>
void MultiplyInOrder(const std::vector<Product<Real>>& products) {
  const auto piece_of = [&](int64 index) {
    return ProductPiece<Real>::Of(products[index], ProductPart::kWhole);
  };
  const auto count = static_cast<int64>(products.size());
  double work = 0, most_work = 0;
  int64 room = 0;
  for (int64 index = 0; index < count; ++index) {
    const ProductPiece<Real> piece = piece_of(index);
    work += piece.Work();
    most_work = std::max(most_work, piece.Work());
    room = std::max(room, piece.Room());
  }
  const int64 threads = ThreadsForProducts(work);
  if (ThreadsForProducts(most_work) == 1 || most_work * static_cast<double>(4 * threads) <= work)
    return ComputePieces<Real>(threads, room, count, piece_of);
  for (const Product<Real>& product : products) MultiplyInOrder(product);
}

template void MultiplyInOrder(const Product<float>&, ProductPart);
template void MultiplyInOrder(const Product<double>&, ProductPart);
template void MultiplyInOrder(const std::vector<Product<float>>&);
template void MultiplyInOrder(const std::vector<Product<double>>&);

}  // namespace kaldi::internal::cpu
