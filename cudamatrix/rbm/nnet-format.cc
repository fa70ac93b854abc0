#include "cudamatrix/rbm/nnet-format.h"

#include <strings.h>

#include <cmath>
#include <ostream>

#include "base/fields.h"
#include "base/number-text.h"

namespace kaldi::internal::rbm {
namespace {

template <class Dense>
void ReadOfShape(std::istream& is, bool binary, const char* what, Extent shape, Dense* object) {
  WithContext(what, [&] {
    object->Read(is, binary);
    const Span<float>& span = SpanOf(*object);
    if (span.rows != shape.rows || span.cols != shape.cols) {
      CUMATRIX_THROW << "the file's sizes call for " << shape.rows << " x " << shape.cols
                     << " values, and it has " << Layout(span);
    }
    if (const float largest = object->LargestAbsElem(); !std::isfinite(largest))
      CUMATRIX_THROW << "a value is " << largest;
  });
}

}  // namespace

bool IsName(const std::string& word, const char* name) {
  return strcasecmp(word.c_str(), name) == 0;
}

int32 ReadVersion(std::istream& is, bool binary, const char* what, int32 newest) {
  const auto version = ReadField<int32>(is, binary, "<Version>");
  if (version < 1 || version > newest) {
    CUMATRIX_THROW << what << " has format version " << version
                   << ", and this release reads versions 1 to " << newest;
  }
  return version;
}

void ComponentHead::Write(std::ostream& os, bool binary) const {
  WriteToken(os, binary, name);
  WriteBasicType(os, binary, outputs);
  WriteBasicType(os, binary, inputs);
  if (!binary) CheckWritten(os << '\n');
}

std::optional<ComponentHead> ReadComponentHead(std::istream& is, bool binary) {
  ComponentHead head{};
  do {
    const int next = Peek(is, binary);
    if (next == -1) return std::nullopt;
    if (next != '<') {
      CUMATRIX_THROW << "expected a tag such as <Rbm>, found "
                     << Quoted(std::string(1, static_cast<char>(next)))
                     << "; is this a model in Kaldi's nnet1 format?";
    }
    ReadToken(is, binary, &head.name);
    if (head.Is("</Nnet>")) return std::nullopt;
  } while (head.Is("<Nnet>") || head.Is("<!EndOfComponent>"));
  WithContext(Quoted(head.name, 40), [&] {
    ReadBasicType(is, binary, &head.outputs);
    ReadBasicType(is, binary, &head.inputs);
    if (head.outputs < 1 || head.inputs < 1)
      CUMATRIX_THROW << "it claims " << head.outputs << " outputs and " << head.inputs << " inputs";
  });
  return head;
}

void ReadSized(std::istream& is, bool binary, const char* what, int32 rows, int32 cols,
               CuMatrix<float>* matrix) {
  ReadOfShape(is, binary, what, {rows, cols}, matrix);
}

void ReadSized(std::istream& is, bool binary, const char* what, int32 length,
               CuVector<float>* vector) {
  ReadOfShape(is, binary, what, {1, length}, vector);
}

}  // namespace kaldi::internal::rbm
