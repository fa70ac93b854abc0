#include "matrix/checks.h"

#include <cstdint>
#include <limits>
#include <ostream>
#include <sstream>

#include "base/kaldi-error.h"
#include "matrix/device.h"

namespace kaldi::internal {
namespace {

// Rows of bytes in the address space.
struct Footprint {
  explicit Footprint(const Layout& layout)
      : begin(reinterpret_cast<std::intptr_t>(layout.data)),
        width(layout.cols * layout.element_bytes),
        pitch(layout.stride * layout.element_bytes),
        rows(layout.rows) {
    if (pitch >= width) return;
    pitch = width = End() - begin;  // Rows that share elements make one run.
    rows = 1;
  }

  int64 End() const { return begin + (rows - 1) * pitch + width; }

  bool Meets(int64 run_begin, int64 run_end) const {
    const int64 row = run_begin < begin + width ? 0 : (run_begin - begin - width) / pitch + 1;
    return row < rows && begin + row * pitch < run_end;
  }

  int64 begin, width, pitch, rows;
};

}  // namespace

bool Overlap(const Layout& first, const Layout& second) {
  if (first.data == nullptr || second.data == nullptr || first.device == nullptr ||
      second.device == nullptr)
    return false;
  const Footprint a(first), b(second);
  if (a.End() <= b.begin || b.End() <= a.begin) return false;
  const auto row_meets_b = [&](int64 row) {
    return b.Meets(a.begin + row * a.pitch, a.begin + row * a.pitch + a.width);
  };
  if (a.pitch == b.pitch) {
    // Column ranges of one matrix interleave. If any rows meet, the first row of one of them does.
    return row_meets_b(0) || a.Meets(b.begin, b.begin + b.width);
  }
  for (int64 row = 0; row < a.rows; ++row) {
    if (row_meets_b(row)) return true;
  }
  return false;
}

std::ostream& operator<<(std::ostream& os, const Layout& layout) {
  if (layout.is_vector) return os << "a vector of length " << layout.cols;
  return os << (layout.transposed ? "the transpose of a " : "a ") << layout.rows << " x "
            << layout.cols << " matrix";
}

void CheckSameShape(const char* call, const Layout& a, const Layout& b) {
  if (a.Shape().rows != b.Shape().rows || a.Shape().cols != b.Shape().cols) {
    CUMATRIX_THROW << call << ": the shapes differ: " << a << " and " << b;
  }
}

void CheckSameDevice(const char* call, const Layout& a, const Layout& b) {
  if (a.device == b.device || a.device == nullptr || b.device == nullptr) return;
  if (AreSameDevice(a.device, b.device)) return;
  CUMATRIX_THROW << call << ": mixed devices: " << a << " is on " << a.device->Name() << " and "
                 << b << " is on " << b.device->Name()
                 << "; choose the device before allocating, or copy one of them";
}

void CheckSeparate(const char* call, const Layout& target, const Layout& source) {
  CheckSameDevice(call, target, source);
  if (Overlap(target, source)) {
    CUMATRIX_THROW << call << ": " << target << " and " << source
                   << " overlap in memory; copy one of them first";
  }
}

bool AreSameElements(const Layout& a, const Layout& b) {
  return a.data == b.data && a.element_bytes == b.element_bytes && a.transposed == b.transposed &&
         a.rows == b.rows && a.cols == b.cols && (a.rows <= 1 || a.stride == b.stride);
}

void CheckElementwise(const char* call, const Layout& target, const Layout& source) {
  CheckSameShape(call, target, source);
  if (!AreSameElements(target, source)) CheckSeparate(call, target, source);
}

void CheckFits(Axis axis, const char* call, const Layout& matrix, const Layout& vector) {
  if (vector.cols != (axis == Axis::kRows ? matrix.Shape().rows : matrix.Shape().cols)) {
    CUMATRIX_THROW << call << ": " << matrix << " needs one element per "
                   << (axis == Axis::kRows ? "row" : "column") << ", not " << vector;
  }
}

void CheckOnePer(Axis axis, const char* call, const Layout& matrix, const Layout& vector) {
  CheckFits(axis, call, matrix, vector);
  CheckSeparate(call, matrix, vector);
}

void ThrowRowsShared(int32 cols, int32 stride) {
  CUMATRIX_THROW << "a view whose stride " << stride << " is less than its " << cols
                 << " columns can only be read, and not by a product; copy it first";
}

void CheckChain(const char* call, std::initializer_list<Layout> factors, const Layout& result) {
  bool fits = true;
  int64 side = result.Shape().rows;
  for (const Layout& factor : factors) {
    CheckSameDevice(call, result, factor);
    fits = fits && factor.Shape().rows == side;
    side = factor.Shape().cols;
  }
  if (fits && side == result.Shape().cols) return;
  std::ostringstream product;
  for (const Layout& factor : factors) {
    product << (&factor == factors.begin() ? "" : " times ") << factor;
  }
  CUMATRIX_THROW << call << ": " << product.str() << " does not give " << result;
}

void CheckSquare(const char* call, const Layout& matrix) {
  if (matrix.rows != matrix.cols) CUMATRIX_THROW << call << ": " << matrix << " is not square";
}

void ThrowMisfit(const char* call, const Layout& a, const Layout& b, const char* rule) {
  CUMATRIX_THROW << call << ": " << a << " and " << b << " do not fit: " << rule;
}

void CheckMatrixSize(const char* call, int32 rows, int32 cols) {
  if (rows < 0 || cols < 0 || (rows == 0) != (cols == 0)) {
    CUMATRIX_THROW << call << ": a matrix cannot be " << rows << " x " << cols
                   << "; both sides must be positive, or both 0";
  }
}

void CheckLength(const char* call, int64 length) {
  if (length < 0 || length > std::numeric_limits<int32>::max()) {
    CUMATRIX_THROW << call << ": the length must be from 0 to 2^31 - 1, not " << length;
  }
}

void CheckPointer(const void* data, int32 cols, int32 stride) {
  if (data == nullptr && cols > 0) CUMATRIX_THROW << "a view of a pointer: the pointer is null";
  if (stride < 0) CUMATRIX_THROW << "a view of a pointer: the stride " << stride << " is negative";
}

void CheckRange(const char* call, const char* unit, int64 offset, int64 count, int64 size) {
  if (offset < 0 || count < 0 || offset + count > size) {
    CUMATRIX_THROW << call << ": cannot take " << count << ' ' << unit << " from offset " << offset
                   << " of " << size;
  }
}

void ThrowBadIndex(const char* unit, int32 index, int32 size) {
  CUMATRIX_THROW << "index " << index << " is out of range for " << size << ' ' << unit;
}

}  // namespace kaldi::internal
