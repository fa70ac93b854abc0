// Giving up and taking the GIL, in any thread and at any time.
#pragma once

#include <Python.h>

namespace kaldi::python {

bool IsMainThread();

/// While Python ends, it unwinds a daemon thread that asks for the GIL, which no C++ frame
/// survives. Declare this last before such a call, and the thread sleeps there instead.
struct SleepsIfUnwoundAtExit {
  SleepsIfUnwoundAtExit() = default;
  SleepsIfUnwoundAtExit(const SleepsIfUnwoundAtExit&) = delete;
  SleepsIfUnwoundAtExit& operator=(const SleepsIfUnwoundAtExit&) = delete;
  ~SleepsIfUnwoundAtExit();
};

/// Returns call(), which may ask for the GIL or run Python's code.
template <class Call>
auto IntoPython(const Call& call) {
  const SleepsIfUnwoundAtExit guard;
  return call();
}

class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

class WithGil {
 public:
  WithGil();
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;
  ~WithGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

}  // namespace kaldi::python
