#include "util/plain-array-file.h"

#include <filesystem>

#include "matrix/dense-io.h"
#include "util/formats/elements.h"
#include "util/formats/idx.h"
#include "util/formats/npy.h"
#include "util/ranges.h"
#include "util/streams/file-claims.h"
#include "util/streams/filenames.h"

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

std::optional<PlainArrayFile> PlainArrayFile::Open(const std::string& rxfilename) {
  std::error_code ignored;
  if (ClassifyRxfilename(rxfilename) != kFileInput || !RangedName(rxfilename).range.empty() ||
      !std::filesystem::is_regular_file(rxfilename, ignored))
    return std::nullopt;
  PlainArrayFile plain;
  plain.name_ = PrintableRxfilename(rxfilename);
  plain.file_.open(rxfilename, std::ios::binary);
  if (!WithContext(plain.name_, [&] { return plain.ReadHeader(); })) return std::nullopt;
  const ReadClaim claim(rxfilename, {});
  return plain;
}

bool PlainArrayFile::ReadHeader() {
  std::optional<ArrayHeader> header = ReadPlainHeader(file_);
  if (!header) return false;
  header_ = *std::move(header);
  start_ = file_.tellg();
  const int64 bytes = file_.seekg(0, std::ios::end).tellg() - start_;
  int64 long_axes = 0;
  for (const int64 side : header_.shape) {
    if (side < 0 || __builtin_mul_overflow(num_elements_, side, &num_elements_)) return false;
    long_axes += side > 1 ? 1 : 0;
  }
  if (const int64 held = bytes / header_.type.bytes; held < num_elements_)
    CUMATRIX_THROW << "it is cut off: it claims " << num_elements_ << " values, and holds " << held;
  return bytes == num_elements_ * header_.type.bytes && (!header_.is_fortran || long_axes <= 1);
}

template <class Real>
void PlainArrayFile::Read(int64 first, VectorBase<Real>* part) {
  const int32 count = part->Dim();
  const ElementType& type = header_.type;
  WithContext(
      name_ + (first > 0 ? ", after its first " + std::to_string(first) + " values" : ""), [&] {
        file_.seekg(start_ + first * type.bytes);
        if (!type.IsHeldAs<Real>()) {
          std::copy_n(ReadElementsAs<Real>(file_, type, count).data(), count, part->Data());
        } else if (!file_.read(reinterpret_cast<char*>(part->Data()), int64{count} * type.bytes)) {
          CUMATRIX_THROW << "it has become shorter, or cannot be read";
        }
      });
}
template void PlainArrayFile::Read(int64, VectorBase<float>*);
template void PlainArrayFile::Read(int64, VectorBase<double>*);

}  // namespace kaldi::internal
