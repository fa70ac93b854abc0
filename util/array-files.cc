#include "util/array-files.h"

#include "matrix/dense-io.h"
#include "matrix/htk-io.h"
#include "util/formats/csv.h"
#include "util/formats/detect.h"
#include "util/formats/idx.h"
#include "util/formats/kaldi-array.h"
#include "util/formats/matrix-market.h"
#include "util/formats/npy.h"
#include "util/formats/signatures.h"
#include "util/formats/text-array.h"
#include "util/ranges.h"

namespace kaldi {
namespace {

using namespace internal;

constexpr FileKind kArrayFile{FileKind::kObject, FileKind::kArrays};

RawArray ReadRaw(InputBase& input, FileFormat format, const ArrayReadOptions& options) {
  if (format == FileFormat::kCsv) return ReadTextArray(input, options);
  const auto read = format == FileFormat::kNpy   ? ReadNpy
                    : format == FileFormat::kIdx ? ReadIdx
                                                 : ReadMatrixMarket;
  RawArray array = read(input.Stream(), options.precision);
  array.is_all_of_file = format == FileFormat::kNpy;  // The others cannot be written again.
  if (!input.HasOffset() && input.Stream().peek() != EOF) {
    CUMATRIX_THROW << "more data follows the " << ShapeText(array.shape) << " array";
  }
  return array;
}

Extent ExtentAsWanted(const RawArray& array, bool is_vector) {
  const Extent extent = ExtentOf(array.shape);
  return is_vector ? Extent{1, LengthAsVector(array.shape)} : extent;
}

template <class Real>
DenseValues<Real> AsDense(HostValues<Real>* values, Extent extent) {
  return {static_cast<int32>(extent.rows), static_cast<int32>(extent.cols), std::move(*values)};
}

StoredArray ReadNotKaldi(InputBase& input, FileFormat format, const ArrayReadOptions& options) {
  RawArray raw = ReadRaw(input, format, options);
  StoredArray array;
  array.is_vector = options.wanted == ArrayReadOptions::kVector;
  const Extent extent = ExtentAsWanted(raw, array.is_vector);
  array.shape = array.is_vector ? std::vector{extent.cols} : raw.shape;
  array.is_vector |= options.wanted == ArrayReadOptions::kAny && array.shape.size() == 1;
  array.format = raw.is_fasta ? FileFormat::kFasta : format;
  array.alphabets = std::move(raw.alphabets);
  array.element_type = raw.element_type;
  array.is_all_of_file = raw.is_all_of_file;
  const bool was_column = array.is_vector && raw.shape.size() == 2 && raw.shape[0] > 1;
  if (was_column) raw.column_names.swap(raw.row_names);
  array.column_names = std::move(raw.column_names);
  if (!array.is_vector) array.row_names = std::move(raw.row_names);
  std::visit([&](auto& values) { SetValues(AsDense(&values, extent), &array); }, raw.values);
  return array;
}

FileFormat FormatOf(InputBase& input, const ArrayReadOptions& options) {
  if (options.source != ArrayReadOptions::kByContent) return FileFormat::kKaldi;
  input.DecodeText();
  return DetectFormat(input);
}

StoredArray ReadAs(InputBase& input, FileFormat format, const ArrayReadOptions& options) {
  if (format != FileFormat::kKaldi) return ReadNotKaldi(input, format, options);
  StoredArray array;
  NamingOtherFormat(input.Buffer(), [&] { array = ReadKaldiArray(input.Stream(), options); });
  input.ExpectEnd(array.is_vector ? "the vector" : "the matrix");
  array.is_all_of_file = options.source == ArrayReadOptions::kByContent;
  return array;
}

SparseEntries ReadEntries(InputBase& input, FileFormat format) {
  SparseEntries list;
  if (format == FileFormat::kMatrixMarket) {
    list = ReadMarketEntries(input.Stream());
  } else {
    SparseMatrix<double> matrix;
    matrix.Read(input.Stream(), ReadBinaryMarker(input.Stream()));
    input.ExpectEnd("the matrix");
    list = EntriesOf(matrix);
  }
  CheckSidesAreBacked(list.rows, list.cols, std::ssize(list.entries));
  return list;
}

SparseEntries EntriesInRange(const SparseEntries& whole, const std::string& range) {
  const auto [rows, cols] = ParseMatrixRange(range, whole.rows, whole.cols);
  SparseEntries part{rows.count, cols.count, {}};
  for (auto [row, col, value] : whole.entries) {
    row -= rows.first;
    col -= cols.first;
    if (row >= 0 && row < part.rows && col >= 0 && col < part.cols)
      part.entries.push_back({row, col, value});
  }
  return part;
}

std::variant<StoredArray, SparseEntries> ReadNamed(const std::string& rxfilename,
                                                   const ArrayReadOptions& options,
                                                   bool keeps_sparse) {
  options.Check();
  const RangedName name(rxfilename);
  InputBase input(name.rxfilename, options.may_be_replaced ? kArrayFile : FileKind{});
  return WithContext(PrintableRxfilename(rxfilename),
                     [&]() -> std::variant<StoredArray, SparseEntries> {
                       const FileFormat format = FormatOf(input, options);
                       if (keeps_sparse && StartsSparseMatrix(input, format)) {
                         SparseEntries whole = ReadEntries(input, format);
                         if (!name.range.empty()) return EntriesInRange(whole, name.range);
                         return whole;
                       }
                       StoredArray whole = ReadAs(input, format, options);
                       if (!name.range.empty()) return RangeOf(whole, name.range);
                       if (whole.is_all_of_file && !input.HasOffset()) input.Claim().NoteWhole();
                       return whole;
                     });
}

}  // namespace

StoredArray internal::ReadArrayFrom(InputBase& input, const ArrayReadOptions& options) {
  return ReadAs(input, FormatOf(input, options), options);
}

template <class Real>
DenseValues<Real> internal::ReadOtherFormat(InputBase& input, FileFormat format, bool is_vector) {
  ArrayReadOptions options;
  options.precision = std::is_same_v<Real, float> ? Precision::kFloat : Precision::kDouble;
  RawArray raw = ReadRaw(input, format, options);
  return AsDense(&std::get<HostValues<Real>>(raw.values), ExtentAsWanted(raw, is_vector));
}

StoredArray internal::RangeOf(const StoredArray& whole, const std::string& range) {
  StoredArray part{{}, {}, whole.is_vector, whole.format, whole.element_type};
  Block block;
  if (whole.is_vector) {
    const Interval elements = ParseVectorRange(range, whole.NumCols());
    if (elements.count > 0) block = {{0, 1}, elements};
    part.shape = {elements.count};
  } else {
    block = ParseMatrixRange(range, whole.NumRows(), whole.NumCols());
    const bool keeps_axes = whole.shape.size() > 2 && block.cols.count == whole.NumCols();
    part.shape = keeps_axes ? whole.shape : std::vector<int64>{0, block.cols.count};
    part.shape[0] = block.rows.count;
  }
  const auto take = [&]<class Real>(const Matrix<Real>& matrix) {
    part.values.emplace<Matrix<Real>>(
        matrix.Range(block.rows.first, block.rows.count, block.cols.first, block.cols.count));
  };
  std::visit(take, whole.values);
  const auto part_of = [](const auto& items, Interval kept) {
    if (items.empty()) return items;
    return std::vector(items.begin() + kept.first, items.begin() + kept.first + kept.count);
  };
  part.column_names = part_of(whole.column_names, block.cols);
  part.row_names = part_of(whole.row_names, block.rows);
  part.alphabets = part_of(whole.alphabets, block.cols);
  part.is_all_of_file = false;
  part.is_integer_list = whole.is_integer_list;
  return part;
}

StoredArray ReadArray(const std::string& rxfilename, const ArrayReadOptions& options) {
  return std::get<StoredArray>(ReadNamed(rxfilename, options, false));
}

std::variant<StoredArray, SparseEntries> ReadArrayOrEntries(const std::string& rxfilename,
                                                            const ArrayReadOptions& options) {
  return ReadNamed(rxfilename, options, options.source == ArrayReadOptions::kByContent);
}

void WriteArray(const StoredArray& array, const std::string& wxfilename,
                const ArrayWriteOptions& options) {
  const Extent extent = ExtentOf(array.shape);
  if (extent.rows != array.NumRows() || extent.cols != array.NumCols() ||
      (array.is_vector && extent.rows > 1)) {
    CUMATRIX_THROW << "WriteArray: " << array.NumRows() << " x " << array.NumCols()
                   << " values do not make " << (array.is_vector ? "a vector" : "an array")
                   << " of shape " << array.ShapeText();
  }
  ArrayFileWriter file(wxfilename, options);
  WithSpanOf(array, [&](const auto& span) { file.Write(span, &array.shape).Close(); });
}

ArrayFileWriter::ArrayFileWriter(const std::string& wxfilename, const ArrayWriteOptions& options)
    : options_(options) {
  options.Check();
  format_ = FormatForName(wxfilename, options.format);
  output_.OpenOrThrow(wxfilename, options.binary, format_ == FileFormat::kKaldi, kArrayFile);
}

template <class Real>
ArrayFileWriter& ArrayFileWriter::Write(const Span<Real>& span, const std::vector<int64>* shape) {
  WithContext(PrintableWxfilename(output_.Name()), [&] {
    std::ostream& os = output_.Stream();
    if (format_ == FileFormat::kKaldi) return WriteDense(os, options_.binary, span);
    if (format_ != FileFormat::kNpy)
      return WriteCsv(os, span, format_ == FileFormat::kTsv ? '\t' : ',');
    WriteNpy(os, span, shape != nullptr ? *shape : ShapeOf(span), options_);
  });
  return *this;
}

#define CUMATRIX_INSTANTIATE(Real)                                                    \
  template DenseValues<Real> internal::ReadOtherFormat(InputBase&, FileFormat, bool); \
  template ArrayFileWriter& ArrayFileWriter::Write(const Span<Real>&, const std::vector<int64>*);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi
