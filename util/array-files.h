#pragma once

#include <string>
#include <vector>

#include "matrix/host-values.h"
#include "matrix/sparse/entries.h"
#include "util/array-options.h"
#include "util/stored-array.h"
#include "util/streams/input.h"
#include "util/streams/output.h"

namespace kaldi {

/// # Arrays in any format

/// Reads an array in Kaldi's or NumPy's format, or from CSV, TSV, IDX or Matrix Market. The format
/// is detected from the content, which may be gzipped. The name may end in a range.
StoredArray ReadArray(const std::string& rxfilename, const ArrayReadOptions& options = {});

/// The same, but a sparse matrix in Kaldi's or Matrix Market's format stays sparse, in double.
std::variant<StoredArray, SparseEntries> ReadArrayOrEntries(const std::string& rxfilename,
                                                            const ArrayReadOptions& options = {});

/// Writes an array in the format of the extension, or otherwise in Kaldi's.
void WriteArray(const StoredArray& array, const std::string& wxfilename,
                const ArrayWriteOptions& options = {});

namespace internal {

/// Reads all of `input`, or the array at its offset.
StoredArray ReadArrayFrom(InputBase& input, const ArrayReadOptions& options);

/// The same for a format that is not Kaldi's, with the default options.
template <class Real>
DenseValues<Real> ReadOtherFormat(InputBase& input, FileFormat format, bool is_vector);

/// A range applies to the rows and columns of the values, or to the elements of a vector.
StoredArray RangeOf(const StoredArray& whole, const std::string& range);

/// `span`, which has as many rows and columns as the array's values, as a vector if that is one.
template <class Real>
Span<Real> ShapedLike(const StoredArray& array, Span<Real> span) {
  span.is_vector = array.is_vector;
  if (array.is_vector) span.rows = 1;
  return span;
}

/// Calls use(the values as a Span).
template <class Use>
void WithSpanOf(const StoredArray& array, const Use& use) {
  std::visit([&](const auto& matrix) { use(ShapedLike(array, SpanOf(matrix))); }, array.values);
}

/// Opens its file at once, so that a bad name fails before any work. Nothing is kept without
/// Close().
class ArrayFileWriter {
 public:
  ArrayFileWriter(const std::string& wxfilename, const ArrayWriteOptions& options);
  ~ArrayFileWriter() noexcept { output_.Drop(); }  // NOLINT(bugprone-exception-escape)

  FileFormat Format() const { return format_; }
  /// `span` may be on a GPU. With a null `shape`, it has its own.
  template <class Real>
  ArrayFileWriter& Write(const Span<Real>& span, const std::vector<int64>* shape);
  void Close() { output_.Close(); }

 private:
  const ArrayWriteOptions options_;
  FileFormat format_;
  Output output_;
};

}  // namespace internal
}  // namespace kaldi
