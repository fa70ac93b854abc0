// Reading and writing a single object by its extended filename.
#pragma once

#include <cctype>
#include <limits>
#include <string>
#include <type_traits>

#include "base/kaldi-common.h"
#include "matrix/kaldi-matrix.h"
#include "util/array-files.h"
#include "util/formats/detect.h"
#include "util/ranges.h"
#include "util/streams/input.h"
#include "util/streams/output.h"

namespace kaldi {
namespace internal {

/// The precision of a dense matrix or vector that owns its elements, and void for any other type.
template <class Object>
struct RealOfDense {
  using Real = void;
};
template <template <class> class Dense, class Element>
struct RealOfDense<Dense<Element>> {
  template <template <class> class... Known>
  static constexpr bool kIsOneOf = (std::is_same_v<Dense<Element>, Known<Element>> || ...);
  using Real = std::conditional_t<kIsOneOf<Matrix, Vector, CuMatrix, CuVector>, Element, void>;
};

/// Reads the object that is all of `input`, or that is at its offset.
template <class Object>
void ReadObject(InputBase& input, Object* object) {
  input.DecodeText();
  using Real = typename RealOfDense<Object>::Real;
  if constexpr (!std::is_void_v<Real>) {
    if (const FileFormat format = DetectFormat(input); format != FileFormat::kKaldi) {
      DenseValues<Real> read = ReadOtherFormat<Real>(input, format, SpanOf(*object).is_vector);
      return Adopt(&read, object);
    }
  }
  object->Read(input.Stream(), ReadBinaryMarker(input.Stream()));
}

/// Writes a dense matrix or vector in the format that the name asks for, if that is not Kaldi's.
template <class Traits, class Real, class Self>
bool WriteIfOtherFormat(const DenseMembers<Traits, Real, Self>* dense, const std::string& name) {
  if (FormatForName(name) == FileFormat::kKaldi) return false;
  ArrayFileWriter(name, {}).Write(SpanOf(*dense), nullptr).Close();
  return true;
}
inline bool WriteIfOtherFormat(const void* /*object*/, const std::string& name) {
  CheckHoldsKaldiData(name, "this kind of object");
  return false;
}

}  // namespace internal

/// # Objects

/// Opens a file and calls `object->Read(stream, binary)`. A Matrix, Vector, CuMatrix or CuVector
/// may also be in a NumPy, CSV, IDX or Matrix Market file. The first two also take a range, as in
/// "file[0:9,2:3]".
template <class Object>
void ReadKaldiObject(const std::string& rxfilename, Object* object) {
  const internal::RangedName name(rxfilename);
  internal::InputBase input(name.rxfilename);
  internal::WithContext(PrintableRxfilename(rxfilename), [&] {
    if (name.range.empty()) {
      internal::ReadObject(input, object);
    } else if constexpr (std::is_void_v<typename internal::RealOfDense<Object>::Real>) {
      internal::ThrowTakesNoRange();
    } else {
      Object whole;
      internal::ReadObject(input, &whole);
      ExtractObjectRange(whole, name.range, object);
    }
    input.Finish();
  });
}

/// Opens a file and calls `object.Write(stream, binary)`. A dense matrix or vector is written in
/// the format of the extension instead, if that is `.npy`, `.csv` or `.tsv`.
template <class Object>
void WriteKaldiObject(const Object& object, const std::string& wxfilename, bool binary) {
  if (internal::WriteIfOtherFormat(&object, wxfilename)) return;
  Output output;
  output.OpenOrThrow(wxfilename, binary, true,
                     {internal::FileKind::kObject, internal::FileKind::kArrays});
  internal::WithContext(PrintableWxfilename(wxfilename),
                        [&] { object.Write(output.Stream(), binary); });
  output.Close();
}

}  // namespace kaldi
