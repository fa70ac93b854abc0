// Tables whose cells are symbols, such as the answers to a survey.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "util/array-options.h"
#include "util/formats/raw-array.h"

namespace kaldi::internal {

/// Nothing if no chosen column holds text. `name` is the file's, for warnings.
std::optional<RawArray> ReadCategories(std::string_view text, const std::string& name,
                                       const ArrayReadOptions& options);

}  // namespace kaldi::internal
