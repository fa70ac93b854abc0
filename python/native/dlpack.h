// The layouts of DLPack 1.x that nanobind does not declare.
#pragma once

#include <nanobind/ndarray.h>

#include <cstdint>

namespace kaldi::python::dlpack {

using Elements = nanobind::dlpack::dltensor;

enum DeviceType : std::int32_t { kCpu = 1, kCuda = 2, kPinned = 3, kManaged = 13 };
enum TypeCode : std::uint8_t { kInt = 0, kUint = 1, kFloat = 2, kBFloat = 4, kBool = 6 };

struct Version {
  std::uint32_t major, minor;
};

struct Unversioned {
  Elements elements;
  void* context;
  void (*release)(Unversioned* self);
};

struct Versioned {
  static constexpr std::uint64_t kIsReadOnly = 1;

  Version version;
  void* context;
  void (*release)(Versioned* self);
  std::uint64_t flags;
  Elements elements;
};

/// What a type offers as __dlpack_c_exchange_api__. A function fails with a Python error set.
struct Exchange {
  Version version;
  const Exchange* older;
  void* allocate;
  int (*from_python)(void* array, Versioned** lent);
  void *to_python, *view_from_python;
  int (*current_stream)(std::int32_t device_type, std::int32_t device_id, void** stream);
};

}  // namespace kaldi::python::dlpack
