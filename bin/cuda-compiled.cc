#include <iostream>

#include "bin/support/tool.h"
#include "cudamatrix/cu-device.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Exits with 0 if this build has CUDA support, and 1 if not. It does not look for a GPU.\n"
    "\n"
    "Usage: cuda-compiled [--version]\n"
    "  e.g. cuda-compiled && echo 'built with CUDA'\n";

}  // namespace

int Main(int argc, char** argv) {
  if (argc > 1 && std::string(argv[1]) == "--version") {
    Print(VersionText());
    return 0;
  }
  if (argc > 1) std::cerr << kUsage;
  return CuDevice::CompiledWithCuda() ? 0 : 1;
}

}  // namespace kaldi::tool
