#include "bin/support/draws.h"

#include "util/words.h"

namespace kaldi::tool {

void DrawOptions::Register(ParseOptions* options) {
  options->Register("use-gpu", &use_gpu, "yes, no, optional or wait; the output is the same");
  RegisterSeed(options, &seed, "The same seed gives the same output");
  options->Register("engine", &engine, "tausworthe or philox");
  files.RegisterWriting(options);
}

void DrawOptions::SeedGenerator(const ParseOptions& options) {
  SettleSeed(options, &seed);
  CuRand<float>().Seed(seed, RandEngineFromName(engine));
}

void DrawOnArrays(const ParseOptions& options, DrawOptions* draw, const ArrayVisitor& change) {
  draw->SeedGenerator(options);
  bool is_first = true;
  const int64 count = TransformArrays(draw->files, options.GetArg(1), options.GetArg(2),
                                      [&](const std::string& key, StoredArray* array) {
                                        // A GPU is slow to start, so bad names fail first.
                                        if (std::exchange(is_first, false)) draw->SelectDevice();
                                        change(key, array);
                                      });
  KALDI_LOG << "Wrote " << Counted(count, "matrix", "matrices");
}

}  // namespace kaldi::tool
