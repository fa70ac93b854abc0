#include "util/matrix-files.h"

#include "base/io-funcs.h"
#include "base/number-text.h"

namespace kaldi::internal {
namespace {

StoredMatrix ReadStored(std::istream& is, bool binary, bool all_double) {
  StoredMatrix stored;
  if (all_double || (binary && is.peek() == 'D')) stored.emplace<Matrix<double>>();
  std::visit([&](auto& matrix) { matrix.Read(is, binary); }, stored);
  return stored;
}

bool StartsLikeArchive(std::string_view start) {
  const size_t key = start.find_first_not_of(" \t\r\n");
  if (key == std::string_view::npos || start[key] == '[') return false;
  const size_t key_end = start.find_first_of(" \t", key);
  const size_t object = start.find_first_not_of(" \t", key_end);
  return object != std::string_view::npos && (start[object] == '[' || start[object] == '\0');
}

StoredMatrix ReadSingle(const std::string& name, bool all_double) {
  constexpr size_t kStartBytes = 512;
  bool binary = false;
  Input input(name, &binary);
  return WithContext(PrintableRxfilename(name), [&] {
    if (!binary && StartsLikeArchive(input.Peek(kStartBytes))) {
      CUMATRIX_THROW << "expected a matrix, found an archive; put ark: before its name";
    }
    std::istream& is = input.Stream();
    StoredMatrix stored = ReadStored(is, binary, all_double);
    while (!binary && IsSpace(is.peek())) is.get();
    if (is.peek() != EOF) CUMATRIX_THROW << "the matrix is followed by " << Quoted(input.Peek(20));
    return stored;
  });
}

}  // namespace

void ForEachMatrix(const std::string& input, bool all_double,
                   const std::function<void(const std::string&, StoredMatrix&)>& visit) {
  StoredMatrix stored;
  if (!IsTableSpecifier(input)) {
    stored = ReadSingle(input, all_double);
    return visit({}, stored);
  }
  ArchiveReader archive(input);
  const auto read = [&](std::istream& is, bool binary) {
    stored = ReadStored(is, binary, all_double);
  };
  while (archive.Next(read)) visit(archive.Key(), stored);
}

MatrixOutput::MatrixOutput(const std::string& output, bool binary)
    : name_(PrintableWxfilename(output)), binary_(binary) {
  if (IsTableSpecifier(output)) {
    table_.emplace(output);
  } else {
    file_.emplace(output, binary);
  }
}

void MatrixOutput::WriteWith(const std::string& key,
                             const std::function<void(std::ostream&, bool)>& write) {
  if (table_) table_->Write(key, write);
  if (file_) WithContext(name_, [&] { write(file_->Stream(), binary_); });
}

void MatrixOutput::Close() {
  if (table_) table_->Close();
  if (file_) file_->Close();
}

}  // namespace kaldi::internal
