#include "util/array-tables.h"

#include "matrix/dense-io.h"
#include "util/formats/detect.h"
#include "util/formats/kaldi-array.h"
#include "util/formats/lists.h"

namespace kaldi::internal {
namespace {

class ArrayEntry : public TableEntry {
 public:
  static EntryMaker Maker(const ArrayReadOptions& options) {
    options.Check();
    return [shared = std::make_shared<const ArrayReadOptions>(options)] {
      return std::make_unique<ArrayEntry>(*shared);
    };
  }
  static StoredArray& ValueOf(TableEntry& entry) { return *static_cast<ArrayEntry&>(entry).array_; }

  explicit ArrayEntry(const ArrayReadOptions& options) : options_(options) {}

  void ReadInArchive(std::istream& is) override { array_ = ReadKaldiArray(is, options_); }
  void ReadFile(InputBase& input) override { array_ = ReadArrayFrom(input, options_); }
  bool IsAllOfItsFile() const override { return array_->is_all_of_file; }
  void TakeRange(const TableEntry& whole, const std::string& range) override {
    array_ = RangeOf(*static_cast<const ArrayEntry&>(whole).array_, range);
  }

 private:
  const ArrayReadOptions& options_;
  std::optional<StoredArray> array_;
};

Rspecifier TableToRead(const std::string& name, const ArrayReadOptions& options) {
  Rspecifier table(name);
  if (options.may_be_replaced) table.contents = FileKind::kArrays;
  return table;
}

}  // namespace

int64 ForEachArray(const std::string& name, const ArrayReadOptions& options,
                   const std::function<void(const std::string&, StoredArray*)>& visit, int64 most) {
  if (!IsTableSpecifier(name)) {
    StoredArray array = ReadArray(name, options);
    visit({}, &array);
    return 1;
  }
  int64 count = 0;
  ArrayCursor cursor(name, options);
  for (std::string key; count < most; ++count) {
    std::optional<StoredArray> array = cursor.Next(&key);
    if (!array) break;
    visit(key, &*array);
  }
  cursor.Close();
  return count;
}

ArrayCursor::ArrayCursor(const std::string& rspecifier, const ArrayReadOptions& options)
    : table_(TableCursor::Open(TableToRead(rspecifier, options), ArrayEntry::Maker(options))) {}

std::optional<StoredArray> ArrayCursor::Next(std::string* key) {
  if (!table_->Next()) return std::nullopt;
  *key = table_->Key();
  return std::move(ArrayEntry::ValueOf(*table_->Take()));
}

ArrayLookup::ArrayLookup(const std::string& name, const ArrayReadOptions& options) {
  if (IsTableSpecifier(name)) {
    table_ = TableLookup::Open(TableToRead(name, options), ArrayEntry::Maker(options),
                               /*brief_use=*/true);
  } else {
    single_ = ReadArray(name, options);
  }
}

const StoredArray* ArrayLookup::Find(const std::string& key) {
  if (!table_) return &single_;
  return table_->Has(key) ? &ArrayEntry::ValueOf(table_->Get(key)) : nullptr;
}

ArrayWriter::ArrayWriter(const std::string& name, const ArrayWriteOptions& options)
    : options_(options) {
  if (!IsTableSpecifier(name)) {
    file_.emplace(name, options);
    return;
  }
  options.Check();
  Wspecifier table(name);
  table.contents = FileKind::kArrays;
  if (table.type != kScriptWspecifier && options.format != "auto" && options.format != "kaldi") {
    CUMATRIX_THROW << "--output-format=" << options.format << " is for files, not for an archive";
  }
  table_ = TableSink::Open(table);
}

template <class Real>
void ArrayWriter::Write(const std::string& key, const Span<Real>& span,
                        const std::vector<int64>* shape) {
  if (file_) return static_cast<void>(file_->Write(span, shape));
  const auto in_archive = [&span](std::ostream& os, bool binary) {
    InitKaldiOutputStream(os, binary);
    WriteDense(os, binary, span);
  };
  const auto to_file = [&](const std::string& wxfilename, bool binary) {
    ArrayWriteOptions options = options_;
    options.binary = binary;
    ArrayFileWriter(wxfilename, options).Write(span, shape).Close();
  };
  table_->Write(key, {in_archive, std::ref(to_file)});
}

void ArrayWriter::Write(const std::string& key, const CompressedMatrix& matrix) {
  WriteInKaldisFormat(key, "a compressed matrix",
                      [&](std::ostream& os, bool binary) { matrix.Write(os, binary); });
}

void ArrayWriter::Write(const std::string& key, const std::vector<int32>& integers) {
  WriteInKaldisFormat(key, "a list of integers",
                      [&](std::ostream& os, bool binary) { WriteListed(os, binary, integers); });
}

void ArrayWriter::WriteInKaldisFormat(const std::string& key, const char* what,
                                      const std::function<void(std::ostream&, bool)>& write) {
  const auto in_archive = [&write](std::ostream& os, bool binary) {
    InitKaldiOutputStream(os, binary);
    write(os, binary);
  };
  const auto to_file = [&](const std::string& wxfilename, bool binary) {
    CheckHoldsKaldiData(wxfilename, what);
    Output file;
    file.OpenOrThrow(wxfilename, binary, false, {FileKind::kObject, FileKind::kArrays});
    in_archive(file.Stream(), binary);
  };
  table_->Write(key, {in_archive, to_file});
}

void ArrayWriter::Close() { file_ ? file_->Close() : table_->Close(); }

template void ArrayWriter::Write(const std::string&, const Span<float>&, const std::vector<int64>*);
template void ArrayWriter::Write(const std::string&, const Span<double>&,
                                 const std::vector<int64>*);

}  // namespace kaldi::internal
