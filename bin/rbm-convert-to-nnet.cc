#include "bin/support/rbm-files.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Writes the network from an RBM's data to its hidden means, for Kaldi's nnet1 tools.\n"
    "\n"
    "Usage: rbm-convert-to-nnet [options] RBM NNET\n"
    "  e.g. yes 0,0,1,1 1,1,0,0 | head -100 | xargs -n1 | rbm-train --hidden=2 - - |\n"
    "         rbm-convert-to-nnet --binary=false - layer.nnet\n";

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  bool binary = true;
  options.Register("binary", &binary, "Write in binary");
  options.Read(argc, argv);
  if (!HasArguments(options, 2)) return 1;
  const Rbm model = ReadRbm(options.GetArg(1));
  Output output;
  OpenForModel(options.GetArg(2), binary, &output, FileKind::kUnstated);
  model.WriteAsNnet(output.Stream(), binary);
  output.Close();
  return 0;
}

}  // namespace kaldi::tool
