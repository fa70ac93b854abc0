#include "bin/support/cost-file.h"

#include "base/interruption.h"
#include "cudamatrix/memory-check.h"
#include "util/formats/raw-array.h"

namespace kaldi::tool {

CostFile::CostFile(const std::string& rxfilename, const ArrayReadOptions& options)
    : name_(PrintableRxfilename(rxfilename)), plain_(PlainArrayFile::Open(rxfilename)) {
  if (!plain_) whole_ = ReadArray(rxfilename, options);
  shape_ = plain_ ? plain_->Shape() : whole_.shape;
}

void CostFile::ExpectAxes(size_t axes, bool is_stacked, const char* wanted) {
  if (is_stacked && shape_[1] > 0 && shape_[1] <= INT32_MAX) {
    const int64 side = shape_[1], rows_each = axes == 3 ? side : side * side;
    if (const int64 count = shape_[0] / rows_each; count * rows_each == shape_[0]) {
      shape_.assign(axes, side);
      shape_[0] = count;
    }
  }
  if (shape_.size() != axes || shape_.back() == 0 ||
      !std::equal(shape_.begin() + 2, shape_.end(), shape_.begin() + 1) ||
      std::ranges::max(shape_) >= INT32_MAX)
    CUMATRIX_THROW << name_ << ": expected " << wanted << ", found " << ShapeText(shape_)
                   << " values";
}

template <class Real>
CuMatrix<Real> CostFile::Take(Stripe stripe) {
  constexpr int32 kValuesAtOnce = 1 << 19;
  const auto side = static_cast<int32>(shape_.back());
  const int64 rows_each = shape_.size() == 3 ? side : int64{side} * side;
  const int64 rows = stripe.count * rows_each;
  if (rows == 0) return {};
  if (rows > INT32_MAX) {
    CUMATRIX_THROW << name_ << ": (K - 2) N^2 may be 2^31 - 1 at most for each rank, not " << rows;
  }
  CheckMemory(CuTraits::DeviceForNewObjects(), static_cast<double>(rows) * side * sizeof(Real),
              name_);
  CuMatrix<Real> part(static_cast<int32>(rows), side, kUndefined);
  const int64 first = stripe.first * rows_each * side;
  if (!plain_) {
    part.CopyFromMat(SubMatrix<Real>(whole_.As<Real>().Data() + first, part.NumRows(), side, side));
    whole_ = {};
    return part;
  }
  const int32 step = std::clamp(kValuesAtOnce / side, 1, part.NumRows());
  Vector<Real> staged(part.IsOnGpu() ? step * side : 0, kUndefined);
  for (int32 done = 0, count = 0; done < part.NumRows(); done += count) {
    count = std::min(step, part.NumRows() - done);
    SubVector<Real> values(part.IsOnGpu() ? staged.Data() : part.RowData(done), count * side);
    plain_->Read(first + int64{done} * side, &values);
    if (part.IsOnGpu()) part.RowRange(done, count).CopyRowsFromVec(values);
    ThrowIfInterrupted();
  }
  return part;
}
template CuMatrix<float> CostFile::Take(Stripe);
template CuMatrix<double> CostFile::Take(Stripe);

}  // namespace kaldi::tool
