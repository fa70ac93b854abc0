#pragma once

#include <string>
#include <vector>

#include "util/kaldi-io.h"

namespace kaldi {

/// # Lists of integers
///
/// These are in `util/simple-io-funcs.h`. They write and read plain text with no brackets or keys,
/// by an [extended filename](docs/files.md). On failure each logs the cause and returns false, and
/// a reader leaves its output empty.

/// A file with one integer on each line. The reader accepts any white space between them.
bool WriteIntegerVectorSimple(const std::string& wxfilename, const std::vector<int32>& values);
bool ReadIntegerVectorSimple(const std::string& rxfilename, std::vector<int32>* values);

/// A file with one list on each line. An empty line is an empty list.
bool WriteIntegerVectorVectorSimple(const std::string& wxfilename,
                                    const std::vector<std::vector<int32>>& lists);
bool ReadIntegerVectorVectorSimple(const std::string& rxfilename,
                                   std::vector<std::vector<int32>>* lists);

}  // namespace kaldi
