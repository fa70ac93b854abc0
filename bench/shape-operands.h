// The operands of the calls that run on drawn shapes. Each is a view of a buffer that all cases
// share, and adds its bytes to the case's traffic. shapes_peer.py makes the same ones.
#pragma once

#include <array>
#include <exception>

#include "bench/shape-draws.h"
#include "cudamatrix/cu-matrix-lib.h"

namespace kaldi::bench {

/// Each has a buffer. The first three are inputs, and what is updated starts each case as normal.
enum Role { kNormal, kChances, kPositive, kWritten, kAlsoWritten, kUpdated, kRoles };

enum Form {
  kWhole,
  kShuffled,  ///< Whole, with its rows reached in a random order.
  kFlipped,
  kSquare,
  kGrouped,
  kPerGroup,
  kGates,
  kCellPairs,
  kPeepholes,
  kPerRow,
  kPerCol,
  kFlat,
  kForms
};

/// Thrown by an operand that the shape cannot give.
struct ShapeDoesNotSuit : std::exception {};

struct Traffic {
  double read = 0, written = 0;  ///< In bytes.
};

/// A span of that form, with no memory.
template <class Real>
internal::Span<Real> LayoutOf(const Shape& shape, Form form) {
  const auto matrix = [&](int32 rows, int32 cols) {
    return internal::Span<Real>{nullptr, rows, cols, cols + std::min(shape.margin, cols)};
  };
  const auto vector = [](int32 dim) { return internal::VectorSpan<Real>(nullptr, dim, nullptr); };
  const int32 side = static_cast<int32>(std::sqrt(static_cast<double>(shape.Elements())));
  const int32 groups = shape.cols / shape.group, cells = shape.cols / 5;
  switch (form) {
    case kFlipped:
      return matrix(shape.cols, shape.rows);
    case kSquare:
      return matrix(side, side);
    case kGrouped:
      return matrix(shape.rows, groups * shape.group);
    case kPerGroup:
      return matrix(shape.rows, groups);
    case kGates:
      return matrix(shape.rows, 5 * cells);
    case kCellPairs:
      return matrix(shape.rows, 2 * cells);
    case kPeepholes:
      return matrix(3, cells);
    case kPerRow:
      return vector(shape.rows);
    case kPerCol:
      return vector(shape.cols);
    case kFlat:
      return vector(static_cast<int32>(shape.Elements()));
    default:
      return matrix(shape.rows, shape.cols);
  }
}

/// Memory moves in sectors of 32 bytes, so a narrow view cannot move its own elements alone.
inline double LeastBytes(int64 start, int64 rows, int64 row_bytes, int64 stride_bytes,
                         bool in_order) {
  constexpr int64 kSector = 32, kRowsInPeriod = 8;
  int64 sectors = 0;
  for (int64 row = 0; row < kRowsInPeriod; ++row)
    sectors += ((start + row * stride_bytes) % kSector + row_bytes + kSector - 1) / kSector;
  const int64 touched = rows * sectors * kSector / kRowsInPeriod;
  return static_cast<double>(in_order ? std::min(touched, rows * stride_bytes) : touched);
}

template <class Real>
class Buffers {
 public:
  explicit Buffers(const std::vector<Shape>& shapes) {
    int64 capacity = 0;
    for (const Shape& shape : shapes) {
      if (shape.is_double != std::is_same_v<Real, double>) continue;
      for (int form = 0; form < kForms; ++form) {
        const auto layout = LayoutOf<Real>(shape, static_cast<Form>(form));
        capacity = std::max(capacity, std::max(shape.input_offset, shape.output_offset) +
                                          int64{layout.rows} * layout.stride);
      }
    }
    for (auto& buffer : buffers_) buffer.Resize(static_cast<int32>(capacity));
    CuRand<Real> rand(1);
    rand.RandGaussian(&buffers_[kNormal]);
    rand.RandUniform(&buffers_[kChances], 0.05, 0.95);
    rand.RandUniform(&buffers_[kPositive], 0.5, 1.5);
  }

  CuSubVector<Real> Part(Role role, int64 offset, int32 length) const {
    return buffers_[role].Range(static_cast<int32>(offset), length);
  }

  CuRand<Real> tausworthe{1}, philox{1, RandEngine::kPhilox};

 private:
  std::array<CuVector<Real>, kRoles> buffers_;
};

/// One call on one shape, while its operands are made.
template <class Real>
struct Case {
  const Shape& shape;
  Buffers<Real>& buffers;
  Traffic traffic = {};

  internal::Span<Real> Take(Role role, Form form) {
    internal::Span<Real> span = LayoutOf<Real>(shape, form);
    if (span.Empty()) throw ShapeDoesNotSuit{};
    const int64 offset = role < kWritten ? shape.input_offset : shape.output_offset;
    CuSubVector<Real> memory = buffers.Part(role, offset, span.rows * span.stride);
    if (role == kUpdated) memory.CopyFromVec(buffers.Part(kNormal, offset, memory.Dim()));
    span.data = memory.Data();
    span.device = SpanOf(memory).device;
    constexpr int64 kSize = sizeof(Real);
    const double bytes = LeastBytes(offset * kSize, span.rows, span.cols * kSize,
                                    span.stride * kSize, form != kShuffled);
    if (role < kWritten || role == kUpdated) traffic.read += bytes;
    if (role >= kWritten) traffic.written += bytes;
    return span;
  }
};

template <class Real, Role kRole, Form kForm = kWhole>
struct MatrixOperand : CuSubMatrix<Real> {
  explicit MatrixOperand(Case<Real>* c) : CuSubMatrix<Real>(c->Take(kRole, kForm)) {}
};

template <class Real, Role kRole, Form kForm>
struct VectorOperand : CuSubVector<Real> {
  explicit VectorOperand(Case<Real>* c) : CuSubVector<Real>(c->Take(kRole, kForm)) {}
};

template <class Real, RandEngine kEngine>
struct GeneratorOperand {
  explicit GeneratorOperand(Case<Real>* c)
      : rand_(kEngine == RandEngine::kPhilox ? &c->buffers.philox : &c->buffers.tausworthe) {}
  CuRand<Real>* operator->() const { return rand_; }

 private:
  CuRand<Real>* rand_;
};

/// A permutation of the rows or of the columns.
template <class Real, Form kForm>
struct Order : CuArray<int32> {
  explicit Order(Case<Real>* c) : CuArray(LayoutOf<Real>(c->shape, kForm).cols, kUndefined) {
    c->buffers.philox.RandPermutation(this);
    c->traffic.read += 4.0 * Dim();
  }
};

/// Room for a column's number in each row.
template <class Real>
struct Picks : CuArray<int32> {
  explicit Picks(Case<Real>* c) : CuArray(c->shape.rows, kUndefined) {
    c->traffic.written += 4.0 * Dim();
  }
};

template <class Real>
struct SparsePermutation : CuSparseMatrix<Real> {
  explicit SparsePermutation(Case<Real>* c) {
    // The host builds it, which would take seconds for more rows.
    if (c->shape.rows > 1 << 20) throw ShapeDoesNotSuit{};
    CuSparseMatrix<Real>(Order<Real, kPerRow>(c), c->shape.rows).Swap(this);
    c->traffic.read += (4.0 + sizeof(Real)) * c->shape.rows;
  }
};

/// One for each column, so that an element takes like work at all widths. The named case has 10^6.
template <class Real>
struct Trials {
  explicit Trials(Case<Real>* c) : n(c->shape.only_call.empty() ? c->shape.cols : 1000000) {}
  int32 n;
};

/// Statistics under which no cell of an LSTM needs repair.
template <class Real>
struct SelfRepair {
  explicit SelfRepair(Case<Real>* c) {
    if (c->shape.cols < 5) throw ShapeDoesNotSuit{};
    slope_sums.Resize(5, c->shape.cols / 5, kUndefined);
    slope_sums.Set(1);
    settings.Set(0.05);
    c->traffic.read += static_cast<double>(slope_sums.SizeInBytes());
  }

  CuMatrix<double> slope_sums;
  CuVector<Real> settings{10};
};

}  // namespace kaldi::bench
