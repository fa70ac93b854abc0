#include "python/native/module.h"

#include <deque>

#include "base/repeatable.h"
#include "base/thread-pool.h"
#include "base/version.h"
#include "python/native/calls.h"

namespace {

// A call gives up the GIL, but stays in its caller's thread, and so in these scopes.
thread_local std::deque<kaldi::CuRepeatable> open_scopes;

void LeaveScope() {
  if (open_scopes.empty()) throw std::runtime_error("repeatable() was entered in another thread");
  open_scopes.pop_back();
}

}  // namespace

NB_MODULE(_core, module) {
  using namespace kaldi;
  using namespace kaldi::python;
  nb::set_leak_warnings(false);  // Python need not free the globals of a program that ends.
  TakeOverErrorsAndLog();
  module.attr("version") = CumatrixVersion();
  module.attr("has_cuda") = CuDevice::CompiledWithCuda();
  module.def("get_num_threads", GetNumCpuThreads);
  module.def("set_num_threads", SetNumCpuThreads);
  module.def("enter_repeatable", [](bool is_on) { open_scopes.emplace_back(is_on); });
  module.def("leave_repeatable", LeaveScope);
  for (const auto bind : {BindTensor, BindRanks, BindGenerator, BindFormula, BindDot, BindMatmul,
                          BindAssignment, BindSwarm, BindRbm, BindFiles}) {
    bind(module);
  }
}
