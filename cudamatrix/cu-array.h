// Arrays of plain values, such as indexes, on the selected device.
#pragma once

#include <algorithm>
#include <ostream>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/basic-io.h"
#include "base/kaldi-error.h"
#include "cudamatrix/cu-common.h"
#include "cudamatrix/cu-device.h"
#include "cudamatrix/cu-kernels.h"
#include "matrix/kaldi-vector.h"
#include "matrix/views.h"

namespace kaldi {
namespace internal {

/// Arrays of indexes are worked on where they live. Other types go through the host.
struct IndexArray {
  Span<int32> span;
  void Set(int32 value) const;
  void Add(int32 value) const;
  void Sequence(int32 first) const;
  int32 Min() const;
  int32 Max() const;
};

}  // namespace internal

/// The base class of CuArray and CuSubArray, and so the type that functions take. An array holds
/// values that can be copied as bytes, such as indexes, on the selected device.
///
/// Arithmetic on `int32` runs on the device. For other types it passes through the host, a piece at
/// a time.
template <class T>
class CuArrayBase {
  static_assert(std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>);

 public:
  /// The number of elements.
  MatrixIndexT Dim() const { return span_.cols; }
  /// A pointer to the first element, in the memory of the array's device.
  T* Data() { return span_.data; }
  const T* Data() const { return span_.data; }
  /// Whether the elements are in GPU memory.
  bool IsOnGpu() const { return internal::IsOnGpu(span_.device); }
  /// The number of the GPU that holds the elements, or -1 for the CPU.
  int32 GpuId() const { return internal::GpuIdOf(span_.device); }

  /// Sets every byte to 0.
  void SetZero() {
    if (Dim() > 0) span_.device->SetZero(span_.data, Dim() * sizeof(T));
  }
  /// Sets every element to `value`.
  void Set(const T& value) {
    if constexpr (kIsIndex) {
      internal::IndexArray{span_}.Set(value);
    } else {
      UpdateOnHost(false, [&](T& element, int32) { element = value; });
    }
  }
  /// Adds `value` to every element.
  void Add(const T& value) {
    if constexpr (kIsIndex) {
      internal::IndexArray{span_}.Add(value);
    } else {
      UpdateOnHost(true, [&](T& element, int32) { element += value; });
    }
  }
  /// Sets element i to `first + i`.
  void Sequence(T first) {
    if constexpr (kIsIndex) {
      internal::IndexArray{span_}.Sequence(first);
    } else {
      UpdateOnHost(false, [&](T& element, int32 i) { element = first + i; });
    }
  }

  /// The smallest or largest element. They throw if the array is empty.
  T Min() const { return Extreme("CuArray::Min", false); }
  T Max() const { return Extreme("CuArray::Max", true); }

  /// Copies from a source that has Dim() elements.
  void CopyFromVec(const std::vector<T>& source) { CopyFrom("CopyFromVec", SpanOfVector(source)); }
  void CopyFromArray(const CuArrayBase& source) { CopyFrom("CopyFromArray", source.span_); }

  /// Resizes `target`, and copies the elements into it.
  void CopyToVec(std::vector<T>* target) const {
    target->resize(Dim());
    CopyToHost(target->data());
  }
  /// Copies the elements to host memory that has room for Dim() of them.
  void CopyToHost(T* target) const {
    internal::CopyBytes(internal::HostSpan(target, Dim()), span_);
  }

  friend const internal::Span<T>& SpanOf(const CuArrayBase& array) { return array.span_; }

  CuArrayBase& operator=(const CuArrayBase&) = delete;

 protected:
  explicit CuArrayBase(const internal::Span<T>& span) : span_(span) {}
  CuArrayBase(const CuArrayBase&) = default;
  ~CuArrayBase() = default;

  static internal::Span<T> SpanOfVector(const std::vector<T>& vector) {
    internal::CheckLength("CuArray", static_cast<int64>(vector.size()));
    return internal::HostSpan(vector.data(), static_cast<int32>(vector.size()));
  }

  void CopyFrom(const char* call, const internal::Span<T>& source) {
    internal::CheckSameShape(call, span_, source);
    if (source.data == span_.data) return;
    if (internal::AreSameDevice(span_.device, source.device))
      internal::CheckSeparate(call, span_, source);
    internal::CopyBytes(span_, source);
  }

  internal::Span<T> span_;

 private:
  static constexpr bool kIsIndex = std::is_same_v<T, int32>;

  /// Calls use(a piece of the array, room for it on the host, its offset).
  template <class Use>
  void ForEachPiece(const Use& use) const {
    constexpr int32 kPieceLength = 1 << 16;
    std::vector<T> room(std::min(Dim(), kPieceLength));
    for (int32 offset = 0, length = 0; offset < Dim(); offset += length) {
      length = std::min(Dim() - offset, kPieceLength);
      use(PartOf(span_, offset, length), internal::HostSpan(room.data(), length), offset);
    }
  }

  template <class Update>
  void UpdateOnHost(bool reads, const Update& update) {
    ForEachPiece([&](const auto& piece, const auto& host, int32 offset) {
      if (reads) internal::CopyBytes(host, piece);
      for (int32 i = 0; i < host.cols; ++i) update(host.data[i], offset + i);
      internal::CopyBytes(piece, host);
    });
  }

  T Extreme(const char* call, bool greatest) const {
    if (Dim() == 0) CUMATRIX_THROW << call << ": the array is empty";
    if constexpr (kIsIndex) {
      return greatest ? internal::IndexArray{span_}.Max() : internal::IndexArray{span_}.Min();
    } else {
      T best{};
      ForEachPiece([&](const auto& piece, const auto& host, int32 offset) {
        internal::CopyBytes(host, piece);
        if (offset == 0) best = host.data[0];
        for (int32 i = 0; i < host.cols; ++i)
          best = greatest ? std::max(best, host.data[i]) : std::min(best, host.data[i]);
      });
      return best;
    }
  }
};

/// An array that owns its memory.
template <class T>
class CuArray : public CuArrayBase<T> {
 public:
  CuArray() noexcept : CuArrayBase<T>(internal::VectorSpan<T>(nullptr, 0, nullptr)) {}
  explicit CuArray(MatrixIndexT dim, MatrixResizeType contents = kSetZero) : CuArray() {
    Resize(dim, contents);
  }
  explicit CuArray(const std::vector<T>& source) : CuArray() { CopyFromVec(source); }
  CuArray(const CuArray& other) : CuArray() { CopyFromArray(other); }
  CuArray(CuArray&& other) noexcept : CuArray() { Swap(&other); }

  /// Copies, and takes the source's size. As in Kaldi, the array keeps its memory if its size does
  /// not change.
  CuArray& operator=(const CuArray& other) {
    if (this != &other) CopyFromArray(other);
    return *this;
  }
  CuArray& operator=(const std::vector<T>& source) {
    CopyFromVec(source);
    return *this;
  }

  /// Changes the size. `kCopyData` keeps the elements that still fit, and zeroes the rest.
  void Resize(MatrixIndexT dim, MatrixResizeType contents = kSetZero) {
    internal::CheckLength("CuArray::Resize", dim);
    if (dim == this->Dim()) {
      if (contents == kSetZero) this->SetZero();
      return;
    }
    CuArray resized;
    resized.buffer_ = {
        "CuArray::Resize", internal::CuTraits::DeviceForNewObjects(), {1, dim}, sizeof(T)};
    resized.span_ =
        internal::VectorSpan(resized.buffer_.template As<T>(), dim, resized.buffer_.Owner());
    if (contents != kUndefined) resized.SetZero();
    if (contents == kCopyData) {
      const int32 kept = dim < this->Dim() ? dim : this->Dim();
      internal::CopyBytes(PartOf(resized.span_, 0, kept), PartOf(this->span_, 0, kept));
    }
    Swap(&resized);
  }
  /// Frees the memory, and leaves the array empty.
  void Destroy() { Resize(0); }

  /// Copies, and takes the source's size.
  void CopyFromVec(const std::vector<T>& source) { Assign(this->SpanOfVector(source)); }
  void CopyFromArray(const CuArrayBase<T>& source) { Assign(SpanOf(source)); }

  /// Reads or writes an array of integers, in the format of WriteIntegerVector.
  void Read(std::istream& is, bool binary) {
    std::vector<T> values;
    ReadIntegerVector(is, binary, &values);
    CopyFromVec(values);
  }
  void Write(std::ostream& os, bool binary) const {
    std::vector<T> values;
    this->CopyToVec(&values);
    WriteIntegerVector(os, binary, values);
  }

  /// Exchanges contents, without copying.
  void Swap(CuArray* other) noexcept {
    std::swap(this->span_, other->span_);
    std::swap(buffer_, other->buffer_);
  }

 private:
  void Assign(const internal::Span<T>& source) {
    if (source.cols == this->Dim()) return this->CopyFrom("CuArray", source);
    CuArray copy(source.cols, kUndefined);  // The source may be a view of this array.
    copy.CopyFrom("CuArray", source);
    Swap(&copy);
  }

  internal::Buffer buffer_;
};

/// A view of part of an array, or of your own memory. It owns nothing.
template <class T>
class CuSubArray : public CuArrayBase<T> {
 public:
  CuSubArray(const CuArrayBase<T>& array, MatrixIndexT offset, MatrixIndexT dim)
      : CuArrayBase<T>(PartOf(SpanOf(array), offset, dim)) {}
  /// Wraps your own memory, which may be GPU memory once a GPU is selected.
  CuSubArray(const T* data, MatrixIndexT dim)
      : CuArrayBase<T>(
            internal::CallersVector(data, dim, internal::CuTraits::DeviceHolding(data))) {}
};

/// Prints the elements between square brackets.
template <class T>
std::ostream& operator<<(std::ostream& os, const CuArrayBase<T>& array) {
  std::vector<T> values;
  array.CopyToVec(&values);
  os << '[';
  for (const T& value : values) os << ' ' << value;
  return os << " ]\n";
}

}  // namespace kaldi
