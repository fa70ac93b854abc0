// Noticing a header that is made of numbers.
#pragma once

#include "util/formats/csv-header.h"

namespace kaldi::internal {

/// Whether a first row of whole numbers is too unlike the rows below it to be taken for data. If
/// `is_chosen` is set, only those columns count.
bool MayBeNames(const CsvSample::Row& row, CsvRows below,
                const std::function<bool(size_t)>& is_chosen);

}  // namespace kaldi::internal
