#include "util/formats/kaldi-array.h"

#include "matrix/dense-io.h"
#include "matrix/htk-io.h"
#include "matrix/sp-matrix.h"
#include "matrix/sparse-matrix.h"
#include "matrix/tp-matrix.h"
#include "util/formats/lists.h"
#include "util/formats/raw-array.h"
#include "util/streams/read-buffer.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

constexpr int32 kSphinxColumns = 13;

enum class Form { kDense, kPacked, kSparse, kIntegers };

/// What the first bytes of an object say.
struct Outlook {
  Form form = Form::kDense;
  bool is_vector = false;
  const char* element_type = "text";
  Precision doubles_from = Precision::kLossless;
};

Outlook LookAtBinary(ReadBuffer& input) {
  const std::string_view token = input.Peek(2);
  if (token.starts_with('\4'))
    return {Form::kIntegers, true, "int32", Precision::kKaldiTextAsFloat};
  if (token.starts_with('S'))
    return {Form::kSparse, token == "SV", "sparse", Precision::kKaldiTextAsFloat};
  const Form form = token == "FP" || token == "DP" ? Form::kPacked : Form::kDense;
  const bool is_vector = token == "FV" || token == "DV";
  if (token.starts_with('D')) return {form, is_vector, "float64", Precision::kKaldiTextAsFloat};
  return {form, is_vector, token == "CM" ? "compressed" : "float32", Precision::kDouble};
}

/// Integers have no brackets, so none are just the end of the line.
bool HasIntegers(std::istream& is, ReadBuffer& input) {
  const int first = PeekInLine(is);
  if (first != '\n' || input.sgetc() == EOF) return IsDigit(first) || first == '-';
  size_t length = 2;
  while (input.Peek(length).size() == length && IsSpace(input.Peek(length).back())) ++length;
  return !input.Peek(length).ends_with('[');
}

Outlook LookAtText(std::istream& is, ReadBuffer& input, const ArrayReadOptions& options) {
  const bool wants_vector = options.wanted == ArrayReadOptions::kVector;
  if (options.wanted != ArrayReadOptions::kMatrix && HasIntegers(is, input)) {
    return {Form::kIntegers, true, "text", Precision::kKaldiTextAsFloat};
  }
  Peek(is, false);
  if (input.StartsWith("rows=")) return {Form::kSparse, false};
  if (input.StartsWith("dim=")) return {Form::kSparse, true};
  return {options.packed == "error" || wants_vector ? Form::kDense : Form::kPacked, wants_vector};
}

template <class Real>
void ReadPackedAs(std::istream& is, bool binary, const std::string& meaning, Matrix<Real>* matrix) {
  const auto read = [&](auto packed) {
    packed.Read(is, binary);
    *matrix = Matrix<Real>(packed);
  };
  if (meaning == "error") {
    CUMATRIX_THROW << "found a packed matrix, which does not say what its other triangle is; give "
                      "--packed=symmetric or --packed=triangular";
  }
  meaning == "symmetric" ? read(SpMatrix<Real>()) : read(TpMatrix<Real>());
}

template <class Real>
void ReadSparseAs(std::istream& is, bool binary, bool is_vector, Matrix<Real>* matrix) {
  SparseMatrix<Real> sparse;
  if (is_vector) {
    SparseVector<Real> row;
    row.Read(is, binary);
    sparse.Resize(1, row.Dim());
    sparse.SetRow(0, row);
  } else {
    sparse.Read(is, binary);
  }
  if (sparse.NumCols() == 0) return;
  CheckCanExpand(sparse.NumRows(), sparse.NumCols(), sparse.NumElements());
  matrix->Resize(sparse.NumRows(), sparse.NumCols(), kUndefined);
  sparse.CopyToMat(matrix);
}

template <class Real>
void ReadIntegersAs(std::istream& is, bool binary, Matrix<Real>* matrix) {
  std::vector<int32> integers;
  WithContext("in a vector of integers", [&] { ReadListed(is, binary, &integers); });
  if (integers.empty()) return;
  CheckLength("a vector of integers", std::ssize(integers));
  matrix->Resize(1, static_cast<int32>(integers.size()), kUndefined);
  std::copy(integers.begin(), integers.end(), matrix->Data());
}

template <class Real>
void ReadForm(std::istream& is, bool binary, const Outlook& outlook, const std::string& packed,
              StoredArray* array) {
  if (outlook.form == Form::kDense)
    return SetValues(ReadDense<Real>(is, binary, outlook.is_vector), array);
  Matrix<Real>* matrix = &array->values.emplace<Matrix<Real>>();
  if (outlook.form == Form::kPacked) ReadPackedAs(is, binary, packed, matrix);
  if (outlook.form == Form::kSparse) ReadSparseAs(is, binary, outlook.is_vector, matrix);
  if (outlook.form == Form::kIntegers) ReadIntegersAs(is, binary, matrix);
}

bool NeedsDoubles(const Matrix<double>& matrix) {
  return std::any_of(matrix.Data(), matrix.Data() + SpanOf(matrix).Size(),
                     [](double x) { return static_cast<float>(x) != x && !std::isnan(x); });
}

void ReadObjectOfKaldi(std::istream& is, const ArrayReadOptions& options, StoredArray* array) {
  auto& input = dynamic_cast<ReadBuffer&>(*is.rdbuf());
  const bool binary = ReadBinaryMarker(is);
  Outlook outlook = binary ? LookAtBinary(input) : LookAtText(is, input, options);
  if (options.wanted ==
      (outlook.is_vector ? ArrayReadOptions::kMatrix : ArrayReadOptions::kVector)) {
    outlook = {Form::kDense, !outlook.is_vector};  // That reader says what it found instead.
  }
  array->is_vector = outlook.is_vector;
  array->element_type = outlook.element_type;
  array->is_integer_list = outlook.form == Form::kIntegers;
  const auto read = options.precision >= outlook.doubles_from ? ReadForm<double> : ReadForm<float>;
  read(is, binary, outlook, options.packed, array);
  // A sparse object has no precision of its own: each value states one.
  if (binary && outlook.form == Form::kSparse && array->IsDouble()) {
    if (NeedsDoubles(array->As<double>())) {
      array->element_type = "float64";
    } else if (options.precision == Precision::kKaldiTextAsFloat) {
      array->As<float>();
    }
  }
}

}  // namespace

StoredArray ReadKaldiArray(std::istream& is, const ArrayReadOptions& options) {
  StoredArray array;
  if (options.source == ArrayReadOptions::kByContent) {
    ReadObjectOfKaldi(is, options, &array);
  } else {
    options.source == ArrayReadOptions::kHtk
        ? static_cast<void>(ReadHtkOrThrow(is, &array.As<float>()))
        : ReadSphinx(is, kSphinxColumns, &array.As<float>());
    array.element_type = "float32";
    if (options.precision == Precision::kDouble) array.As<double>();
  }
  array.shape = {array.NumRows(), array.NumCols()};
  if (array.is_vector) array.shape = {array.NumCols()};
  return array;
}

}  // namespace kaldi::internal
