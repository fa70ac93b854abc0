// What surrounds every call into the library: the GIL, the device, Ctrl-C, warnings and errors.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <string>
#include <string_view>
#include <type_traits>

#include "base/interruption.h"
#include "cudamatrix/cu-device.h"
#include "python/native/gil.h"

namespace kaldi::python {

namespace nb = nanobind;

/// A GPU's number, or CuScope::kCpu, and the handle of a stream there.
using Place = std::pair<int32, std::uintptr_t>;
constexpr Place kHost{CuScope::kCpu, 0};

/// Runs Python's signal handlers. If one raises, that error stays set.
bool HasRaisedForSignal();
/// Turns the warnings that the library has logged into Python's.
void PassOnWarnings();
void TakeOverErrorsAndLog();
/// cumatrix.RankError
nb::handle RankErrorType();

/// Returns work(), which runs in that place and without the GIL.
template <class Work>
auto Run(const Place& place, const Work& work) {
  const auto without_gil = [&] {
    const WithoutGil released;
    const internal::InterruptionScope interruptions(HasRaisedForSignal);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const CuScope scope(place.first, reinterpret_cast<CuStream>(place.second));
    return work();
  };
  if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
    without_gil();
    PassOnWarnings();
  } else {
    auto result = without_gil();
    PassOnWarnings();
    return result;
  }
}

/// The observer of a long run, which then ends as if it were cancelled.
inline constexpr auto kUntilInterrupted = [](const auto&... /*progress*/) {
  return !internal::IsInterrupted();
};

/// Nothing unless it is Python's own float or int.
inline std::optional<double> NumberOf(nb::handle value) {
  if (!PyFloat_Check(value.ptr()) && !PyLong_CheckExact(value.ptr())) return std::nullopt;
  const double number = PyFloat_AsDouble(value.ptr());
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return number;
}

inline std::string StringOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
inline nb::bytes BytesOf(std::string_view text) { return nb::bytes(text.data(), text.size()); }

/// A call's keyword arguments. One that is absent or None leaves its field at the default.
class Settings {
 public:
  explicit Settings(nb::dict given) : given_(std::move(given)) {}

  template <class T>
  void Take(const char* name, T* field) const {
    const nb::object value = given_.attr("get")(name);
    if (value.is_none() || nb::try_cast(value, *field)) return;
    const std::string message = std::string(name) + " cannot be " + nb::repr(value).c_str();
    throw nb::type_error(message.c_str());
  }

  /// The value is one of `names`, which are in the order of the enumeration.
  template <class Enum, class Field>
  void Choose(const char* name, const std::vector<std::string_view>& names, Field* field) const {
    if (const std::optional<size_t> index = IndexAmong(name, names))
      *field = static_cast<Enum>(*index);
  }

 private:
  std::optional<size_t> IndexAmong(const char* name,
                                   const std::vector<std::string_view>& names) const;

  nb::dict given_;
};

}  // namespace kaldi::python
