#include "bin/support/cost-file.h"

#include "bin/support/read-part.h"
#include "cudamatrix/memory-check.h"
#include "util/formats/raw-array.h"

namespace kaldi::tool {

CostFile::CostFile(const std::string& rxfilename, const ArrayReadOptions& options)
    : file_(rxfilename, options), shape_(file_.Shape()) {}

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
    CUMATRIX_THROW << Name() << ": expected " << wanted << ", found " << ShapeText(shape_)
                   << " values";
}

template <class Real>
CuMatrix<Real> CostFile::Take(Stripe stripe) {
  const auto side = static_cast<int32>(shape_.back());
  const int64 rows_each = shape_.size() == 3 ? side : int64{side} * side;
  const int64 rows = stripe.count * rows_each;
  if (rows == 0) return {};
  if (rows > INT32_MAX) {
    CUMATRIX_THROW << Name() << ": (K - 2) N^2 may be 2^31 - 1 at most for each rank, not " << rows;
  }
  CheckMemory(CuTraits::DeviceForNewObjects(), static_cast<double>(rows) * side * sizeof(Real),
              Name());
  CuMatrix<Real> part(static_cast<int32>(rows), side, kUndefined, kStrideEqualNumCols);
  const int32 most_rows = INT32_MAX / side;  // Of a vector.
  for (int32 done = 0, count = 0; done < part.NumRows(); done += count) {
    count = std::min(most_rows, part.NumRows() - done);
    CuSubVector<Real> values(part.RowData(done), count * side);
    ReadPart(&file_, (stripe.first * rows_each + done) * side, &values);
  }
  file_.Close();
  return part;
}
template CuMatrix<float> CostFile::Take(Stripe);
template CuMatrix<double> CostFile::Take(Stripe);

}  // namespace kaldi::tool
