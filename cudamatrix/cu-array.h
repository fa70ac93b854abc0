// Arrays of plain values, such as indexes, on the selected device.
#pragma once

#include <type_traits>
#include <utility>
#include <vector>

#include "cudamatrix/cu-common.h"
#include "matrix/checks.h"
#include "matrix/device.h"
#include "matrix/vector-members.h"

namespace kaldi {

/// What functions take: a CuArray or a CuSubArray.
template <class T>
class CuArrayBase {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  MatrixIndexT Dim() const { return span_.cols; }
  T* Data() { return span_.data; }
  const T* Data() const { return span_.data; }
  bool IsOnGpu() const { return internal::IsOnGpu(span_.device); }

  void SetZero() {
    if (Dim() > 0) span_.device->SetZero(span_.data, Dim() * sizeof(T));
  }
  void Set(const T& value) { CopyFromVec(std::vector<T>(Dim(), value)); }

  /// The source has Dim() elements.
  void CopyFromVec(const std::vector<T>& source) { CopyFrom("CopyFromVec", SpanOfVector(source)); }
  void CopyFromArray(const CuArrayBase& source) { CopyFrom("CopyFromArray", source.span_); }

  /// Resizes `target`.
  void CopyToVec(std::vector<T>* target) const {
    target->resize(Dim());
    CopyToHost(target->data());
  }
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
    if (IsOnGpu() == internal::IsOnGpu(source.device)) internal::CheckSeparate(call, span_, source);
    internal::CopyBytes(span_, source);
  }

  internal::Span<T> span_;
};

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

  CuArray& operator=(CuArray other) noexcept {
    Swap(&other);
    return *this;
  }
  CuArray& operator=(const std::vector<T>& source) {
    CopyFromVec(source);
    return *this;
  }

  /// kCopyData keeps the elements that still fit, and zeroes the rest.
  void Resize(MatrixIndexT dim, MatrixResizeType contents = kSetZero) {
    internal::CheckLength("CuArray::Resize", dim);
    if (dim == this->Dim()) {
      if (contents == kSetZero) this->SetZero();
      return;
    }
    CuArray resized;
    resized.buffer_ = {
        "CuArray::Resize", internal::CuFamily::DeviceForNewObjects(), {1, dim}, sizeof(T)};
    resized.span_ =
        internal::VectorSpan(resized.buffer_.template As<T>(), dim, resized.buffer_.Owner());
    if (contents != kUndefined) resized.SetZero();
    if (contents == kCopyData) {
      const int32 kept = dim < this->Dim() ? dim : this->Dim();
      internal::CopyBytes(PartOf(resized.span_, 0, kept), PartOf(this->span_, 0, kept));
    }
    Swap(&resized);
  }
  void Destroy() { Resize(0); }

  /// These take the source's size.
  void CopyFromVec(const std::vector<T>& source) { Assign(this->SpanOfVector(source)); }
  void CopyFromArray(const CuArrayBase<T>& source) { Assign(SpanOf(source)); }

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

/// A window onto memory that something else owns.
template <class T>
class CuSubArray : public CuArrayBase<T> {
 public:
  CuSubArray(const CuArrayBase<T>& array, MatrixIndexT offset, MatrixIndexT dim)
      : CuArrayBase<T>(PartOf(SpanOf(array), offset, dim)) {}
  /// Wraps the caller's memory, which may be GPU memory once a GPU is selected.
  CuSubArray(const T* data, MatrixIndexT dim)
      : CuArrayBase<T>(internal::CallersVector<internal::CuFamily>(data, dim)) {}
};

}  // namespace kaldi
