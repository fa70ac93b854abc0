#include "python/native/calls.h"

#include <mutex>

#include "base/number-text.h"
#include "cudamatrix/comm/communicator.h"
#include "util/words.h"

namespace kaldi::python {
namespace {

// A thread of the library's may log while the holder of the GIL waits for it, so warnings queue.
std::mutex warnings_mutex;
std::vector<std::string> warnings;
std::atomic<bool> has_warnings{false};

void KeepWarning(const LogMessageEnvelope& envelope, const char* message) {
  if (envelope.severity != LogMessageEnvelope::kWarning) return;
  const std::lock_guard lock(warnings_mutex);
  warnings.emplace_back(message);
  has_warnings = true;
}

nb::str MessageOf(std::string_view bytes) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "backslashreplace"));
}

void Raise(const KaldiFatalError& error) {
  error.Dismiss();
  const nb::str message = MessageOf(error.what());
  if (const auto* refusal = dynamic_cast<const SystemCallError*>(&error))
    return PyErr_SetObject(PyExc_OSError, nb::make_tuple(refusal->number, message).ptr());
  if (dynamic_cast<const RankError*>(&error) != nullptr)
    return PyErr_SetObject(RankErrorType().ptr(), message.ptr());
  PyErr_SetObject(dynamic_cast<const OutOfMemoryError*>(&error) != nullptr ? PyExc_MemoryError
                  : dynamic_cast<const GpuError*>(&error) != nullptr       ? PyExc_RuntimeError
                                                                           : PyExc_ValueError,
                  message.ptr());
}

}  // namespace

nb::handle RankErrorType() {
  static PyObject* const type = PyErr_NewExceptionWithDoc(
      "cumatrix.RankError", "Another rank has failed, or the ranks are out of step.",
      PyExc_RuntimeError, nullptr);
  return type;
}

bool HasRaisedForSignal() {
  if (!IsMainThread()) return false;
  const WithGil gil;
  return PyErr_CheckSignals() != 0;
}

void PassOnWarnings() {
  if (PyErr_Occurred() != nullptr) throw nb::python_error();  // The work ended before it saw this.
  if (!has_warnings) return;
  std::vector<std::string> taken;
  {
    const std::lock_guard lock(warnings_mutex);
    taken.swap(warnings);
    has_warnings = false;
  }
  for (const std::string& warning : taken) {
    if (PyErr_WarnEx(PyExc_RuntimeWarning, MessageOf(warning).c_str(), 2) != 0)
      throw nb::python_error();
  }
}

void TakeOverErrorsAndLog() {
  SetLogHandler(KeepWarning);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const KaldiFatalError& error) {
      if (PyErr_Occurred() == nullptr) Raise(error);
    } catch (const internal::Interrupted&) {
      if (PyErr_Occurred() == nullptr) PyErr_SetNone(PyExc_KeyboardInterrupt);
    }
  });
}

std::optional<size_t> Settings::IndexAmong(const char* name,
                                           const std::vector<std::string_view>& names) const {
  std::optional<std::string> choice;
  Take(name, &choice);
  if (!choice) return std::nullopt;
  const auto found = std::ranges::find(names, *choice);
  if (found == names.end()) {
    CUMATRIX_THROW << name << " must be " << internal::Alternatives(names) << ", not "
                   << internal::Quoted(*choice);
  }
  return found - names.begin();
}

}  // namespace kaldi::python
