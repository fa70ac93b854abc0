// Holders say how the objects of a table are read and written. Kaldi's protocol has Read, Write and
// ExtractRange return false on failure. These throw instead, with the cause.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/kaldi-utils.h"
#include "matrix/htk-io.h"
#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"
#include "matrix/sparse-matrix.h"
#include "util/formats/lists.h"
#include "util/kaldi-io.h"
#include "util/ranges.h"
#include "util/text-utils.h"

namespace kaldi {
namespace internal {

template <class Object>
class HolderBase {
 public:
  using T = Object;

  static bool IsReadInBinary() { return true; }
  T& Value() { return value_; }
  void Clear() { value_ = T(); }
  void Swap(HolderBase* other) { std::swap(value_, other->value_); }
  bool ExtractRange(const HolderBase& whole, const std::string& range) {
    return ExtractObjectRange(whole.value_, range, &value_);
  }

 protected:
  T value_{};
};

/// For the types of lists.h.
template <class Object>
class ListHolder : public HolderBase<Object> {
 public:
  static bool Write(std::ostream& os, bool binary, const Object& value) {
    InitKaldiOutputStream(os, binary);
    WriteListed(os, binary, value);
    return true;
  }
  bool Read(std::istream& is) {
    ReadListed(is, ReadBinaryMarker(is), &this->value_);
    return true;
  }
};

}  // namespace internal

/// For a class with Read(stream, binary) and Write(stream, binary).
template <class Object>
class KaldiObjectHolder {
 public:
  using T = Object;
  using HandlesFiles = void;

  static bool Write(std::ostream& os, bool binary, const T& value) {
    InitKaldiOutputStream(os, binary);
    value.Write(os, binary);
    return true;
  }
  bool Read(std::istream& is) {
    Renewed().Read(is, internal::ReadBinaryMarker(is));
    return true;
  }

  static void WriteFile(const std::string& wxfilename, bool binary, const T& value) {
    WriteKaldiObject(value, wxfilename, binary);
  }
  void ReadFile(internal::InputBase& input) { internal::ReadObject(input, &Renewed()); }

  static bool IsReadInBinary() { return true; }
  T& Value() {
    if (!value_) CUMATRIX_THROW << "the holder is empty";
    return *value_;
  }
  void Clear() { value_.reset(); }
  void Swap(KaldiObjectHolder* other) { value_.swap(other->value_); }
  bool ExtractRange(const KaldiObjectHolder& whole, const std::string& range) {
    return ExtractObjectRange(*whole.value_, range, &Renewed());
  }

 private:
  T& Renewed() { return *(value_ = std::make_unique<T>()); }

  // Through a pointer, since a writer's type may be one that cannot be made, such as MatrixBase.
  std::unique_ptr<T> value_;
};

// Basic is bool, float, double or an integer type.
template <class Basic>
class BasicHolder : public internal::ListHolder<Basic> {};
template <class Basic>
class BasicVectorHolder : public internal::ListHolder<std::vector<Basic>> {};
template <class Basic>
class BasicVectorVectorHolder : public internal::ListHolder<std::vector<std::vector<Basic>>> {};
template <class Basic>
class BasicPairVectorHolder : public internal::ListHolder<std::vector<std::pair<Basic, Basic>>> {};

/// A word, or the words of a line. They are text in any table.
class TokenVectorHolder : public internal::HolderBase<std::vector<std::string>> {
 public:
  static bool Write(std::ostream& os, bool binary, const T& tokens);
  bool Read(std::istream& is);
};

class TokenHolder : public internal::HolderBase<std::string> {
 public:
  static bool Write(std::ostream& os, bool binary, const T& token);
  bool Read(std::istream& is);
};

class HtkMatrixHolder : public internal::HolderBase<std::pair<Matrix<BaseFloat>, HtkHeader>> {
 public:
  static bool Write(std::ostream& os, bool binary, const T& features) {
    if (!binary) CUMATRIX_THROW << "HTK features have no text form";
    return WriteHtk(os, features.first, features.second);
  }
  bool Read(std::istream& is) {
    value_.second = internal::ReadHtkOrThrow(is, &value_.first);
    return true;
  }
};

template <int kFeatDim = 13>
class SphinxMatrixHolder : public internal::HolderBase<Matrix<BaseFloat>> {
 public:
  static bool Write(std::ostream& os, bool binary, const T& features) {
    if (!binary) CUMATRIX_THROW << "Sphinx features have no text form";
    return WriteSphinx(os, features);
  }
  bool Read(std::istream& is) {
    internal::ReadSphinx(is, kFeatDim, &value_);
    return true;
  }
};

}  // namespace kaldi
