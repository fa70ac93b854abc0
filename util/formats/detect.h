// Which format a file has: by its content on input, and by its extension on output.
#pragma once

#include <string>

#include "util/stored-array.h"
#include "util/streams/input.h"

namespace kaldi::internal {

/// It takes no bytes. Text that is not Kaldi's is kCsv, whatever its separator. Throws for an
/// archive, and for formats that it knows but that cannot be read.
FileFormat DetectFormat(InputBase& input);

/// `format` is what DetectFormat gave. It reads nothing.
bool StartsSparseMatrix(InputBase& input, FileFormat format);

/// `asked` is a value of --output-format. Throws if the extension promises what cannot be written.
FileFormat FormatForName(const std::string& wxfilename, const std::string& asked = "auto");

/// Throws if the extension promises a format that is not Kaldi's, which `what` can only have.
void CheckHoldsKaldiData(const std::string& wxfilename, const char* what);

}  // namespace kaldi::internal
