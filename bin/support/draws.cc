#include "bin/support/draws.h"

#include "util/words.h"

namespace kaldi::tool {

void DrawOptions::Register(ParseOptions* options) {
  options->Register("use-gpu", &use_gpu, "yes, no, optional or wait; the output is the same");
  options->Register("seed", &seed, "The same seed gives the same output");
  options->Register("engine", &engine, "tausworthe or philox");
  files.RegisterWriting(options);
}

void DrawOptions::SeedGenerator() const { CuRand<float>().Seed(seed, RandEngineFromName(engine)); }

void DrawOnArrays(const DrawOptions& options, const std::string& input, const std::string& output,
                  const ArrayVisitor& change) {
  options.SeedGenerator();
  bool is_first = true;
  const int64 count = TransformArrays(options.files, input, output,
                                      [&](const std::string& key, StoredArray* array) {
                                        // A GPU is slow to start, so bad names fail first.
                                        if (std::exchange(is_first, false)) options.SelectDevice();
                                        change(key, array);
                                      });
  KALDI_LOG << "Wrote " << Counted(count, "matrix", "matrices");
}

}  // namespace kaldi::tool
