// The holders of the objects of tables.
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

/// A holder tells a table how to read and write its values. This one serves any class that has
/// `Read(stream, binary)` and `Write(stream, binary)`.
///
/// Holders that were written for Kaldi work too. Kaldi's protocol has Read, Write and ExtractRange
/// return false on failure, but the holders here throw, with the cause.
template <class Object>
class KaldiObjectHolder {
 public:
  /// The type of a value.
  using T = Object;
  /// Tells tables that this holder has ReadFile and WriteFile.
  using HandlesFiles = void;

  /// Writes or reads one value, with its binary marker.
  static bool Write(std::ostream& os, bool binary, const T& value) {
    InitKaldiOutputStream(os, binary);
    value.Write(os, binary);
    return true;
  }
  bool Read(std::istream& is) {
    Renewed().Read(is, internal::ReadBinaryMarker(is));
    return true;
  }

  /// Writes a value that has a whole file to itself, as WriteKaldiObject does.
  static void WriteFile(const std::string& wxfilename, bool binary, const T& value) {
    WriteKaldiObject(value, wxfilename, binary);
  }
  void ReadFile(internal::InputBase& input) { internal::ReadObject(input, &Renewed()); }

  /// Whether the stream is opened in binary mode, which it always is.
  static bool IsReadInBinary() { return true; }
  /// The value that was read. It throws if there is none.
  T& Value() {
    if (!value_) CUMATRIX_THROW << "the holder is empty";
    return *value_;
  }
  /// Frees the value.
  void Clear() { value_.reset(); }
  /// Exchanges values.
  void Swap(KaldiObjectHolder* other) { value_.swap(other->value_); }
  /// Takes a range of another holder's value, such as "0:9".
  bool ExtractRange(const KaldiObjectHolder& whole, const std::string& range) {
    return ExtractObjectRange(*whole.value_, range, &Renewed());
  }

 private:
  T& Renewed() { return *(value_ = std::make_unique<T>()); }

  // Through a pointer, since a writer's type may be one that cannot be made, such as MatrixBase.
  std::unique_ptr<T> value_;
};

/// # Other holders
///
/// These have the same members, except for HandlesFiles and WriteFile. `Basic` is bool, float,
/// double or an integer type.

/// Holds one number.
template <class Basic>
class BasicHolder : public internal::ListHolder<Basic> {};
/// Holds a `std::vector` of numbers.
template <class Basic>
class BasicVectorHolder : public internal::ListHolder<std::vector<Basic>> {};
/// Holds a `std::vector` of such vectors.
template <class Basic>
class BasicVectorVectorHolder : public internal::ListHolder<std::vector<std::vector<Basic>>> {};
/// Holds a `std::vector` of pairs of numbers.
template <class Basic>
class BasicPairVectorHolder : public internal::ListHolder<std::vector<std::pair<Basic, Basic>>> {};

/// Holds the words of a line. They are text in any table.
class TokenVectorHolder : public internal::HolderBase<std::vector<std::string>> {
 public:
  static bool Write(std::ostream& os, bool binary, const T& tokens);
  bool Read(std::istream& is);
};

/// Holds one word, which is text in any table.
class TokenHolder : public internal::HolderBase<std::string> {
 public:
  static bool Write(std::ostream& os, bool binary, const T& token);
  bool Read(std::istream& is);
};

/// Holds a matrix of HTK features and its HtkHeader, as a pair. It has no text form.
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

/// Holds a matrix of Sphinx features with `kFeatDim` columns. It has no text form.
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
