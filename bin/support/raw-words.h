// The engines' own words, for outside batteries of tests.
#pragma once

#include <string>

#include "base/kaldi-types.h"

namespace kaldi::tool {

/// Throws unless `output` is standard output and that is a pipe or a socket, which a reader can
/// end.
void CheckTakesEndlessOutput(const std::string& output);

/// Writes the little-endian words of `fills` fills from the thread's generator. With 0 it goes on
/// until the reader of standard output closes it.
void WriteRawWords(int32 words_per_fill, int64 fills, const std::string& output);

}  // namespace kaldi::tool
