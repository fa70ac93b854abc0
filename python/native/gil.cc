#include "python/native/gil.h"

#include <unistd.h>

namespace kaldi::python {
namespace {

// A destructor that may not throw would end the process before a guard inside it could act.
[[gnu::noinline]] void RestoreOrSleep(PyThreadState* state) {
  IntoPython([&] { PyEval_RestoreThread(state); });
}

}  // namespace

bool IsMainThread() { return gettid() == getpid(); }

SleepsIfUnwoundAtExit::~SleepsIfUnwoundAtExit() {
  while (Py_IsInitialized() == 0 && !IsMainThread()) pause();
}

WithoutGil::~WithoutGil() { RestoreOrSleep(state_); }

WithGil::WithGil() : state_(IntoPython(PyGILState_Ensure)) {}

}  // namespace kaldi::python
