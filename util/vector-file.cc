#include "util/vector-file.h"

#include "util/array-names.h"
#include "util/formats/raw-array.h"

namespace kaldi::internal {

VectorFile::VectorFile(const std::string& rxfilename, const ArrayReadOptions& options)
    : name_(PrintableRxfilename(rxfilename)), plain_(PlainArrayFile::Open(rxfilename)) {
  if (!plain_) whole_ = ReadArray(rxfilename, options);
  length_ =
      WithContext(name_, [&] { return LengthAsVector(plain_ ? plain_->Shape() : whole_.shape); });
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

template <class Real>
void VectorFile::Read(int64 first, VectorBase<Real>* part) {
  const int32 count = part->Dim();
  CheckRange("VectorFile::Read", "elements", first, count, length_);
  if (count == 0) return;
  if (plain_) return plain_->Read(first, part);
  std::copy_n(whole_.As<Real>().Data() + first, count, part->Data());
}
template void VectorFile::Read(int64, VectorBase<float>*);
template void VectorFile::Read(int64, VectorBase<double>*);

}  // namespace kaldi::internal
