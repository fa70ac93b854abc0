// Lists of integers as plain text, with no brackets or keys, as scripts write them.
#pragma once

#include <string>
#include <vector>

#include "util/kaldi-io.h"

namespace kaldi {

// On failure each logs the cause and returns false, and a reader leaves its output empty.

/// One integer on each line.
bool WriteIntegerVectorSimple(const std::string& wxfilename, const std::vector<int32>& values);
/// Any white space may be between the integers.
bool ReadIntegerVectorSimple(const std::string& rxfilename, std::vector<int32>* values);

/// One list on each line. An empty line is an empty list.
bool WriteIntegerVectorVectorSimple(const std::string& wxfilename,
                                    const std::vector<std::vector<int32>>& lists);
bool ReadIntegerVectorVectorSimple(const std::string& rxfilename,
                                   std::vector<std::vector<int32>>* lists);

}  // namespace kaldi
