#include "python/native/module.h"

#include "base/thread-pool.h"
#include "base/version.h"
#include "python/native/calls.h"

NB_MODULE(_core, module) {
  using namespace kaldi;
  using namespace kaldi::python;
  nb::set_leak_warnings(false);  // Python need not free the globals of a program that ends.
  TakeOverErrorsAndLog();
  module.attr("version") = CumatrixVersion();
  module.attr("has_cuda") = CuDevice::CompiledWithCuda();
  module.def("get_num_threads", GetNumCpuThreads);
  module.def("set_num_threads", SetNumCpuThreads);
  for (const auto bind : {BindTensor, BindGenerator, BindFormula, BindDot, BindAssignment,
                          BindSwarm, BindRbm, BindFiles}) {
    bind(module);
  }
}
