// The one reader and the one writer of the tools. A name is a table or a single file, in any
// format.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "matrix/compressed-matrix.h"
#include "util/array-files.h"
#include "util/tables/core.h"

namespace kaldi::internal {

/// Calls visit(key, &array) on each array in turn, up to `most`, and returns their number. A single
/// file's key is empty.
int64 ForEachArray(const std::string& name, const ArrayReadOptions& options,
                   const std::function<void(const std::string&, StoredArray*)>& visit,
                   int64 most = INT64_MAX);

/// Goes through a table in order.
class ArrayCursor {
 public:
  ArrayCursor(const std::string& rspecifier, const ArrayReadOptions& options);

  /// Nothing at the end.
  std::optional<StoredArray> Next(std::string* key);
  /// It throws if the table's command fails, or its gzip data is damaged.
  void Close() { table_->Close(); }

 private:
  std::unique_ptr<TableCursor> table_;
};

/// Finds the arrays of a table by key. A single file has its array under every key.
class ArrayLookup {
 public:
  ArrayLookup(const std::string& name, const ArrayReadOptions& options);

  bool Has(const std::string& key) { return !table_ || table_->Has(key); }
  /// Null if there is none. It lasts until the next call.
  const StoredArray* Find(const std::string& key);
  /// Call it last: it throws if the table's command fails, or its gzip data is damaged.
  void Finish() {
    if (table_) table_->Close();
  }

 private:
  std::unique_ptr<TableLookup> table_;
  StoredArray single_;
};

/// Opens its output at once. Nothing is replaced without Close().
class ArrayWriter {
 public:
  ArrayWriter(const std::string& name, const ArrayWriteOptions& options);

  bool WritesOnlyKaldi() const {
    return file_ ? file_->Format() == FileFormat::kKaldi : table_->WritesOnlyKaldi();
  }
  bool MayWriteNpy() const {
    return file_ ? file_->Format() == FileFormat::kNpy : !WritesOnlyKaldi();
  }

  // A single file takes one array, and ignores its key.
  void Write(const std::string& key, const StoredArray& array) {
    WithSpanOf(array, [&](const auto& span) { Write(key, span, &array.shape); });
  }
  template <class Real>
  void Write(const std::string& key, const Span<Real>& span,
             const std::vector<int64>* shape = nullptr);
  /// To a table only.
  void Write(const std::string& key, const CompressedMatrix& matrix);
  void Write(const std::string& key, const std::vector<int32>& integers);

  void Close();

 private:
  /// write(stream, binary) writes what follows the binary marker.
  void WriteInKaldisFormat(const std::string& key, const char* what,
                           const std::function<void(std::ostream&, bool)>& write);

  const ArrayWriteOptions options_;
  std::unique_ptr<TableSink> table_;
  std::optional<ArrayFileWriter> file_;
};

}  // namespace kaldi::internal
