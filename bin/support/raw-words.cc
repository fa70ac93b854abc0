#include "bin/support/raw-words.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "cudamatrix/cu-matrix-lib.h"
#include "util/streams/output.h"
#include "util/streams/system.h"

namespace kaldi::tool {
namespace {

/// False once the reader has gone.
bool SendWords(const std::vector<uint32>& words) {
  if (std::fwrite(words.data(), sizeof(uint32), words.size(), stdout) == words.size()) return true;
  if (errno != EPIPE) internal::ThrowSystemError("write to standard output");
  return false;
}

}  // namespace

void CheckTakesEndlessOutput(const std::string& output) {
  struct stat facts {};
  if (output == "-" && fstat(STDOUT_FILENO, &facts) == 0 &&
      (S_ISFIFO(facts.st_mode) || S_ISSOCK(facts.st_mode)))
    return;
  CUMATRIX_THROW
      << "--raw would never end, so it needs a pipe on standard output; for a file, give "
         "--fills=N or a size";
}

void WriteRawWords(int32 words_per_fill, int64 fills, const std::string& output) {
  CuArray<uint32> drawn(words_per_fill, kUndefined);
  std::vector<uint32> words;
  const auto next = [&]() -> const std::vector<uint32>& {
    CuRand<float>().RandWords(&drawn);
    drawn.CopyToVec(&words);
    return words;
  };
  if (fills == 0) {
    while (SendWords(next())) {
    }
    return;
  }
  Output file(output, true, false);
  const auto bytes = static_cast<std::streamsize>(words_per_fill * sizeof(uint32));
  for (int64 fill = 0; fill < fills; ++fill)
    file.Stream().write(reinterpret_cast<const char*>(next().data()), bytes);
  file.Close();
}

}  // namespace kaldi::tool
