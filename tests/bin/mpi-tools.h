// Runs the tools under mpirun.
#pragma once

#include "tests/bin/tools.h"

namespace kaldi::test {

inline bool HasMpi() { return std::filesystem::exists(ToolFolder() + "/../lib/cumatrix/mpi.so"); }

inline std::string Mpirun(int ranks) {
  return ParseOptions::Escape(FixturePath("../mpi/run")) + " -n " + std::to_string(ranks) + ' ';
}

class MpiTools : public Tools {
 protected:
  void SetUp() override {
    if (!HasMpi()) GTEST_SKIP() << "this build has no MPI";
  }
};

}  // namespace kaldi::test
