#include "util/vector-file.h"

#include <filesystem>

#include "matrix/dense-io.h"
#include "util/array-names.h"
#include "util/formats/idx.h"
#include "util/formats/npy.h"

namespace kaldi::internal {
namespace {

ArrayHeader ReadKaldiHeader(std::istream& is, bool is_vector) {
  is.ignore(2);
  const DenseHeader header = ReadDenseHeader(is, is_vector);
  return {
      ElementType::Named(header.is_double ? "float64" : "float32"), false,
      is_vector ? std::vector<int64>{header.cols} : std::vector<int64>{header.rows, header.cols}};
}

/// Nothing for text, or for values that are not a plain run.
std::optional<ArrayHeader> ReadPlainHeader(std::istream& is) {
  std::string start(kNpySignature.size(), '\0');
  if (!is.read(start.data(), std::ssize(start)).seekg(0)) return std::nullopt;
  if (start == kNpySignature) return ReadNpyHeader(is);
  if (StartsLikeIdx(start)) return ReadIdxHeader(is);
  for (const char* token : {"FV ", "DV ", "FM ", "DM "}) {
    if (start.starts_with(std::string("\0B", 2) + token))
      return ReadKaldiHeader(is, token[1] == 'V');
  }
  return std::nullopt;
}

}  // namespace

VectorFile::VectorFile(const std::string& rxfilename, const ArrayReadOptions& options)
    : name_(PrintableRxfilename(rxfilename)) {
  std::error_code ignored;
  if (ClassifyRxfilename(rxfilename) == kFileInput && RangedName(rxfilename).range.empty() &&
      std::filesystem::is_regular_file(rxfilename, ignored))
    WithContext(name_, [&] { OpenForParts(rxfilename); });
  if (type_) return;
  whole_ = ReadArray(rxfilename, options);
  length_ = WithContext(name_, [&] { return LengthAsVector(whole_.shape); });
  is_double_ = whole_.IsDouble();
}

void VectorFile::FollowNamesOf(const VectorFile& other) {
  const StoredArray& model = other.whole_;
  const Names& wanted = model.NumRows() > 1 ? model.row_names : model.column_names;
  const bool is_column = whole_.NumRows() > 1;
  auto reordered = WithContext(name_, [&] {
    return Reordered(whole_, is_column ? Names() : wanted, is_column ? wanted : Names(),
                     OtherNames::kGoByPlace);
  });
  if (reordered) whole_ = *std::move(reordered);
}

void VectorFile::OpenForParts(const std::string& path) {
  file_.open(path, std::ios::binary);
  const std::optional<ArrayHeader> header = ReadPlainHeader(file_);
  if (!header) return;
  length_ = LengthAsVector(header->shape);
  start_ = file_.tellg();
  const int64 bytes = file_.seekg(0, std::ios::end).tellg() - start_;
  if (bytes / header->type.bytes < length_)
    CUMATRIX_THROW << "it is cut off: it claims " << length_ << " values, and holds "
                   << bytes / header->type.bytes;
  if (bytes > length_ * header->type.bytes)
    CUMATRIX_THROW << "more data follows its " << length_ << " values";
  type_ = header->type;
  is_double_ = !type_->FitsFloat();
}

template <class Real>
void VectorFile::Read(int64 first, VectorBase<Real>* part) {
  const int32 count = part->Dim();
  CheckRange("VectorFile::Read", "elements", first, count, length_);
  if (count == 0) return;
  if (!type_) {
    std::copy_n(whole_.As<Real>().Data() + first, count, part->Data());
    return;
  }
  WithContext(
      name_ + (first > 0 ? ", after its first " + std::to_string(first) + " values" : ""), [&] {
        file_.seekg(start_ + first * type_->bytes);
        if (type_->IsHeldAs<Real>()) {
          if (!file_.read(reinterpret_cast<char*>(part->Data()), int64{count} * type_->bytes))
            CUMATRIX_THROW << "it has become shorter, or cannot be read";
          return;
        }
        const Precision precision =
            std::is_same_v<Real, float> ? Precision::kFloat : Precision::kDouble;
        const RawArray read = ReadElements(file_, *type_, {count}, precision);
        std::copy_n(std::get<HostValues<Real>>(read.values).data(), count, part->Data());
      });
}
template void VectorFile::Read(int64, VectorBase<float>*);
template void VectorFile::Read(int64, VectorBase<double>*);

}  // namespace kaldi::internal
