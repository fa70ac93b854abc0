// numpy.matmul, as calls of AddMatMat and AddMatMatBatched.
#include "cudamatrix/cu-matrix.h"
#include "python/native/module.h"
#include "python/native/tensor.h"

namespace kaldi::python {
namespace {

/// An array as a stack of matrices. A vector lacks the axis of the rows, or that of the columns.
class Stack {
 public:
  Stack(const Tensor& array, bool has_rows, bool has_cols) : array_(array), rank_(array.Rank()) {
    if (has_cols) across_ = AxisAt(--rank_);
    if (has_rows) down_ = AxisAt(--rank_);
  }

  /// A transposed view is read as the matrix that is stored.
  MatrixTransposeType Trans() const {
    return array_.Part(0, down_, across_).IsTarget() ? kNoTrans : kTrans;
  }
  bool IsFactor() const { return Stored(Trans(), 0).IsTarget(); }

  int64 NumMatrices() const {
    int64 count = 1;
    for (int32 axis = 0; axis < rank_; ++axis) count *= array_.Length(axis);
    return count;
  }

  /// Those that broadcasting gives to `count` matrices of `result`.
  template <class Real>
  std::vector<CuSubMatrix<Real>> MatricesFor(const Stack& result, int64 first, int64 count) const {
    const MatrixTransposeType trans = Trans();
    std::vector<CuSubMatrix<Real>> matrices;
    matrices.reserve(count);
    for (int64 index = first; index < first + count; ++index) {
      int64 offset = 0, rest = index;
      for (int32 back = 1; back <= rank_; ++back) {
        const int64 length = result.array_.Length(result.rank_ - back);
        const Tensor::Axis own = AxisAt(rank_ - back);
        offset += own.length > 1 ? rest % length * own.stride : 0;
        rest /= length;
      }
      matrices.emplace_back(Stored(trans, offset).AsSpan<Real>());
    }
    return matrices;
  }

  /// All the rows as one matrix, if they are evenly spaced and are not stored as columns.
  std::optional<Stack> Joined() const {
    Stack joined = *this;
    for (; joined.rank_ > 0; --joined.rank_) {
      const Tensor::Axis outer = AxisAt(joined.rank_ - 1);
      Tensor::Axis& down = joined.down_;
      if (down.length == 1) down.stride = outer.stride;
      if (outer.length > 1 && outer.stride != down.stride * down.length) return std::nullopt;
      down.length *= outer.length;
    }
    const bool fits = joined.down_.length <= INT32_MAX && joined.Trans() == kNoTrans;
    return fits ? std::optional(joined) : std::nullopt;
  }

 private:
  Tensor::Axis AxisAt(int32 axis) const { return {array_.Length(axis), array_.Stride(axis)}; }
  Tensor Stored(MatrixTransposeType trans, int64 offset) const {
    return trans == kTrans ? array_.Part(offset, across_, down_)
                           : array_.Part(offset, down_, across_);
  }

  const Tensor& array_;
  int32 rank_;  ///< Without the matrices' own axes.
  Tensor::Axis down_, across_;
};

template <class Real>
std::vector<CuSubMatrix<Real>*> AddressesOf(std::vector<CuSubMatrix<Real>>& matrices) {
  std::vector<CuSubMatrix<Real>*> addresses(matrices.size());
  for (size_t i = 0; i < matrices.size(); ++i) addresses[i] = &matrices[i];
  return addresses;
}

template <class Real>
void MultiplyStacks(const Stack& a, const Stack& b, const Stack& result) {
  constexpr int64 kMostAtOnce = 1 << 14;
  const int64 total = result.NumMatrices();
  for (int64 first = 0; first < total; first += kMostAtOnce) {
    const int64 count = std::min(kMostAtOnce, total - first);
    auto left = a.MatricesFor<Real>(result, first, count),
         right = b.MatricesFor<Real>(result, first, count),
         y = result.MatricesFor<Real>(result, first, count);
    if (count == 1) {
      y[0].AddMatMat(1, left[0], a.Trans(), right[0], b.Trans(), 0);
    } else {
      AddMatMatBatched<Real>(1, AddressesOf(y), AddressesOf(left), a.Trans(), AddressesOf(right),
                             b.Trans(), 0);
    }
    internal::ThrowIfInterrupted();
  }
}

template <class Real>
void MultiplyAs(const Tensor& a, const Tensor& b, const Tensor& result) {
  if (a.Size() == 0) return CuSubMatrix<Real>(result.Flattest()->AsSpan<Real>()).SetZero();
  const bool has_rows = a.Rank() > 1, has_cols = b.Rank() > 1;
  const Stack left(a, has_rows, true), right(b, true, has_cols), y(result, has_rows, has_cols);
  // One tall product is quicker than a batch that shares its right factor.
  const std::optional<Stack> tall = left.Joined(), tall_result = y.Joined();
  if (b.Rank() <= 2 && tall && tall_result) return MultiplyStacks<Real>(*tall, right, *tall_result);
  MultiplyStacks<Real>(left, right, y);
}

/// Python has settled the shapes, the types and the strides. The result is not empty.
void Multiply(const Tensor& a, const Tensor& b, const Tensor& result) {
  Run(result.ItsPlace(),
      [&] { WithRealOf(result, [&]<class Real>(Real) { MultiplyAs<Real>(a, b, result); }); });
}

}  // namespace

void BindMatmul(nb::module_& module) {
  module.def("is_factor", [](const Tensor& x) { return Stack(x, x.Rank() > 1, true).IsFactor(); });
  module.def("matmul", Multiply);
}

}  // namespace kaldi::python
