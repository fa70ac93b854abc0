#include "util/array-in-parts.h"

#include <algorithm>

#include "util/array-names.h"
#include "util/formats/raw-array.h"

namespace kaldi::internal {

ArrayInParts::ArrayInParts(const std::string& rxfilename, const ArrayReadOptions& options)
    : name_(PrintableRxfilename(rxfilename)), plain_(PlainArrayFile::Open(rxfilename)) {
  if (!plain_) whole_ = ReadArray(rxfilename, options);
}

int64 ArrayInParts::Length() const {
  return WithContext(name_, [&] { return LengthAsVector(Shape()); });
}

void ArrayInParts::FollowNamesOf(const ArrayInParts& other) {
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
void ArrayInParts::Read(int64 first, VectorBase<Real>* part) {
  const int32 count = part->Dim();
  CheckRange("ArrayInParts::Read", "elements", first, count,
             plain_ ? plain_->NumElements() : int64{whole_.NumRows()} * whole_.NumCols());
  if (count == 0) return;
  if (plain_) return plain_->Read(first, part);
  std::copy_n(whole_.As<Real>().Data() + first, count, part->Data());
}
template void ArrayInParts::Read(int64, VectorBase<float>*);
template void ArrayInParts::Read(int64, VectorBase<double>*);

}  // namespace kaldi::internal
