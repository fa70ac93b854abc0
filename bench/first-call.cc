// Prints the microseconds of a process's first formula on a GPU, which is named by its argument.
#include <iostream>

#include "bench/formula-works.h"

int main(int argc, char** argv) {
  using namespace kaldi;
  CuDevice::Instantiate().SelectGpuId("yes");
  bench::FormulaOperands operands(256, 256);
  SynchronizeGpu();
  for (const bench::Work& work : bench::kWorks) {
    if (argc != 2 || std::string(argv[1]) != work.name) continue;
    const Timer timer;
    expr::Evaluate(operands.AssignmentsOf(work, expr::Formula(work.formula)), &operands.rand);
    SynchronizeGpu();
    std::cout << timer.Elapsed() * 1e6 << '\n';
    return 0;
  }
  std::cerr << "Give the name of one of the formulas.\n";
  return 1;
}
