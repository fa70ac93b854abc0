// Where a reader gathers values until it knows that they are whole.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iosfwd>
#include <utility>

#include "base/basic-io.h"
#include "matrix/device.h"

namespace kaldi::internal {

/// As std::vector, but new elements are not set, and a matrix can take the memory over.
template <class T>
class HostValues {
 public:
  T* data() const { return buffer_.As<T>(); }
  int64 size() const { return size_; }

  void reserve(int64 capacity) {
    if (capacity <= capacity_) return;
    Buffer larger("Read", CpuDevice(), {1, capacity}, sizeof(T));
    std::copy_n(data(), size_, larger.As<T>());
    buffer_ = std::move(larger);
    capacity_ = capacity;
  }
  void resize(int64 size) {
    reserve(size);
    size_ = size;
  }
  void push_back(T value) {
    if (size_ == capacity_) reserve(std::max<int64>(2 * size_, 1024));
    data()[size_++] = value;
  }

  /// Spare room is a waste only in a small block: the pages of a large one were never touched.
  bool IsWorthKeeping() const { return size_ > 0 && (size_ == capacity_ || size_ >= 1 << 16); }
  Buffer Release() { return std::exchange(*this, {}).buffer_; }

 private:
  Buffer buffer_;
  int64 size_ = 0, capacity_ = 0;
};

/// A vector is one row.
template <class Real>
struct DenseValues {
  int32 rows = 0, cols = 0;
  HostValues<Real> values;

  Span<Real> View(bool is_vector = false) const {
    return {values.data(), rows, cols, cols, &CpuDevice(), is_vector};
  }
};

[[noreturn]] void ThrowTooLargeForFloat(double value, int64 index);

/// The value at `index` of an object, as a Real. Throws if that would make it infinite.
template <class Real, class Stored>
Real CheckedCast(Stored value, int64 index) {
  const auto cast = static_cast<Real>(value);
  if (std::isinf(cast) && !std::isinf(value)) ThrowTooLargeForFloat(value, index);
  return cast;
}

/// Reads `count` raw values of type Stored, and gives convert(value, index) for each.
template <class Real, class Stored, class Convert>
HostValues<Real> ReadConverted(std::istream& is, int64 count, const Convert& convert) {
  HostValues<Real> values;
  std::array<Stored, 4096> part;
  for (int64 done = 0; done < count;) {
    if (done == values.size()) values.resize(BackedCount(is, sizeof(Stored), done, count));
    const int64 length = std::min<int64>(values.size() - done, part.size());
    ReadRawPart(is, part.data(), sizeof(Stored), done, done + length, count);
    Real* to = values.data() + done;
    for (int64 i = 0; i < length; ++i) to[i] = convert(part[i], done + i);
    done += length;
  }
  return values;
}

}  // namespace kaldi::internal
